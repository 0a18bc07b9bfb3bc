"""Draws structured statements: fills a template, perhaps edits it, and writes it out with declarations."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count
from random import Random

from tests.judge.structures.edits import edited, tightened
from tests.judge.structures.shapes import INTEGER, REAL, Kind, Manner, Mismatch, Problem, free_names, typed
from tests.judge.structures.templates import FAMILIES, HOLES, KINDS
from tests.judge.structures.text import CHANCE, Writer, read
from tests.judge.trees import Tree, symbol

_SIZES = {"m", "n"}


def problems(seed, families=tuple(FAMILIES)):
    """An endless sequence of statements that all differ, each after the name of its family."""
    seen = set()
    for attempt in count():
        family, rng = families[attempt % len(families)], Random(f"{seed}/{attempt}")
        # Each pass through a family takes all its templates, in an order of its own.
        passes, place = divmod(attempt // len(families), len(FAMILIES[family]))
        template = Random(f"{seed}/{family}/{passes}").sample(FAMILIES[family], len(FAMILIES[family]))[place]
        for _ in range(10):
            with suppress(Mismatch):
                problem = written(rng, *_varied(rng, *filled(rng, template)))
                if (key := (problem.goal, problem.assume, *problem.fixed.items())) not in seen:
                    seen.add(key)
                    yield family, replace(problem, manner=rng.choice(list(Manner)))
                    break


def filled(rng, template):
    """The goal and the hypotheses of a template, with its holes filled."""
    chosen = {}

    def hole(name):
        if name not in chosen:
            chosen[name] = fill(read(rng.choice(HOLES[name.rstrip("0123456789")].split(" | "))))
        return chosen[name]

    def is_hole(tree):
        return tree.op == "symbol" and tree.value.rstrip("0123456789") in HOLES

    def fill(tree):
        if tree.op == "apply" and tree.args[0].value == "oneof":
            return fill(rng.choice(tree.args[1:]))
        if tree.op == "apply" and is_hole(tree.args[0]):
            return hole(tree.args[0].value).replaced(symbol("ARG"), fill(tree.args[1]))
        return hole(tree.value) if is_hole(tree) else tree.with_args(map(fill, tree.args))

    hypotheses, _, goal = template.rpartition("⊢")
    return fill(read(goal)), [fill(read(each)) for each in hypotheses.split(";") if each]


def _varied(rng, goal, assume):
    """The statement as it is, or with an edit, without a hypothesis, or with its parts in other roles."""
    changes = {"none": 5, "goal": 5, "tighten": 4, "negate": 1, "converse": 1}
    changes |= {"drop": 3, "edit": 3} if assume else {}
    place = rng.randrange(len(assume)) if assume else None
    match rng.choices(list(changes), changes.values())[0]:
        case "goal":
            goal = edited(rng, goal)
        case "tighten":
            goal = tightened(rng, goal)
        case "negate":
            goal = Tree("not", (goal,))
        case "drop":
            del assume[place]
        case "edit":
            assume[place] = edited(rng, assume[place])
        case "converse" if assume:
            goal, assume[place] = assume[place], goal
        case "converse":
            assume = [edited(rng, goal)]
    return goal, assume


def written(rng, goal, assume):
    """The problem for these formulas, with its text. Some have a number for a size."""
    goal, *assume = (typed(each, KINDS) for each in (goal, *assume))
    names = {name for each in (goal, *assume) for name in free_names(each)}
    parts = [part for each in (goal, *assume) for part in each.walk()]
    # A vector that is bound needs its declaration too.
    names |= {part.args[0].value for part in parts if part.op == "every" and len(part.args) == 2}
    kinds = {name: KINDS[name] for name in sorted(names - _SIZES)}
    sizes = {size for kind in kinds.values() for size in kind.sizes}
    has_chance = any(kind.word == "random" for kind in kinds.values())
    if not names & _SIZES <= sizes or (not has_chance and any(part.op in CHANCE for part in parts)):
        raise Mismatch
    fixed = {size: rng.choice((1, 2, 2, 3)) for size in sorted(sizes) if rng.random() < 0.15}
    of_matrices = {size for kind in kinds.values() if kind.shape for size in kind.sizes}
    write = Writer(rng, fixed, inferred=set() if 1 in fixed.values() else of_matrices)
    declarations = []
    for kind in dict.fromkeys(kind for kind in kinds.values() if kind != REAL):
        shape = ", ".join(str(fixed.get(size, size)) for size in kind.sizes)
        alike = ", ".join(name for name in kinds if kinds[name] == kind)
        declarations.append(f"{alike}: {kind.word}({shape})".removesuffix("()"))
    return Problem(goal, tuple(assume), kinds, fixed, write(goal), (*declarations, *map(write, assume)))


def problem_of(claim, assume):
    """The problem for a statement that is given as text, with names for all its sizes."""
    kinds, formulas = {}, [read(each) for each in (claim, *assume) if ":" not in each]
    for names, _, declared in (each.partition(":") for each in assume if ":" in each):
        word, *sizes = re.findall(r"\w+", declared)
        kinds |= dict.fromkeys(re.findall(r"\w+", names), Kind(word, tuple(sizes)))
    sizes = {size for kind in kinds.values() for size in kind.sizes}
    goal, *hypotheses = (typed(each, kinds | dict.fromkeys([*sizes, *"ijt"], INTEGER)) for each in formulas)
    undeclared = {name for each in (goal, *hypotheses) for name in free_names(each)} - sizes - kinds.keys()
    kinds |= dict.fromkeys(sorted(undeclared), REAL)
    return Problem(goal, tuple(hypotheses), kinds, {}, claim, tuple(assume))
