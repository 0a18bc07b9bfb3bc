"""Draws statements: fills a template, perhaps rearranges or edits it, and gives it witnesses."""

import random
from dataclasses import replace
from itertools import count

from tests.judge.meaning.points import draw_point
from tests.judge.statements import formulas, proofs
from tests.judge.statements.edits import edited
from tests.judge.statements.grammar import GOAL, Filler
from tests.judge.trees import Conjecture, Tree, read

FAMILIES = {
    "scalars": formulas.SCALARS,
    "functions": formulas.FUNCTIONS,
    "logic": formulas.LOGIC,
    "limits": formulas.LIMITS,
    "derivatives": formulas.DERIVATIVES,
    "ranges": formulas.RANGES,
    "matrices": formulas.MATRICES,
    "definitions": formulas.DEFINITIONS,
    "integrals": proofs.INTEGRALS,
    "mixed": formulas.MIXED,
    "basic steps": proofs.BASIC_STEPS,
    "range steps": proofs.RANGE_STEPS,
    "analysis steps": proofs.ANALYSIS_STEPS,
    "matrix steps": proofs.MATRIX_STEPS,
}
_WITNESSES = 4


def statements(seed, families=tuple(FAMILIES)):
    """An endless sequence of statements that all differ, each after the name of its family."""
    seen = set()
    for attempt in count():
        family = families[attempt % len(families)]
        conjecture = _draw(random.Random(f"{seed}/{attempt}"), FAMILIES[family])
        if conjecture not in seen:
            seen.add(conjecture)
            yield family, conjecture


def _draw(rng, templates):
    template, filler = rng.choice(templates), Filler(rng)
    conjecture = Conjecture(
        filler.one(template.goal),
        **{part: filler.several(text) for part, text in template._asdict().items() if part != "goal"},
        as_text=rng.random() < 0.5,
    )
    if not conjecture.proof and rng.random() < 0.2:
        conjecture = _rearranged(rng, filler, conjecture)
    if rng.random() < 0.4:
        conjecture = _near_miss(rng, conjecture)
    if rng.random() < 0.15:
        conjecture = replace(conjecture, assume=(*conjecture.assume, _hypothesis(rng, filler, conjecture)))
    proof = tuple(step.replaced(GOAL, conjecture.goal) for step in conjecture.proof)
    conjecture = replace(conjecture, proof=proof)
    if rng.random() < 0.1:
        conjecture = replace(conjecture, printed=(*proof, Tree("Have", (edited(rng, conjecture.goal),))))
    # The checker's own search for a counterexample takes most of its time, and witnesses replace that search.
    if conjecture.witnesses_use or rng.random() < 0.9:
        conjecture = _with_witnesses(rng, conjecture)
    return conjecture


def _rearranged(rng, filler, conjecture):
    """The statement with its goal as a hypothesis, as a condition, or under a connective."""
    goal, test = conjecture.goal, filler.anew("Test")
    match rng.choice(["hypothesis", "both", "condition", "connective", "negation"]):
        case "hypothesis":
            return replace(conjecture, goal=next(iter(conjecture.assume), test), assume=(goal,))
        case "both":
            return replace(conjecture, assume=(*conjecture.assume, goal))
        case "condition":
            return replace(conjecture, goal=filler.anew("(1 if GOAL else Atom) > 0").replaced(GOAL, goal))
        case "connective":
            return replace(conjecture, goal=filler.anew("Join(Test, GOAL)").replaced(GOAL, goal))
    return replace(conjecture, goal=Tree("not", (goal,)))


def _near_miss(rng, conjecture):
    """The statement with one small edit to its goal, a hypothesis, a definition or a step."""
    part = rng.choice(
        ["goal", "goal", *(each for each in ("assume", "define", "proof") if getattr(conjecture, each))]
    )
    if part == "goal":
        return replace(conjecture, goal=edited(rng, conjecture.goal))
    trees = list(getattr(conjecture, part))
    place = rng.randrange(len(trees))
    if part != "define" and rng.random() < 0.3:
        del trees[place]
    else:
        trees[place] = edited(rng, trees[place])
    return replace(conjecture, **{part: tuple(trees)})


def _hypothesis(rng, filler, conjecture):
    """A further hypothesis, which often contradicts one that is there already, or nearly does."""
    if not conjecture.assume or rng.random() < 0.3:
        return filler.anew("Formula")
    other = rng.choice(conjecture.assume)
    return Tree("not", (other,)) if rng.random() < 0.5 else edited(rng, other)


def _with_witnesses(rng, conjecture):
    points = [draw_point(rng, conjecture) for _ in range(_WITNESSES)]
    witnesses = tuple(point for place, point in enumerate(points) if point not in points[:place])
    # A claim without steps would be refuted by a witness before a wrong proof of it had its chance.
    proof = conjecture.proof or ((read("Have(0 < 1)"),) if rng.random() < 0.8 else ())
    return replace(conjecture, witnesses=witnesses, proof=proof)
