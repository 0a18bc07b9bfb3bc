"""Progress bars, shown on standard error once the work has lasted long enough to need one."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

_QUIET_SECONDS = 2.0


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items` while a progress bar counts them. Give the `total` if `items` has no length."""
    yield from tqdm(items, description, total, leave=False, delay=_QUIET_SECONDS, mininterval=0.5)
