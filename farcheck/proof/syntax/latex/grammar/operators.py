"""Functions such as log, expectations, gradients, sums and extrema."""

from functools import reduce
from itertools import pairwise

from farcheck.proof.syntax.latex import names, vocabulary
from farcheck.proof.syntax.latex.grammar.symbols import NameParser
from farcheck.proof.syntax.latex.items import RELATIONS, Item, written
from farcheck.proof.syntax.latex.names import Items, split, with_suffix
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Node, relation

_PARAMETERS = {"theta", "phi", "w", "W"}
_COMPARISONS = {"=", "<", ">", r"\le", r"\ge", r"\ne"}


def _is_a_gap(first: Node, second: Node) -> bool:
    """As in f(x_t) − f(x*), which authors put under a sum without brackets."""
    calls = (first, *second.args)
    return second.op == "neg" and all(x.op == "call" for x in calls) and calls[0].symbol == calls[1].symbol


class OperatorParser(NameParser):
    def operator(self, word: str) -> Node:
        has_factor = self.place > 1 and self.peek(-2).text not in {"+", "-"}
        below, above = self.script("_"), self.script("^")
        below = self.script("_") if below is None else below
        if word == "sum" or (word in {"max", "min"} and below is not None):
            return self.binder({"max": "maximum", "min": "minimum"}.get(word, word), below, above, has_factor)
        if word == "gradient":
            return self.gradient(below, above)
        if word == "indicator" and above is None:
            return Node("indicator", (self.event(self.delimited() if below is None else below),))
        if word in {"expectation", "variance", "probability"} and above is None:
            return self.average(word, below)
        if word in {"max", "min"} and above is None and len(parts := split(self.delimited(), ",")) > 1:
            return reduce(lambda a, b: Node(word, (a, b)), map(self.inner, parts))
        if word in {"max", "min"} or (below is not None and word != "log"):
            raise NotRead(f"{word} with these scripts or arguments")
        argument = self.operand(word)
        node = (
            Node(word, (argument,)) if word in vocabulary.OF_MATRICES else Node("function", (argument,), word)
        )
        if below is not None:
            node = Node("div", (node, Node("function", (self.inner(below),), "log")))
        if above is not None and not written(above).isdigit():
            raise NotRead("a superscript on a function")
        return node if above is None else self.raised(node, above)

    def delimited(self) -> Items:
        if self.peek().text not in {"(", "[", r"\{"}:
            raise NotRead("an operator without brackets")
        return self.bracketed()

    def operand(self, word: str) -> Node:
        """The argument of a function such as log, which needs no brackets if it is a single factor."""
        if self.peek().text in {"(", "[", r"\{"}:
            node = self.inner(self.bracketed())
            may_go_on = self.peek().text == "(" or (self.peek().text == "^" and node.op != "name")
            if word in {"log", "trace"} and may_go_on:
                raise NotRead(f"a power or a bracket after that of {word}, which may be inside it or outside")
            return node
        node = self.factor()
        is_next_function = vocabulary.operator(self.peek(), self.peek(1)) is not None
        if self.peek().text == "/" or (self.starts_factor() and not is_next_function):
            raise NotRead(f"{word} of a product or a quotient without brackets")
        return node

    def event(self, items: Items) -> Node:
        items = (
            items[1:-1] if items and items[0].text == r"\{" and len(split(items, *RELATIONS)) == 1 else items
        )
        signs = [item.text for item in items if item.text in RELATIONS]
        sides = split(items, *_COMPARISONS)
        if len(sides) < 2 or len(signs) != len(sides) - 1:
            raise NotRead("an event that is no comparison")
        pairs = zip(signs, pairwise(map(self.inner, sides)), strict=True)
        return Node("and", tuple(relation(sign, *pair) for sign, pair in pairs))

    def average(self, word: str, below: Items | None) -> Node:
        over = self.arguments(split(below, r"\sim")[0]) if below else ()
        if any(each.op != "name" for each in over):
            raise NotRead("an expectation over something other than names")
        if word == "probability":
            body = self.event(self.delimited())
        elif self.peek().text not in {"(", "[", r"\{"}:
            body = self.product() if word == "expectation" else self.operand(word)
        else:
            opener, inside = self.peek().text, self.bracketed()
            if len(split(inside, r"\mid")) > 1:
                raise NotRead("a conditional expectation")
            body = self.inner(inside)
            is_open = opener == "(" or body.op == "add"
            if word == "expectation" and is_open and self.peek().text == "^":
                raise NotRead("a power after an expectation's bracket, which may be inside it or outside")
            is_factor = self.starts_factor() and vocabulary.operator(self.peek(), self.peek(1)) is None
            if opener == "(" and body.op == "add" and is_factor:
                raise NotRead("a factor after an expectation's bracket, which may be inside it or outside")
        return Node(word, (body, *over), written(below or ()))

    def gradient(self, below: Items | None, above: Items | None) -> Node:
        """∇f(x). With a script, or of a function of several arguments, it is just some other function."""
        name, power = self.name()
        if power is not None or self.peek().text != "(" or (above is not None and written(above) != "2"):
            raise NotRead("a gradient that is not of the form ∇f(x)")
        if self.seen is not None:
            self.seen.functions.add(name.symbol)
        arguments = self.arguments(self.bracketed())
        indices = (index for each in (name, *arguments) if each.op == "name" for index in each.args)
        # In ∇f_θ(x), the gradient may be by the parameters.
        has_parameters = any(x.symbol.letter in _PARAMETERS for index in indices for x in index.names)
        is_by_argument = self.inner(below) == arguments[0] if below else not has_parameters
        if above is None and len(arguments) == 1 and is_by_argument:
            return Node("gradient", (name, *arguments))
        by = "".join(f"_by_{stem}" for stem in sorted(self.inner(below).stems)) if below else ""
        suffix, kind = ("gradient", "vector") if above is None else ("hessian", "matrix")
        return Node("call", (name._replace(text=with_suffix(name.text, suffix + by)), *arguments), kind)

    def binder(self, op: str, below: Items | None, above: Items | None, has_factor: bool) -> Node:
        """A sum or an extremum. It reaches over a product, and over later terms that use its index."""
        letters, ends = self.range(op, below or (), above)
        terms = [self.product() if self.peek().text != "-" else self.signed()]
        start, kept = self.place, 1
        while self.peek().text in {"+", "-"}:
            terms.append(self.signed())
            if vocabulary.free_stems(terms[-1]) & set(letters):
                start, kept = self.place, len(terms)
        self.place = start
        if op == "sum" and not has_factor and kept < len(terms) and _is_a_gap(terms[kept - 1], terms[kept]):
            raise NotRead("a value that is subtracted after a sum, and may be inside it or outside")
        node = terms[0] if kept == 1 else Node("add", tuple(terms[:kept]))
        for letter in reversed(letters):
            node = Node(op, (node, *ends), letter)
        return node

    def range(self, op: str, below: Items, above: Items | None) -> tuple[list[str], tuple[Node, ...]]:
        """The indices, and their first and last value if these are given."""
        head, ends = below, None
        if len(parts := split(below, "=")) == 2 and above is not None:
            head, ends = parts[0], (parts[1], above)
        elif len(parts := split(below, r"\le")) == 3 and above is None:
            head, ends = parts[1], (parts[0], parts[2])
        elif len(parts := split(below, r"\in")) == 2 and above is None and parts[1][:1]:
            is_range = (parts[1][0].text, parts[1][-1].text) == ("[", "]") and len(
                split(parts[1][1:-1], ",")
            ) == 1
            head, ends = (parts[0], ([Item("1")], parts[1][1:-1])) if is_range else (below, None)
        letters = names.indices(head)
        is_plain = all(len(each) == 1 and each[0].is_letter and not each[0].font for each in letters)
        if not is_plain or (ends is None and above is not None):
            raise NotRead(f"a {op} over a set, or with a condition")
        stems = [names.stem_of(each[0]) for each in letters]
        if ends is None and op != "sum" and not set(stems) <= set("ijkc"):
            raise NotRead(f"a {op} over a set, or with a condition")
        return stems, tuple(map(self.inner, ends or ()))
