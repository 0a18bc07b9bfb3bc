"""The tableau agrees with truth tables."""

import itertools
import random

from farcheck.proof.kernel.logic.propositional import is_consequence
from farcheck.proof.kernel.logic.terms import FALSE, TRUE, Term, lt

ATOMS = [lt(0, Term("real", data=name)) for name in "pqrs"]
ROWS = [dict(zip(ATOMS, row, strict=True)) for row in itertools.product([False, True], repeat=len(ATOMS))]
MEANINGS = {
    "and": all,
    "or": any,
    "not": lambda values: not values[0],
    "implies": lambda values: not values[0] or values[1],
    "iff": lambda values: values[0] == values[1],
}


def draw(rng, depth):
    if depth == 0:
        return rng.choice([*ATOMS, *ATOMS, TRUE, FALSE])
    op = rng.choice(list(MEANINGS))
    count = {"not": 1, "implies": 2, "iff": 2}.get(op, rng.randint(1, 3))
    return Term(op, *(draw(rng, rng.randrange(depth)) for _ in range(count)))


def holds(formula, row):
    return row[formula] if formula in row else MEANINGS[formula.op]([holds(arg, row) for arg in formula.args])


def test_generated_formulas():
    rng, consequences = random.Random(0), 0
    for _ in range(4000):
        goal, *premises = (draw(rng, rng.randrange(6)) for _ in range(rng.randint(1, 5)))
        expected = all(holds(goal, row) for row in ROWS if all(holds(each, row) for each in premises))
        assert is_consequence(goal, premises) == expected, (goal, premises)
        consequences += expected
    assert 1000 < consequences < 3000
