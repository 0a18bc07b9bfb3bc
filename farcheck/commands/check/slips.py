"""The small changes that would mend a slip in plain algebra: a factor too many, a sign or a constant."""

from collections.abc import Iterator

from farcheck.proof.syntax.latex.tree import Node, number


def _changes(node: Node) -> Iterator[Node]:
    """The node with one change at its top."""
    if node.op == "mul":
        yield from node.args[::-1]
    if node.op == "neg":
        yield node.args[0]
    if node.op == "div":
        yield node.args[0]
    if node.op == "number" and node.text.isdigit():
        value = int(node.text)
        yield from map(number, sorted({value - 1, value + 1, 2 * value, value // 2} - {-1, 0, value}))
    for place, term in enumerate(node.args if node.op == "add" else ()):
        if term.op != "neg":
            yield node._replace(args=(*node.args[:place], Node("neg", (term,)), *node.args[place + 1 :]))


def mended(node: Node) -> Iterator[Node]:
    """The formula with one change, anywhere but in a name or in the range of a sum."""
    yield from _changes(node)
    parts = () if node.op == "name" else node.args[:1] if node.op in {"sum", "entry"} else node.args
    for place, part in enumerate(parts):
        for changed in mended(part):
            yield node._replace(args=(*node.args[:place], changed, *node.args[place + 1 :]))
