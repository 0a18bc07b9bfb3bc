"""Drive Hypothesis repeatably: seeded, with no database and no files, and with a bound on shrinking."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from typing import Generic, TypeVar
from unittest.mock import patch

from hypothesis import Phase, Verbosity, find, settings
from hypothesis.errors import NoSuchExample, Unsatisfiable
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.strategies import SearchStrategy

from farcheck.checks.judgement import Judgement
from farcheck.support.errors import InputError

Example = TypeVar("Example")

SHRINKS = 40
"""How many new examples may be judged while shrinking."""
_DRAWS_PER_EXAMPLE = 4
_BALANCED, _MOST_PASSED_OVER = 30, 100
_ROUND = 9
"""A long run begins with minimal examples and goes on mostly with variations. Short ones draw afresh."""
_MOST_FRUITLESS = 6

_lock = threading.RLock()


@dataclass
class Exploration(Generic[Example]):
    judged: list[tuple[Example, Judgement]] = field(default_factory=list)
    """The distinct examples, up to the first that failed."""
    smallest: tuple[Example, Judgement] | None = None
    """That failure after shrinking, which keeps its kind."""


class _Enough(BaseException):
    """Ends a search. Hypothesis would take an `Exception` for a failure to shrink."""


def explore(
    strategy: SearchStrategy[Example],
    verdict: Callable[[Example], Judgement],
    *,
    examples: int,
    seed: int,
    enough: Callable[[Exploration[Example]], bool] | None = None,
    shrinks: int = SHRINKS,
    stratum: Callable[[Example], str] = lambda _: "",
) -> Exploration[Example]:
    """Judge up to `examples` examples, or until there are `enough`. Their `repr` must tell them apart.

    At first an example is passed over if its `stratum` is ahead, so that a short run meets them all.
    """
    if isinstance(examples, bool) or not isinstance(examples, int) or examples < 1:
        raise InputError(f"examples must be a whole number of at least 1, not {examples!r}")
    found: Exploration[Example] = Exploration()
    seen: dict[str, Judgement] = {}
    strata: Counter[str] = Counter()
    passed_over: set[str] = set()
    draws = 0

    def crowded(example: Example) -> bool:
        return (
            strata.total() < _BALANCED
            and len(passed_over) < _MOST_PASSED_OVER
            and strata[stratum(example)] * len(strata) > strata.total()
        )

    def fails(example: Example) -> bool:
        nonlocal draws
        draws += found.smallest is not None
        if draws > shrinks * _DRAWS_PER_EXAMPLE:
            raise _Enough
        if (key := repr(example)) not in seen:
            if found.smallest is not None and len(seen) - len(found.judged) >= shrinks:
                raise _Enough
            if found.smallest is None and crowded(example):
                passed_over.add(key)
                return False
            seen[key] = verdict(example)
            if found.smallest is None:
                strata[stratum(example)] += 1
                found.judged.append((example, seen[key]))
        kind = seen[key].kind
        if kind is not None and (found.smallest is None or kind == found.smallest[1].kind):
            found.smallest = example, seen[key]
            return True
        if found.smallest is None and (len(found.judged) >= examples or (enough and enough(found))):
            raise _Enough
        return False

    def escaping(example: Example) -> bool:
        try:
            return fails(example)
        except Exception as error:
            raise _Enough(error) from error

    options = settings(
        settings.get_profile("default"),
        max_examples=_ROUND,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        verbosity=Verbosity.quiet,
    )
    random, fruitless = Random(seed), 0
    with _own_constants():
        try:
            while found.smallest is None and fruitless < _MOST_FRUITLESS:
                before = len(seen) + len(passed_over)
                with suppress(NoSuchExample, Unsatisfiable):
                    find(strategy, escaping, settings=options, random=Random(random.getrandbits(64)))
                fruitless = 0 if len(seen) + len(passed_over) > before else fruitless + 1
        except _Enough as stop:
            if stop.args:
                raise stop.args[0] from stop.args[0].__cause__
    return found


@contextmanager
def _own_constants() -> Iterator[None]:
    """Hypothesis would mix in numbers from whatever modules are loaded, and cache them in a folder."""
    with _lock, patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None, create=True):
        yield
