"""Refutes formulas by taking cases on their connectives, and writes the cases out as a proof."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from farcheck.proof.kernel.logic.terms import FALSE, RELATIONS, TRUE, Term, lt
from farcheck.proof.rocq.writing.notation import call
from farcheck.proof.rocq.writing.source import RocqSource


class Judgement(NamedTuple):
    """That a formula is true, or false, with a proof that is written only if it is used."""

    formula: Term
    value: bool
    proof: Callable[[], str]
    cases: frozenset[str] = frozenset()
    """The names of the cases that it rests on."""

    @property
    def stated(self) -> Term:
        return self.formula if self.value else Term("not", self.formula)


class _Split(NamedTuple):
    origin: Judgement
    lemma: str
    sides: tuple[tuple[Term, bool], tuple[Term, bool]]


Theory = Callable[[list[Judgement], bool], Judgement | None]
"""Derives FALSE from some relations if it can. It is told whether there are no more cases to take."""


class StaysOpen(Exception):
    """Some case was not refuted."""


class Tableau:
    """`hidden` formulas are not taken apart, and at most `most_splits` splits have two open sides."""

    def __init__(
        self, source: RocqSource, theory: Theory | None, hidden: Collection[Term], most_splits: int
    ) -> None:
        self._source, self._theory, self._hidden, self._splits_left = source, theory, hidden, most_splits

    def refute(self, judgements: Sequence[Judgement]) -> str:
        """A proof of False."""
        return self._close({}, list(judgements), []).proof()

    def _close(
        self, known: dict[Term, Judgement], waiting: list[Judgement], splits: list[_Split]
    ) -> Judgement:
        for new in waiting:  # The list grows as it is read.
            if new.formula is (FALSE if new.value else TRUE):
                return new if new.value else _derived(new, FALSE, True, "not_true")
            old = known.setdefault(new.formula, new)
            if old.value != new.value:
                return _clash(*((old, new) if old.value else (new, old)))
            if old is new and new.formula not in self._hidden:
                self._take_apart(new, waiting, splits)
        values = {formula: each.value for formula, each in known.items()}
        open_sides = [
            (sum(value is None for value in outcomes), split)
            for split in splits
            if True not in (outcomes := [_agrees(formula, value, values) for formula, value in split.sides])
        ]
        count, split = min(open_sides, key=lambda each: each[0], default=(2, None))
        if count == 2:
            relations = [each for f, each in known.items() if f.op in RELATIONS and f not in self._hidden]
            if self._theory and (found := self._theory(relations, split is None)):
                return found
            self._splits_left -= 1
        if split is None or self._splits_left < 0:
            raise StaysOpen
        return self._by_cases(known, split, [other for _, other in open_sides if other is not split])

    def _by_cases(self, known: dict[Term, Judgement], split: _Split, others: list[_Split]) -> Judgement:
        names, closed = [self._source.new_name() for _ in split.sides], []
        for name, (formula, value) in zip(names, split.sides, strict=True):
            case = Judgement(formula, value, name.__str__, frozenset([name]))
            closed.append(self._close(dict(known), [case], list(others)))
            if name not in closed[-1].cases:
                return closed[-1]

        def proof() -> str:
            sides = (f"(fun {name} => {each.proof()})" for name, each in zip(names, closed, strict=True))
            return call(split.lemma, split.origin.proof(), *sides)

        return Judgement(
            FALSE, True, proof, split.origin.cases | (closed[0].cases | closed[1].cases) - {*names}
        )

    def _take_apart(self, each: Judgement, waiting: list[Judgement], splits: list[_Split]) -> None:
        formula, value = each.formula, each.value
        match formula.op, formula.args:
            case "not", (inner,):
                waiting.append(_derived(each, inner, not value, "" if value else "not_not"))
            case (("and" | "or"), (only,)):
                waiting.append(_derived(each, only, value, ""))
            case (("and" | "or"), (first, *more)):
                rest = formula.with_args(more)
                if value == (formula.op == "and"):
                    lemmas = ("proj1", "proj2") if value else ("nor_left", "nor_right")
                    waiting += [
                        _derived(each, first, value, lemmas[0]),
                        _derived(each, rest, value, lemmas[1]),
                    ]
                else:
                    splits.append(
                        _Split(each, "or_cases" if value else "nand_cases", ((first, value), (rest, value)))
                    )
            case "implies", (premise, conclusion):
                if value:
                    splits.append(_Split(each, "imp_cases", ((premise, False), (conclusion, True))))
                else:
                    waiting += [
                        _derived(each, premise, True, "nimp_left"),
                        _derived(each, conclusion, False, "nimp_right"),
                    ]
            case "iff", (left, right):
                both = Term("and", Term("implies", left, right), Term("implies", right, left))
                waiting.append(_derived(each, both, value, ""))
            case "eq", (left, right) if self._theory and not value:
                splits.append(_Split(each, "apart_cases", ((lt(left, right), True), (lt(right, left), True))))


def _derived(origin: Judgement, formula: Term, value: bool, lemma: str) -> Judgement:
    return Judgement(
        formula, value, (lambda: call(lemma, origin.proof())) if lemma else origin.proof, origin.cases
    )


def _clash(true: Judgement, false: Judgement) -> Judgement:
    return Judgement(FALSE, True, lambda: call(false.proof(), true.proof()), true.cases | false.cases)


def _agrees(formula: Term, wanted: bool, values: dict[Term, bool]) -> bool | None:
    """Whether the formula has the wanted value, if the known values settle that."""
    if formula in values:
        return values[formula] == wanted
    match formula.op, formula.args:
        case "not", (inner,):
            return _agrees(inner, not wanted, values)
        case (("and" | "or"), parts):
            outcomes, needs_all = (
                {_agrees(part, wanted, values) for part in parts},
                wanted == (formula.op == "and"),
            )
        case "implies", (premise, conclusion):
            outcomes, needs_all = (
                {_agrees(premise, not wanted, values), _agrees(conclusion, wanted, values)},
                not wanted,
            )
        case _:
            return None
    return not needs_all if (not needs_all) in outcomes else None if None in outcomes else needs_all
