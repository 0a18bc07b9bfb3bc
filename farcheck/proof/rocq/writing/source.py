"""The proof part of one Rocq file, as it grows.

A proof is the text of a Rocq term. Its free names say what it depends on:

| Name | Stands for |
|---|---|
| `v3`, `w3` | A symbol, and that its values are whole |
| `h3` | A hypothesis |
| `g3` | Something given from outside: a cited lemma, a fact, or a step that could not be replayed |

`seal` makes a lemma that takes these as arguments, so a proof stays short however often it is used. Rocq
checks all of it, so nothing here needs trust.
"""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from typing import NamedTuple

from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.rocq.writing.notation import (
    ATOM,
    CALL,
    Bound,
    Notation,
    NoTranslation,
    Phrase,
    call,
    sort_name,
    type_of,
)
from farcheck.proof.rocq.writing.readable import Readable, symbol_key, symbols_of, wholeness

_FREE_NAME = re.compile(r"\b[vwhg]\d+\b")
_VARIABLE = re.compile(r"\b[vwhgb]\d+\b")
_ITEM_NAME = re.compile(r"\b[tl]\d+\b")
_LONGEST_UNNAMED_TERM = 50


class Given(NamedTuple):
    """A closed formula that a proof takes from outside."""

    formula: str
    description: str
    lemma: str | None = None
    """The id of the lemma that proves it. Without one, it becomes a premise of the theorem."""


def renamed(proof: str, changes: Mapping[str, str]) -> str:
    """The proof with other text in place of some free names, all at once."""
    return _FREE_NAME.sub(lambda name: changes.get(name[0], name[0]), proof)


def free_names(*texts: str) -> list[str]:
    """The free names, each after those that its type can mention."""
    return sorted(dict.fromkeys(_FREE_NAME.findall(" ".join(texts))), key=lambda name: "vwhg".index(name[0]))


class RocqSource(Notation):
    def __init__(self) -> None:
        self.givens: dict[str, Given] = {}
        self.formulas: dict[str, Term] = {}
        """The formula of each hypothesis, by its name."""
        self.symbols: dict[str, Term] = {}
        """A use of each symbol, by its name."""
        self._names: dict[object, str] = {}
        self._types: dict[str, str] = {}
        self._items: dict[str, str] = {}
        self._phrases: dict[Term, Phrase] = {}
        self._serials = itertools.count(1)

    # Terms

    def symbol(self, use: Term) -> str:
        key = symbol_key(use)
        if key not in self._names:
            name = self._names[key] = self.new_name("v")
            self.symbols[name], self._types[name] = use, type_of(use)
            self._types[f"w{name[1:]}"] = wholeness(name, use)
        return self._names[key]

    def variable(self, function: Term, bound: Bound) -> str:
        return f"x{len(bound)}"

    def phrase(self, term: Term, bound: Bound = ()) -> Phrase:
        if term.loose:
            return super().phrase(term, bound)
        if term not in self._phrases:
            phrase = super().phrase(term)
            if len(phrase.text) > _LONGEST_UNNAMED_TERM:
                names = free_names(phrase.text)
                name = self._item("t", f"Definition {{}} {self._binders(names)} := {phrase.text}.")
                phrase = Phrase(" ".join([name, *names]), CALL if names else ATOM)
            self._phrases[term] = phrase
        return self._phrases[term]

    def term(self, term: Term) -> str:
        return self.phrase(term).at(ATOM)

    def with_holes(self, term: Term, holes: Mapping[Term, str]) -> str:
        """The term with these texts in place of some of its parts, outside binders."""
        return _Holed(self, holes).phrase(term).at(ATOM)

    def use(self, lemma: str, *arguments: Term | str) -> str:
        """A lemma applied to terms and to proofs."""
        return call(lemma, *(each if isinstance(each, str) else self.term(each) for each in arguments))

    # Proofs

    def hypothesis(self, formula: Term) -> str:
        text = self.term(formula)
        if text not in self._names:
            name = self._names[text] = self.new_name("h")
            self.formulas[name], self._types[name] = formula, text
        return self._names[text]

    def whole(self, term: Term) -> str:
        """A proof that a term of the sort INTEGER is whole."""
        if term.sort is not Sort.INTEGER:
            raise NoTranslation("a term is not whole by its form")
        match term.op, term.args:
            case "num", _:
                return f"(whole_number ({term.data}))"
            case "integer", arguments:
                return self.use(f"w{self.symbol(term)[1:]}", *arguments)
            case (("add" | "mul"), ()):
                return f"(whole_number {int(term.op == 'mul')})"
            case (("add" | "mul" | "max" | "min"), parts):
                proof = reduce(lambda a, b: call(f"whole_{term.op} _ _", a, b), map(self.whole, parts))
            case (("neg" | "abs" | "relu"), (inner,)):
                proof = call(f"whole_{term.op} _", self.whole(inner))
            case (("floor" | "ceil"), (inner,)):
                proof = self.use(f"whole_{term.op}", inner)
            case "pow", (base,):
                proof = call(f"whole_pow {term.data} _", self.whole(base))
            case _:
                raise NoTranslation(f"no lemma says that `{term.op}` is whole")
        return self.seal(self.use("whole", term), proof)

    def seal(self, statement: Term | str, proof: str) -> str:
        """A short proof of the statement, which cites a new lemma with this proof."""
        if "(" not in proof[1:]:
            return proof
        text = statement if isinstance(statement, str) else self.term(statement)
        names = free_names(text, proof)
        names = free_names(*names, *(self._types[name] for name in names))
        return call(
            self._item("l", f"Definition {{}} {self._binders(names)} : {text} :=\n  {proof}."), *names
        )

    def by_tactic(self, formula: Term, atoms: Sequence[Term], tactic: str) -> str:
        """A proof by a tactic, which sees each atom as a variable. The atoms must cover all symbols."""
        holes = {atom: f"a{place}" for place, atom in enumerate(atoms)}
        binders = f"({' '.join(holes.values())} : R)" if holes else ""
        statement = _Holed(self, holes, everywhere=True).phrase(formula).text
        return self.use(
            self._item("l", f"Lemma {{}} {binders} : {statement}.\nProof. {tactic}. Qed."), *atoms
        )

    def assuming(self, formula: Term, proof: str) -> str:
        """From a proof that may use the formula as a hypothesis, a proof of the implication."""
        return self._function([self.hypothesis(formula)], proof)

    def for_all(self, symbol: Term, proof: str, *hypotheses: Term) -> str:
        """From a proof about a symbol, one for all its values that meet the hypotheses."""
        return self.closing([symbol], hypotheses, proof)

    def for_all_reals(self, symbol: Term, proof: str) -> str:
        """Like `for_all`, for a proof that must not use that the symbol is whole."""
        name = self.symbol(symbol)
        if f"w{name[1:]}" in free_names(proof):
            raise NoTranslation("a variable that is only known to be real is taken to be whole")
        return self._function([name], proof)

    def closing(self, symbols: Sequence[Term], hypotheses: Iterable[Term], proof: str) -> str:
        """A proof of what `Readable.closed` prints."""
        return self._function(self.arguments(symbols, hypotheses), proof)

    def arguments(self, symbols: Sequence[Term], hypotheses: Iterable[Term]) -> list[str]:
        """What a proof of the formula that `Readable.closed` prints must be applied to."""
        names = [self.symbol(each) for each in symbols]
        wholes = [f"w{name[1:]}" for name in names if self.symbols[name].op == "integer"]
        return [*names, *wholes, *map(self.hypothesis, hypotheses)]

    def uses(self, proof: str, formula: Term) -> bool:
        """Whether a proof has the formula as a hypothesis."""
        return self.hypothesis(formula) in free_names(proof)

    def given(self, given: Given) -> str:
        if given not in self._names:
            formula = self._item("t", f"Definition {{}} : Prop :=\n  {given.formula}.", rename=False)
            name = self._names[given] = self.new_name("g")
            self.givens[name], self._types[name] = given, formula
        return self._names[given]

    def unchecked(self, description: str, hypotheses: Sequence[Term], goal: Term) -> str:
        """A proof of the goal from these hypotheses and from a new premise, which says just that."""
        symbols = symbols_of(*hypotheses, goal)
        page = Readable(symbols)
        name = self.given(Given(page.closed(hypotheses, page.phrase(goal).text), description))
        return call(name, *self.arguments(symbols, hypotheses))

    def finished(self, proof: str) -> str:
        """The proof with 0 for each symbol that is still free, as its statement does not mention it."""
        changes = {}
        for name in free_names(proof):
            if name[0] in "vw":
                use = self.symbols[f"v{name[1:]}"]
                sorts = [each.sort for each in use.args] + [Sort.REAL] * (use.sort is Sort.POINT)
                value = "0" if name[0] == "v" else "(whole_number 0)"
                changes[name] = f"({''.join(f'fun _ : {sort_name(sort)} => ' for sort in sorts)}{value})"
        return renamed(proof, changes)

    def text(self, *proofs: str) -> str:
        """The definitions and lemmas that these proofs need, in order."""
        needed = {name for proof in proofs for name in _ITEM_NAME.findall(proof)}
        kept = []
        for name, item in reversed(self._items.items()):
            if name in needed:
                kept.append(item)
                needed.update(_ITEM_NAME.findall(item))
        return "\n".join(reversed(kept))

    def new_name(self, letter: str = "b") -> str:
        return f"{letter}{next(self._serials)}"

    def _item(self, letter: str, text: str, rename: bool = True) -> str:
        """The name of the definition or lemma with this text, which has {} in the place of its name."""
        # With its variables numbered in order, an item serves all that differ from it only by their names.
        numbers: dict[str, str] = {}
        text = (
            _VARIABLE.sub(lambda name: numbers.setdefault(name[0], f"p{len(numbers)}"), text)
            if rename
            else text
        )
        if text not in self._names:
            name = self._names[text] = self.new_name(letter)
            self._items[name] = text.replace("{}", name, 1)
        return self._names[text]

    def _binders(self, names: Iterable[str]) -> str:
        return " ".join(f"({name} : {self._types[name]})" for name in names)

    def _function(self, names: Sequence[str], proof: str) -> str:
        if not names:
            return proof
        changes = {name: self.new_name() for name in names}
        # A hypothesis may be listed twice. Its second binder then hides the first, which does no harm.
        return renamed(f"(fun {self._binders(names)} => {proof})", changes)


class _Holed(Notation):
    """Prints down to the holes. Parts without a hole keep their names, unless it prints `everywhere`."""

    def __init__(self, source: RocqSource, holes: Mapping[Term, str], everywhere: bool = False) -> None:
        @cache
        def is_spelt(term: Term) -> bool:
            return everywhere or term in holes or (term.op != "lambda" and any(map(is_spelt, term.args)))

        self._source, self._holes, self._is_spelt = source, holes, is_spelt

    def symbol(self, use: Term) -> str:
        return self._source.symbol(use)

    def variable(self, function: Term, bound: Bound) -> str:
        return self._source.variable(function, bound)

    def phrase(self, term: Term, bound: Bound = ()) -> Phrase:
        if term in self._holes:
            return Phrase(self._holes[term])
        return super().phrase(term, bound) if self._is_spelt(term) else self._source.phrase(term, bound)
