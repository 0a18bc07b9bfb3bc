"""Each figure shows what its caption says."""

import numpy as np
import pytest

from farcheck.commands.verify.pages import figures
from farcheck.commands.verify.pages.captions import CAPTIONS
from farcheck.support import plotting
from farcheck.theorems import library


@pytest.fixture
def drawn(monkeypatch):
    monkeypatch.setattr(plotting, "to_png", lambda figure: figure.axes[0])
    return lambda id: figures.draw(library.by_id()[id])


def test_every_caption_has_its_plot():
    assert CAPTIONS.keys() == figures._PLOTS.keys()


def test_the_ray_breaks_the_printed_radius_and_keeps_the_repaired_one(drawn):
    curve, witness, promise, printed, repaired = (line.get_xydata() for line in drawn("dpt.theorem1").lines)
    assert np.interp(witness[0, 0], *curve.T) == pytest.approx(witness[0, 1], abs=1e-4)
    highest = [curve[curve[:, 0] >= radius[0, 0], 1].max() for radius in (printed, repaired)]
    assert highest[0] > promise[0, 1] >= highest[1]


def test_the_confidence_passes_the_printed_bound_and_tends_to_the_repaired_one(drawn):
    curve, printed, repaired = (line.get_xydata() for line in drawn("laplace.bound").lines)
    assert printed[0, 1] + 0.03 < curve[-1, 1] == pytest.approx(repaired[0, 1], abs=1e-4)


def test_at_the_training_input_tempering_is_far_from_both_others(drawn):
    network, tempered, laplace = (line.get_xydata()[0, 1] for line in drawn("dpt.near-data").lines[1:6:2])
    assert laplace + 0.05 < tempered < network - 0.05


def test_no_input_lies_above_the_certificate(drawn):
    axes = drawn("far.radius")
    dots, bound = axes.collections[0].get_offsets(), axes.lines[0].get_xydata()
    assert (dots[:, 1] <= np.interp(dots[:, 0], *bound.T)).all()
    assert dots[:, 1].max() > 0.7
