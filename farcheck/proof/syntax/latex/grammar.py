"""The strict grammar of one side of a relation. Whatever it does not know, or could read in two ways, it refuses."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from farcheck.proof.syntax.latex import names, vocabulary
from farcheck.proof.syntax.latex.items import ACCENTS, CLOSERS, MAX_NESTING, OPENERS, RELATIONS, Item, written
from farcheck.proof.syntax.latex.names import Items, Usage, split, takes_arguments, with_suffix
from farcheck.proof.syntax.latex.tokens import Unread
from farcheck.proof.syntax.latex.tree import Node, Symbol, number, relation

MAX_ITEMS = 600
_END = Item("")
_BARS = {"|": "abs", r"\|": "norm", r"\lvert": "abs", r"\lVert": "norm"}
_SIGNS = {"+", "-", "/", r"\cdot", r"\odot"}
_COMPARISONS = {"=", "<", ">", r"\le", r"\ge", r"\ne"}


def parse(items: Items, scopes: Sequence[Usage], seen: Usage | None = None) -> Node:
    """The tree of an expression. With `seen`, what is ambiguous is guessed, and each use is noted there."""
    if len(items) > MAX_ITEMS:
        raise Unread(f"a formula of more than the limit of {MAX_ITEMS} symbols")
    try:
        return Parser(_with_double_bars(items), scopes, seen).whole()
    except Unread:
        if _with_double_bars(items) == list(items):
            raise
        return Parser(items, scopes, seen).whole()


def _with_double_bars(items: Items) -> list[Item]:
    found: list[Item] = []
    for item in items:
        if item.text == "|" and found and found[-1].text == "|" and not item.after_space:
            found[-1] = item._replace(text=r"\|")
        else:
            found.append(item._replace(arguments=tuple(tuple(_with_double_bars(x)) for x in item.arguments)))
    return found


class Parser:
    def __init__(self, items: Items, scopes: Sequence[Usage], seen: Usage | None, depth: int = 0) -> None:
        if depth > MAX_NESTING:
            raise Unread(f"brackets that are nested deeper than the limit of {MAX_NESTING}")
        self.items, self.place, self.scopes, self.seen, self.depth = items, 0, scopes, seen, depth
        self.open_bars: list[str] = []

    def peek(self, distance: int = 0) -> Item:
        return self.items[self.place + distance] if self.place + distance < len(self.items) else _END

    def pop(self) -> Item:
        self.place += 1
        return self.peek(-1)

    def take(self, *texts: str) -> Item | None:
        return self.pop() if self.peek().text in texts else None

    def script(self, sign: str) -> Items | None:
        item = self.take(sign)
        return item and item.arguments[0]

    def inner(self, items: Items) -> Node:
        return Parser(items, self.scopes, self.seen, self.depth + 1).whole()

    def bracketed(self) -> Items:
        """What stands between the next bracket and its partner."""
        opener, start, depth = self.pop().text, self.place, 1
        while depth and (item := self.pop()) is not _END:
            depth += (item.text in OPENERS) - (item.text in CLOSERS)
        if depth or self.peek(-1).text != vocabulary.PARTNERS[opener]:
            raise Unread("brackets that do not match")
        return self.items[start : self.place - 1]

    def whole(self) -> Node:
        node = self.sum()
        if self.peek() is not _END:
            raise vocabulary.refusal(self.peek())
        return node

    # Sums and products

    def sum(self) -> Node:
        terms = [self.signed()]
        while self.peek().text in {"+", "-"}:
            terms.append(self.signed())
        return terms[0] if len(terms) == 1 else Node("add", tuple(terms))

    def signed(self) -> Node:
        sign = self.take("+", "-")
        term = self.product()
        return Node("neg", (term,)) if sign and sign.text == "-" else term

    def starts_factor(self) -> bool:
        text = self.peek().text
        is_closing = text in CLOSERS or [text] == self.open_bars[-1:]
        return not (is_closing or text in {"", ",", ";", *_SIGNS, *RELATIONS})

    def product(self) -> Node:
        node = self.factor()
        while True:
            if self.take("/"):
                node = Node("div", (node, self.factor()))
                if self.starts_factor():
                    raise Unread("a product after a slash, as in a/bc")
            elif self.take(r"\cdot"):
                right = Node("neg", (self.factor(),)) if self.take("-") else self.factor()
                node = Node("dot", (node, right))
            elif self.take(r"\odot"):
                node = Node("entrywise", (node, self.factor()))
                if node.args[0].op == "mul" or self.starts_factor():
                    raise Unread("an entrywise product beside another product, without brackets")
            elif self.starts_factor():
                is_mixed = node.op == "number" and self.peek().text == r"\frac"
                if self.peek().text.isdigit() and not self.peek().font and self.peek(1).text != "^":
                    is_mixed = self.peek(-1).is_letter
                if is_mixed and all(x.text.isdigit() for each in self.peek().arguments for x in each):
                    raise Unread("a number directly after a factor")
                node = Node("mul", (node, self.factor()))
            else:
                return node

    def factor(self) -> Node:
        return self.with_scripts(self.atom())

    def with_scripts(self, node: Node) -> Node:
        if (below := self.script("_")) is not None:
            node = self.subscripted(node, below)
        if (above := self.script("^")) is not None:
            if (below := self.script("_")) is not None:
                node = self.subscripted(node, below)
            node = self.raised(node, above)
        return node

    def subscripted(self, node: Node, script: Items) -> Node:
        if node.op == "norm":
            return node._replace(text=vocabulary.norm_order(script))
        if node.op == "brackets" and written(script) == "+":
            return Node("max", (node, number(0)))
        if node.op in {"brackets", "gradient"}:
            return Node("entry", (node, *map(self.inner, names.indices(script))))
        raise Unread("a subscript on something that is no name")

    def raised(self, node: Node, script: Items) -> Node:
        texts = [item.text for item in script]
        if texts[-1:] in ([r"\top"], ["T"]) and texts[:-1] in ([], ["-"]):
            is_variable = any(Symbol("T") in scope.values for scope in self.scopes[:2])
            may_be_power = script[-1] == script[-1]._replace(text="T", font="")
            if texts[0] != "-" or not may_be_power:
                node = Node("pow", (node, Node("neg", (number(1),)))) if texts[0] == "-" else node
                return Node("transpose_or_power" if may_be_power else "transpose", (node,), "T" * is_variable)
        if texts == [r"\odot", "2"]:
            return Node("entrywise", (node, node))
        if node.op == "name" and node == Node("name", (), "e") and not self.is_variable("e"):
            return Node("function", (self.inner(script),), "exp")
        return Node("pow", (node, self.inner(script)))

    def is_variable(self, stem: str) -> bool:
        """Whether the prose nearby speaks of a letter that would otherwise be a constant."""
        return any(stem in scope.mentioned for scope in self.scopes[:2])

    # Atoms

    def atom(self) -> Node:
        item = self.peek()
        if (word := vocabulary.operator(item, self.peek(1))) is not None:
            self.pop()
            return self.operator(word)
        if item.text.isdigit() and item.font in {"", "word"}:
            return self.number()
        if item.is_letter or item.text in ACCENTS or item.font == "word" or item.text == "{":
            return self.named()
        if item.text in _BARS:
            return self.between_bars()
        if item.text in OPENERS:
            return self.in_brackets(item.text, self.bracketed())
        self.pop()
        if item.text == r"\frac":
            if any(x.text == r"\partial" or (x.text, x.font) == ("d", "word") for x in item.arguments[1]):
                raise Unread("a derivative")
            if all([x.text for x in each[:1]] == ["d"] for each in item.arguments) and item.arguments[1][1:]:
                raise Unread("a derivative")
            return Node("div", tuple(map(self.inner, item.arguments)))
        if item.text == r"\sqrt" and (degree := written(item.arguments[0])) in tuple("23456789"):
            return Node("root", (self.inner(item.arguments[1]),), degree)
        if item.text in {"0", "1"} and item.font in {"bold", "bb"}:
            return number(0) if item.text == "0" else Node("ones")
        raise vocabulary.refusal(item)

    def number(self) -> Node:
        digits = ""
        while self.peek().text.isdigit() or (self.peek().text == "." and self.peek(1).text.isdigit()):
            digits += self.pop().text
        if digits.count(".") > 1 or not digits.isascii() or len(digits) > 100:
            raise Unread("a number that is too long or has two points")
        return number(digits)

    def between_bars(self) -> Node:
        opener = self.peek().text
        if opener in OPENERS:
            inside = self.inner(self.bracketed())
        else:
            self.open_bars.append(self.pop().text)
            if len(self.open_bars) > MAX_NESTING:
                raise Unread(f"bars that are nested deeper than the limit of {MAX_NESTING}")
            inside = self.sum()
            if not self.take(self.open_bars.pop()):
                raise Unread("a bar that has no partner, as in a condition")
        if _BARS[opener] == "abs" and inside.op == "name" and "_cal" in inside.text:
            return inside._replace(text=with_suffix(inside.text, "size"))
        self.note_vector(inside)
        return Node(_BARS[opener], (inside,), "2" * (_BARS[opener] == "norm"))

    def note_vector(self, node: Node) -> None:
        """In ‖x^k − y‖, the superscript is an index."""
        if self.seen is not None and self.peek(-1).text in {r"\|", r"\rVert", r"\rangle"}:
            for part in node.args if node.op == "add" else [node]:
                part = part.args[0] if part.op == "neg" else part
                if part.op == "pow" and part.args[0].op == "name" and part.args[0].text.islower():
                    self.seen.numbered_above.add(part.args[0].text)

    def in_brackets(self, opener: str, inside: Items) -> Node:
        if opener == r"\langle":
            if len(pair := split(inside, ",")) != 2:
                raise Unread("angle brackets without two arguments")
            return Node("inner", tuple(map(self.inner, pair)))
        if opener in {r"\lfloor", r"\lceil"}:
            return Node("function", (self.inner(inside),), opener[2:])
        if len(split(inside, ",", ":", r"\mid")) > 1 or (
            opener == r"\{" and len(split(inside, "+", "-")) == 1
        ):
            raise Unread("a set or a tuple")
        return Node("brackets", (self.inner(inside),))

    # Names

    def name(self) -> tuple[Node, Items | None]:
        """A symbol, and the superscript on it that is no part of its name."""
        item, above = self.pop(), None
        if item.arguments:
            inside = Parser(item.arguments[0], self.scopes, self.seen, self.depth + 1)
            node, above = inside.name()
            if inside.peek() is not _END or above is not None:
                raise Unread("an accent or a script on more than a symbol")
            node = node._replace(text=with_suffix(node.text, item.text[1:])) if item.text != "{" else node
        elif item.is_letter or item.font == "word":
            node = Node("name", (), names.stem_of(item))
        else:
            raise vocabulary.refusal(item)
        while script := self.take("_", "^", "'"):
            content = script.arguments[0] if script.arguments else [script]
            while script.text != "_" and [x.text for x in content[:1]] == ["'"]:
                node, content = node._replace(text=node.text + "'"), content[1:]
            if script.text == "^" and len(content) == 2 and content[0].text == "*":
                node, content = node._replace(text=with_suffix(node.text, "star")), content[1:]
            if not content and script.text != "_":
                continue
            if (suffix := names.label(content, script.text == "^")) is not None:
                node = node._replace(text=with_suffix(node.text, suffix))
            elif script.text == "_":
                node = node._replace(args=(*self.index_nodes(content), *node.args))
            elif (index := self.upper_index(node.text, content)) is not None:
                node = Node("name", (*node.args, *self.index_nodes(index)), with_suffix(node.text, "at"))
            elif above is None:
                above = content
            else:
                raise Unread("two superscripts")
        return node, above

    def index_nodes(self, script: Items) -> list[Node]:
        return [Parser(each, self.scopes, None, self.depth + 1).whole() for each in names.indices(script)]

    def upper_index(self, stem: str, script: Items) -> Items | None:
        """The index in a superscript such as that of x^{(i)}, if it is one."""
        texts = [item.text for item in script]
        if texts[0] in {"(", "["} and len(split(script, "+", "-", "/", r"\cdot")) == 1 and stem != "e":
            closers = [text for text in texts if text in CLOSERS]
            return script[1:-1] if len(closers) == 1 and texts[-1] in CLOSERS else None
        if self.seen is not None and texts == ["0"]:
            self.seen.numbered_above.add(stem)
        is_numbered = any(stem in scope.numbered_above for scope in self.scopes)
        return script if is_numbered and texts[0] not in {"2", "3", "4", "-", "T", r"\top"} else None

    def named(self) -> Node:
        start = self.place
        if self.peek().text == "{":
            try:
                self.name()
            except Unread:
                self.place = start
                return self.group(self.pop().arguments[0])
            self.place = start
        name, above = self.name()
        if vocabulary.is_asymptotic(name.text) and self.peek().text == "(":
            raise Unread("asymptotic notation")
        if self.peek().text in {"(", "["} and name != Node("name", (), "e") and self.is_call(name, above):
            call = self.call(name)
            if above is not None and not written(above).isdigit() and written(above) != r"\top":
                raise Unread("a superscript on a function")
            return call if above is None else self.raised(call, above)
        if name.text in {"d", "Delta"} and not name.args and above is None and self.starts_name():
            return self.difference(name)
        if self.seen is not None and self.peek().text not in {"(", "["}:
            self.seen.values.add(name.symbol)
        constant = None if self.is_variable(name.text) else vocabulary.constant(name)
        node = constant or name
        return node if above is None else self.raised(node, above)

    def starts_name(self) -> bool:
        return self.peek().text in ACCENTS or (self.peek().is_letter and self.peek().font != "word")

    def difference(self, prefix: Node) -> Node:
        """Δx is one name, and dx is not read, unless Δ or d also stands by itself."""
        if any(prefix.symbol in scope.values for scope in self.scopes[:3]):
            return prefix
        if prefix.text == "d":
            if self.peek().after_space or self.seen is not None:
                return prefix
            raise Unread("a d before a letter, which may be a differential or a factor")
        name, above = self.name()
        name = name._replace(text=with_suffix(name.text, "change"))
        return name if above is None else self.raised(name, above)

    def group(self, items: Items) -> Node:
        """Braces before a script. The reader does not see them, so they must hold a single factor."""
        inside = Parser(items, self.scopes, self.seen, self.depth + 1)
        node = inside.factor()
        if inside.peek() is not _END:
            raise Unread("a script on braces that hold more than one factor")
        return node

    def is_call(self, name: Node, above: Items | None) -> bool:
        """Whether the bracket that comes next holds the name's arguments, and not a factor."""
        opener, start = self.peek().text, self.place
        inside = self.bracketed()
        after, self.place = self.peek(), start
        known = takes_arguments(name.symbol, self.scopes)
        is_single = sum(item.text not in {"^", "_", "'"} for item in inside) == 1
        is_single &= all(item.text not in {r"\frac", r"\sqrt"} for item in inside)
        is_transposed = is_single and written(after.arguments[0] if after.arguments else ()) in {"T", r"\top"}
        if len(split(inside, ",", ";")) > 1 or (is_single and opener == "(" and not (above or is_transposed)):
            if self.seen is not None:
                self.seen.functions.add(name.symbol)
            return True
        if known is None and (is_transposed or written(above or ()) in {r"\top", "T", "- 1"}):
            return above is None and self.inner(inside) != name
        is_word = len(name.text) > 2 and self.peek(-1).font == "word"
        if (
            known is None
            and self.seen is None
            and not is_word
            and name.text not in vocabulary.USUAL_FUNCTIONS
        ):
            raise Unread(f"a bracket after {name.text}, which may be a function or a factor")
        return known is not False

    def arguments(self, items: Items) -> tuple[Node, ...]:
        """A pair among them, as in ℓ((x, y), h), counts as two."""
        found: list[Node] = []
        for part in split(items, ",", ";"):
            is_pair = [x.text for x in (*part[:1], *part[-1:])] == ["(", ")"] and split(part[1:-1], ",")[1:]
            found += map(self.inner, split(part[1:-1], ",") if is_pair else [part])
        return tuple(found)

    def call(self, name: Node) -> Node:
        arguments = self.arguments(self.bracketed())
        if (usual := vocabulary.usual_function(name, self.scopes)) is not None and len(arguments) == 1:
            return Node(usual[0], arguments, usual[1])
        return Node("call", (name, *arguments))

    # Operators

    def operator(self, word: str) -> Node:
        below, above = self.script("_"), self.script("^")
        below = self.script("_") if below is None else below
        if word == "sum" or (word in {"max", "min"} and below is not None):
            return self.binder({"max": "maximum", "min": "minimum"}.get(word, word), below, above)
        if word == "gradient":
            return self.gradient(below, above)
        if word == "indicator" and above is None:
            return Node("indicator", (self.event(self.delimited() if below is None else below),))
        if word in {"expectation", "variance", "probability"} and above is None:
            return self.average(word, below)
        if word in {"max", "min"} and above is None and len(parts := split(self.delimited(), ",")) > 1:
            return reduce(lambda a, b: Node(word, (a, b)), map(self.inner, parts))
        if word in {"max", "min"} or (below is not None and word != "log"):
            raise Unread(f"{word} with these scripts or arguments")
        argument = self.operand(word)
        node = (
            Node(word, (argument,)) if word in vocabulary.OF_MATRICES else Node("function", (argument,), word)
        )
        if below is not None:
            node = Node("div", (node, Node("function", (self.inner(below),), "log")))
        if above is not None and not written(above).isdigit():
            raise Unread("a superscript on a function")
        return node if above is None else self.raised(node, above)

    def delimited(self) -> Items:
        if self.peek().text not in {"(", "[", r"\{"}:
            raise Unread("an operator without brackets")
        return self.bracketed()

    def operand(self, word: str) -> Node:
        """The argument of a function such as log, which needs no brackets if it is a single factor."""
        if self.peek().text in {"(", "[", r"\{"}:
            return self.inner(self.bracketed())
        node = self.factor()
        is_next_function = vocabulary.operator(self.peek(), self.peek(1)) is not None
        if self.peek().text == "/" or (self.starts_factor() and not is_next_function):
            raise Unread(f"{word} of a product or a quotient without brackets")
        return node

    def event(self, items: Items) -> Node:
        items = (
            items[1:-1] if items and items[0].text == r"\{" and len(split(items, *RELATIONS)) == 1 else items
        )
        signs = [item.text for item in items if item.text in RELATIONS]
        sides = split(items, *_COMPARISONS)
        if len(sides) < 2 or len(signs) != len(sides) - 1:
            raise Unread("an event that is no comparison")
        pairs = zip(signs, pairwise(map(self.inner, sides)), strict=True)
        return Node("and", tuple(relation(sign, *pair) for sign, pair in pairs))

    def average(self, word: str, below: Items | None) -> Node:
        over = self.arguments(split(below, r"\sim")[0]) if below else ()
        if any(each.op != "name" for each in over):
            raise Unread("an expectation over something other than names")
        if word == "probability":
            body = self.event(self.delimited())
        elif self.peek().text not in {"(", "[", r"\{"}:
            body = self.product()
        else:
            opener, inside = self.peek().text, self.bracketed()
            if len(split(inside, r"\mid")) > 1:
                raise Unread("a conditional expectation")
            body = self.inner(inside)
            is_open = opener == "(" or body.op == "add"
            if word == "expectation" and is_open and self.peek().text == "^":
                raise Unread("a power after an expectation's bracket, which may be inside it or outside")
        return Node(word, (body, *over), written(below or ()))

    def gradient(self, below: Items | None, above: Items | None) -> Node:
        """∇f(x). With a script, or of a function of several arguments, it is just some other function."""
        name, power = self.name()
        if power is not None or self.peek().text != "(" or (above is not None and written(above) != "2"):
            raise Unread("a gradient that is not of the form ∇f(x)")
        if self.seen is not None:
            self.seen.functions.add(name.symbol)
        arguments = self.arguments(self.bracketed())
        if above is None and len(arguments) == 1 and (below is None or self.inner(below) == arguments[0]):
            return Node("gradient", (name, *arguments))
        by = "".join(f"_by_{stem}" for stem in sorted(self.inner(below).stems)) if below else ""
        suffix, kind = ("gradient", "vector") if above is None else ("hessian", "matrix")
        return Node("call", (name._replace(text=with_suffix(name.text, suffix + by)), *arguments), kind)

    def binder(self, op: str, below: Items | None, above: Items | None) -> Node:
        """A sum or an extremum. It reaches over a product, and over later terms that use its index."""
        letters, ends = self.range(op, below or (), above)
        terms = [self.product() if self.peek().text != "-" else self.signed()]
        start, kept = self.place, 1
        while self.peek().text in {"+", "-"}:
            terms.append(self.signed())
            if vocabulary.free_stems(terms[-1]) & set(letters):
                start, kept = self.place, len(terms)
        self.place = start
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
            raise Unread(f"a {op} over a set, or with a condition")
        stems = [names.stem_of(each[0]) for each in letters]
        if ends is None and op != "sum" and not set(stems) <= set("ijkc"):
            raise Unread(f"a {op} over a set, or with a condition")
        return stems, tuple(map(self.inner, ends or ()))
