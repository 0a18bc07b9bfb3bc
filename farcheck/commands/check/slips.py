"""The small changes that would mend a slip in plain algebra: a factor, a sign, a square or a constant."""

from collections.abc import Iterator, Set

from farcheck.proof.syntax.latex.tree import AVERAGES, BINDERS, Node, number


def _changes(node: Node) -> Iterator[Node]:
    """The node with one change at its top."""
    if node.op == "mul" and not any(part.op in AVERAGES for part in node.walk()):  # E[xxᵀ] may well be I.
        yield from node.args[::-1]
    if node.op == "neg":
        yield node.args[0]
    if node.op == "div":
        yield node.args[0]
    if node.op == "number" and node.text.isdigit():
        value = int(node.text)
        yield from map(number, sorted({value - 1, value + 1, 2 * value, value // 2} - {-1, 0, value}))
    for place, term in enumerate(node.args if node.op in {"add", "relation"} else ()):
        changed = [Node("mul", (number(2), term)), Node("div", (term, number(2)))] if term.names else []
        for each in changed + [Node("neg", (term,))] * (term.op != "neg"):
            yield node._replace(args=(*node.args[:place], each, *node.args[place + 1 :]))
    if node.op in {"name", "brackets", "norm"}:
        yield Node("pow", (node, number(2)))
    if node.op == "pow" and node.args[1] == number(2):
        yield node.args[0]


def _variants(node: Node, special: Set[str]) -> Iterator[Node]:
    """The formula with one change, anywhere but in a name or in the range of a sum.

    A part with a `special` letter stays: to drop a factor P is no slip if P is a projection.
    """
    is_plain = special.isdisjoint(name.symbol.letter for name in node.names)
    if is_plain and node.op != "relation":
        yield from _changes(node)
    has_one_part = node.op in {"entry", *BINDERS, *AVERAGES}
    parts = () if node.op == "name" else node.args[:1] if has_one_part else node.args
    for place, part in enumerate(parts if is_plain or node.op != "pow" else ()):
        is_head = place == 0 and node.op in {"call", "gradient", "entry"} and part.op == "name"
        for changed in () if is_head else _variants(part, special):
            yield node._replace(args=(*node.args[:place], changed, *node.args[place + 1 :]))
    if is_plain and node.op == "relation":  # A change to a whole side says least about where the slip is.
        yield from _changes(node)


def _bare(node: Node) -> Node:
    if node.op == "brackets" or (node.op == "pow" and node.args[1] == number(1)):
        return _bare(node.args[0])
    return node._replace(args=tuple(map(_bare, node.args)))


def mended(equation: Node, special: Set[str]) -> Iterator[Node]:
    """The equation with one change. Nobody means to write x = x, so ‖Ux‖ = ‖x‖ is no slip for that."""
    return (x for x in _variants(equation, special) if _bare(x.args[0]) != _bare(x.args[1]))
