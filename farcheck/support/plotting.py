"""The style that all figures share.

Colour-blind readers can tell the series apart, every run gives the same bytes, and pyplot is left alone.

>>> with style():
...     figure = new_figure(5, 3)
...     lines = figure.subplots().plot([0, 1], [0, 1], **line(0))
...     to_png(figure)[1:4]
b'PNG'
"""

from contextlib import AbstractContextManager
from io import BytesIO
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, without its pale yellow.
PALETTE = ("#D55E00", "#E69F00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#000000")
DASHES = (":", "-.", "--", "-", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 3)))
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
CONFIDENCE_MAP = "viridis"
GUIDE = "#777777"
"""The grey of lines that only guide the eye."""

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "image.cmap": CONFIDENCE_MAP,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 4,
    "savefig.dpi": 130,
}


def style() -> AbstractContextManager[None]:
    """Draw and save inside this block. It ignores the user's Matplotlib settings and then restores them."""
    return matplotlib.style.context(["default", _STYLE])


def new_figure(width: float, height: float) -> Figure:
    """A figure of that size in inches. It is not registered with pyplot, so it need not be closed."""
    return Figure((width, height), layout="constrained")


def line(index: int) -> dict[str, Any]:
    """Keyword arguments for series number `index`, told apart by dashes as well as by colour."""
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": DASHES[index % len(DASHES)]}


def to_png(figure: Figure) -> bytes:
    """The figure as a PNG file without Matplotlib's version in it, which would change the bytes."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()
