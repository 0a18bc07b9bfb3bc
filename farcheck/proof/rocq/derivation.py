"""What the export takes from the checker: each proof as plain data that stops at the lemmas it cites."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.record import Earlier, Inference
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.tactics.checker import Checker
from farcheck.proof.tactics.proving.claims import ClaimProof

CITATION = "citation"
"""The rule of a line that another file proves. Its one argument is that file's module."""


@dataclass(frozen=True, eq=False)
class RecordLine:
    """An `Inference` that holds its premises themselves, as a `Theorem` does."""

    rule: str
    arguments: tuple[Any, ...]
    hypotheses: frozenset[Term]
    goal: Term


@dataclass(frozen=True)
class Derivation:
    id: str
    title: str
    module: str
    """The name of its Rocq module."""
    statement: Statement
    inferences: tuple[Inference, ...]
    ruling: int
    """The line that the verdict rests on."""
    cited_as: int | None
    """The line that other proofs cite, if any do."""


def flattened(roots: Iterable[Theorem], lemmas: Mapping[Theorem, str]) -> tuple[list[Inference], list[int]]:
    """The inferences behind the roots, down to the `lemmas`, and the line of each root."""
    places: dict[Theorem, Earlier] = {}
    inferences: list[Inference] = []
    roots = list(roots)
    waiting = [(root, False) for root in roots]
    while waiting:
        theorem, is_ready = waiting.pop()
        if theorem in places:
            continue
        rule, arguments = (
            (CITATION, (lemmas[theorem],)) if theorem in lemmas else (theorem.rule, theorem.arguments)
        )
        if is_ready:
            places[theorem] = Earlier(len(inferences))
            arguments = tuple(places[each] if isinstance(each, Theorem) else each for each in arguments)
            inferences.append(Inference(rule, arguments, theorem.hypotheses, theorem.goal))
        else:
            waiting += [(theorem, True), *((each, False) for each in arguments if isinstance(each, Theorem))]
    return inferences, [places[root].line for root in roots]


def linked(inferences: Iterable[Inference]) -> list[RecordLine]:
    lines: list[RecordLine] = []
    for rule, arguments, hypotheses, goal in inferences:
        given = tuple(lines[each.line] if isinstance(each, Earlier) else each for each in arguments)
        lines.append(RecordLine(rule, given, hypotheses, goal))
    return lines


def derivations(checker: Checker, claims: Iterable[Claim]) -> list[Derivation]:
    """The derivations of those claims that the checker proves, each after those of the lemmas it cites."""
    order: dict[Claim, ClaimProof] = {}
    cited: set[Claim] = set()

    def visit(claim: Claim) -> None:
        if claim not in order and (found := checker.proof_of(claim)) is not None:
            proof, uses = found
            cited.update(uses)
            for lemma in uses:
                visit(lemma)
            order[claim] = proof

    for claim in claims:
        visit(claim)
    found: list[Derivation] = []
    lemmas: dict[Theorem, str] = {}
    for claim, proof in order.items():
        module = _module(claim.id, {each.module.lower() for each in found})
        ruling, lemma = proof.ruling, proof.lemma.theorem
        inferences, (verdict, *citable) = flattened([ruling.theorem, *[lemma] * (claim in cited)], lemmas)
        statement = ruling.statement
        found.append(
            Derivation(
                claim.id,
                claim.title,
                module,
                statement,
                tuple(inferences),
                verdict,
                next(iter(citable), None),
            )
        )
        lemmas[lemma] = module
    return found


def _module(id: str, taken: set[str]) -> str:
    """A name for a file and its module. The prefix sets it apart from Rocq's words and the prelude."""
    name = "Claim_" + "".join(c if c.isascii() and c.isalnum() else "_" for c in id[:80])
    while name.lower() in taken:
        name += "_"
    return name
