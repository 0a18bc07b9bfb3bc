"""Search for a failing example with Hypothesis, and shrink it.

The same seed always gives the same examples. No database or other file is written, and shrinking is bounded.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from typing import Generic, TypeVar

from hypothesis import Phase, Verbosity, find, settings
from hypothesis.errors import NoSuchExample, Unsatisfiable
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.strategies import SearchStrategy

from farcheck.checks.claim_evaluation import ExampleResult
from farcheck.support.errors import InputError

Example = TypeVar("Example")

SHRINKS = 40
"""How many new examples may be evaluated while shrinking."""
_DRAWS_PER_EXAMPLE = 4
"""While shrinking, Hypothesis may draw this many times as often, since many draws repeat an example."""
_BALANCED = 30
"""This many examples at the start are spread evenly over the groups."""
_MOST_PASSED_OVER = 100
"""The balancing also ends once it has skipped this many examples."""
_ROUND = 9
"""Hypothesis is restarted after this many examples. In one long run it would mostly vary earlier ones."""
_MOST_FRUITLESS = 6
"""The search ends after this many rounds in a row without a new example."""

_lock = threading.RLock()


@dataclass
class SearchedExamples(Generic[Example]):
    """The examples that a search has tried, each with its result."""

    tried: list[tuple[Example, ExampleResult]] = field(default_factory=list)
    """The distinct examples, up to the first that failed."""
    smallest: tuple[Example, ExampleResult] | None = None
    """The failing example after shrinking. It fails in the same way as the one first found."""


class _Enough(BaseException):
    """Ends a search. Hypothesis would take an `Exception` for a failure to shrink."""


def search_examples(
    strategy: SearchStrategy[Example],
    evaluate: Callable[[Example], ExampleResult],
    *,
    examples: int,
    seed: int,
    enough: Callable[[SearchedExamples[Example]], bool] | None = None,
    shrinks: int = SHRINKS,
    group: Callable[[Example], str] = lambda _: "",
) -> SearchedExamples[Example]:
    """Evaluate examples until one fails, and then shrink that one.

    Args:
        strategy: Draws the examples. Two examples with the same `repr` count as one.
        evaluate: Gives the result at one example.
        examples: The most examples to try.
        seed: Decides which examples are drawn.
        enough: Says whether the search may stop early.
        shrinks: The most further examples to try while shrinking.
        group: Names the group of an example. At first, an example is skipped if its group has had more than
            its share, so that even a short search meets every group.
    """
    if isinstance(examples, bool) or not isinstance(examples, int) or examples < 1:
        raise InputError(f"examples must be a whole number of at least 1, not {examples!r}")
    found: SearchedExamples[Example] = SearchedExamples()
    seen: dict[str, ExampleResult] = {}
    groups: Counter[str] = Counter()
    passed_over: set[str] = set()
    draws = 0

    def crowded(example: Example) -> bool:
        return (
            groups.total() < _BALANCED
            and len(passed_over) < _MOST_PASSED_OVER
            and groups[group(example)] * len(groups) > groups.total()
        )

    def fails(example: Example) -> bool:
        nonlocal draws
        if found.smallest is not None:
            draws += 1
        if draws > shrinks * _DRAWS_PER_EXAMPLE:
            raise _Enough
        if (key := repr(example)) not in seen:
            if found.smallest is not None and len(seen) - len(found.tried) >= shrinks:
                raise _Enough
            if found.smallest is None and crowded(example):
                passed_over.add(key)
                return False
            seen[key] = evaluate(example)
            if found.smallest is None:
                groups[group(example)] += 1
                found.tried.append((example, seen[key]))
        kind = seen[key].kind
        if kind is not None and (found.smallest is None or kind == found.smallest[1].kind):
            found.smallest = example, seen[key]
            return True
        if found.smallest is None and (len(found.tried) >= examples or (enough and enough(found))):
            raise _Enough
        return False

    def fails_or_stops(example: Example) -> bool:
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
    with _without_collected_constants():
        try:
            while found.smallest is None and fruitless < _MOST_FRUITLESS:
                before = len(seen) + len(passed_over)
                with suppress(NoSuchExample, Unsatisfiable):
                    find(strategy, fails_or_stops, settings=options, random=Random(random.getrandbits(64)))
                fruitless = 0 if len(seen) + len(passed_over) > before else fruitless + 1
        except _Enough as stop:
            if stop.args:
                raise stop.args[0] from stop.args[0].__cause__
    return found


@contextmanager
def _without_collected_constants() -> Iterator[None]:
    """Stop Hypothesis from drawing the constants that it collects from the source of loaded modules.

    They would make the examples depend on what else has been imported, and Hypothesis would cache them in a
    folder. It has no setting for this, so a private method is replaced for the length of the search. If a
    release of Hypothesis renames that method, reading it here raises an AttributeError.
    """
    with _lock:
        original = HypothesisProvider._maybe_draw_constant
        HypothesisProvider._maybe_draw_constant = lambda *_, **__: None  # type: ignore[method-assign]
        try:
            yield
        finally:
            HypothesisProvider._maybe_draw_constant = original  # type: ignore[method-assign]
