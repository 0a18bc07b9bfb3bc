"""How much of a paper `farcheck check` reads and proves, and what it makes of slips that are planted in it.

    python benchmarks/papers.py MAIN.tex... [--timeout SECONDS] [--slips COUNT] [--seed SEED] [--json FILE]

A slip changes a constant, a sign or the relation of a step that was proved. Not every such change makes the
step false, so those that are still proved are printed, for a reader to go through.
"""

import argparse
import json
import random
import re
from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from farcheck.commands.check import slips
from farcheck.commands.check.findings import CheckedStep
from farcheck.commands.check.judging import judge
from farcheck.commands.check.paper.steps import Question
from farcheck.commands.check.run import check, read_paper
from farcheck.proof.syntax.latex.tree import Node
from farcheck.support.processes.pool import run_jobs

_OPPOSITE = {"=": "<", "<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
_KEPT = ("mul", "div", "pow")
"""A slip neither adds nor removes one of these operations."""


def _with_a_slip(goal: Node, chance: random.Random) -> Node:
    def count(node: Node, op: str) -> int:
        return sum(part.op == op for part in node.walk())

    changed = [x for x in slips.mended(goal, set()) if all(count(x, op) == count(goal, op) for op in _KEPT)]
    signs = [each for each in changed if count(each, "neg") != count(goal, "neg")]
    constants = [each for each in changed if each not in signs]
    relations = [goal._replace(text=_OPPOSITE.get(goal.text, "="))]
    return chance.choice(chance.choice([kind for kind in (signs, constants, relations) if kind]))


def _plant(proved: list[Question], count: int, seed: int, timeout: float) -> list[CheckedStep]:
    chance = random.Random(seed)
    chosen = chance.sample(proved, min(count, len(proved)))
    planted = [replace(each, goal=_with_a_slip(each.goal, chance)) for each in chosen if each.goal]
    jobs = {str(number): partial(judge, each, timeout) for number, each in enumerate(planted)}
    return list(run_jobs("slips", jobs).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path, nargs="+")
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("--slips", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", type=Path, help="where to write every step")
    options = parser.parse_args()
    steps, proved = list[CheckedStep](), list[Question]()
    for paper in options.papers:
        findings = check(paper, timeout=options.timeout)
        print(f"{paper}: {findings.summary}", flush=True)
        questions = (each for display in read_paper(paper)[0] for each in display.questions)
        proved += [x for x, step in zip(questions, findings.steps, strict=True) if step.verdict == "proved"]
        steps += findings.steps
    causes = (re.sub(r"after \S+,|^\S+, which", "…", x.reason) for x in steps if x.verdict == "unread")
    for cause, count in Counter(causes).most_common(10):
        print(f"{count:5} {cause}")
    planted = _plant(proved, options.slips, options.seed, options.timeout) if options.slips else []
    for step in planted:
        if step.counterexample is None:
            print(*step.lines(in_full=step.verdict == "proved"), sep="\n")
    outcomes = Counter(x.verdict if x.counterexample is None else "counterexample" for x in planted)
    print(f"Planted slips: {dict(outcomes)}")
    if options.json:
        options.json.write_text(json.dumps([asdict(each) for each in steps]), encoding="utf-8")


if __name__ == "__main__":
    main()
