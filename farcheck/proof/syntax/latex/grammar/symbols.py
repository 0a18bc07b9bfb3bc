"""Names with their accents and indices, and whether a bracket after one holds its arguments."""

from farcheck.proof.syntax.latex import names, vocabulary
from farcheck.proof.syntax.latex.grammar.arithmetic import END, EULER, ArithmeticParser
from farcheck.proof.syntax.latex.items import ACCENTS, CLOSERS, written
from farcheck.proof.syntax.latex.names import Items, split, takes_arguments, with_suffix
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Node


class NameParser(ArithmeticParser):
    def name(self) -> tuple[Node, Items | None]:
        """A symbol, and the superscript on it that is no part of its name."""
        item, above = self.pop(), None
        if item.text in ACCENTS or item.text == "{":
            inside = self.within(item.arguments[0])
            node, above = inside.name()
            if inside.peek() is not END or above is not None:
                raise NotRead("an accent or a script on more than a symbol")
            node = node._replace(text=with_suffix(node.text, item.text[1:])) if item.text != "{" else node
        elif item.is_letter or item.font == "word":
            is_upright = item.font == "word" and len(item.text) == 1 and item.text not in "deI"
            node = Node("name", (), names.stem_of(item) + "_upright" * is_upright)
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
                raise NotRead("two superscripts")
        return node, above

    def index_nodes(self, script: Items) -> list[Node]:
        return [type(self)(each, self.scopes, None, self.depth + 1).whole() for each in names.indices(script)]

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
        if vocabulary.starts_with_word(self.items[start : start + 12]):
            raise NotRead("letters side by side, which may be a word or a product")
        if self.peek().text == "{":
            try:
                self.name()
            except NotRead:
                self.place = start
                return self.group(self.pop().arguments[0])
            self.place = start
        name, above = self.name()
        if vocabulary.is_asymptotic(name.text) and self.peek().text == "(":
            raise NotRead("asymptotic notation")
        if self.peek().text in {"(", "["} and name != EULER and self.is_call(name, above):
            call = self.call(name)
            if above is not None and not written(above).isdigit() and written(above) != r"\top":
                raise NotRead("a superscript on a function")
            return call if above is None else self.raised(call, above)
        if name.text in {"d", "Delta"} and not name.args and above is None and self.starts_name():
            return self.difference(name)
        if self.seen is not None and self.peek().text not in {"(", "["}:
            self.seen.values.add(name.symbol)
        constant = None if self.is_variable(name.text) else vocabulary.constant(name)
        if constant and constant.op == "pi":
            self.refuse_if_spoken_of("pi")
        if name == EULER and above is None and self.seen is None and not self.is_variable("e"):
            raise NotRead("e, which may be the constant or a variable")
        node = constant or name
        return node if above is None else self.raised(node, above)

    def starts_name(self) -> bool:
        return self.peek().text in ACCENTS or (self.peek().is_letter and self.peek().font != "word")

    def difference(self, prefix: Node) -> Node:
        """Δx is one name unless Δ also stands by itself, and dx is a product only if d does."""
        if any(prefix.symbol in scope.values for scope in self.scopes[:2]):
            if prefix.text == "Delta" and self.seen is None:
                raise NotRead("a Δ before a letter, which may be a part of the name or a factor")
            return prefix
        if prefix.text == "d":
            if self.peek().after_space or self.seen is not None:
                return prefix
            raise NotRead("a d before a letter, which may be a differential or a factor")
        name, above = self.name()
        name = name._replace(text=with_suffix(name.text, "change"))
        return name if above is None else self.raised(name, above)

    def group(self, items: Items) -> Node:
        """Braces before a script. The reader does not see them, so they must hold a single factor."""
        inside = self.within(items)
        node = inside.factor()
        if inside.peek() is not END:
            raise NotRead("a script on braces that hold more than one factor")
        return node

    def is_call(self, name: Node, above: Items | None) -> bool:
        """Whether the bracket that comes next holds the name's arguments, and not a factor."""
        opener, start = self.peek().text, self.place
        inside = self.bracketed()
        after, self.place = self.peek(), start
        known = takes_arguments(name.symbol, self.scopes)
        is_single = sum(item.text not in {"^", "_", "'"} for item in inside) == 1
        is_single &= all(item.text not in {r"\frac", r"\sqrt"} for item in inside)
        if is_single and opener == "[" and not known and self.seen is None:
            raise NotRead(f"square brackets after {name.text}, which may hold an index or an argument")
        is_raised = is_single and after.text == "^"  # In η(x)^2 and x(y)^T, the bracket may be a factor's.
        if len(split(inside, ",", ";")) > 1 or (is_single and opener == "(" and not (above or is_raised)):
            if self.seen is not None:
                self.seen.functions.add(name.symbol)
            return True
        if known is None and (is_raised or written(above or ()) in {r"\top", "T", "- 1"}):
            return above is None and self.inner(inside) != name
        is_word = len(name.text) > 2 and self.peek(-1).font == "word"
        if (
            known is None
            and self.seen is None
            and not is_word
            and name.text not in vocabulary.USUAL_FUNCTIONS
        ):
            raise NotRead(f"a bracket after {name.text}, which may be a function or a factor")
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
