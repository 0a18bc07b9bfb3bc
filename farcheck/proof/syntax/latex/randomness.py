"""Decides which names are random.

To take a constant for random only makes a step harder to prove. So a name in an expectation counts as random
unless the step shows that it is not, by using it outside every expectation too.
"""

from collections.abc import Sequence

from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import AVERAGES, BINDERS, Node, Use, uses_in

_OF_A_DISTRIBUTION = {"cov", "corr", "sd", "std", "kl", "tv", "ent", "median"}


def _constants(goals: Sequence[Node], others: Sequence[Node]) -> set[Use]:
    """The names outside expectations, the ends of sums, and the Greek letters that a hypothesis bounds."""
    nodes = [node for each in (*goals, *others) for node in each.walk()]
    found = {use for each in goals for use in uses_in(each, inside=False)}
    found |= {use for node in nodes if node.op in BINDERS for end in node.args[1:] for use in uses_in(end)}
    found |= {(node.args[0], node.symbol) for node in nodes if node.op in {"gradient", "class"}}
    bounded = (use for each in others if len(each.names) == 1 for use in uses_in(each, inside=False))
    found |= {
        (name, symbol) for name, symbol in bounded if symbol.letter.islower() and len(symbol.letter) > 1
    }
    return found | {use for each in goals for use in uses_in(each) if "_star" in use[1].stem}


def random_uses(
    goals: Sequence[Node], others: Sequence[Node], said: frozenset[str], declared: frozenset[str]
) -> set[Use]:
    """The prose has `said` that some stems are random, which counts only where there is an expectation."""
    averages = [node for each in goals for node in each.walk() if node.op in AVERAGES]
    stems = declared.union(said if averages else (), (x.text for node in averages for x in node.args[1:]))
    constants = _constants(goals, others)
    random = {use for each in (*goals, *others) for use in uses_in(each) if use[1].stem in stems}
    random |= {use for each in (*goals, *others) for use in uses_in(each, inside=True)} - constants
    for node in averages:
        if random.isdisjoint(own := set(uses_in(node.args[0]))):
            random |= {use for use in own if use[1].letter in {"X", "Y", "Z"}}
    for formula in [*others] * len(others):  # In Y = X + c, a constant Y would make X one too.
        if not random.isdisjoint(outside := set(uses_in(formula, inside=False))):
            random |= outside - constants
    calls = (node for each in (*goals, *others) for node in each.walk() if node.op == "call")
    of_random = [call for call in calls if any(not random.isdisjoint(uses_in(arg)) for arg in call.args[1:])]
    if any(call.symbol.letter.lower() in _OF_A_DISTRIBUTION for call in of_random):
        raise NotRead("a covariance, or another function of a whole random variable")
    return random - {(call.args[0], call.symbol) for call in of_random if call.symbol.stem not in stems}
