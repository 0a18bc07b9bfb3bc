"""Follows an author's definitions of macros and environments, and expands them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from farcheck.proof.syntax.latex.tokens import NotRead, Stream, TexToken, spelt, tokenize
from farcheck.support.errors import InputError

MAX_EXPANDED_TOKENS = 200_000
"""What one use of a macro may expand to, with all the macros inside it."""
MAX_TOKENS = 5_000_000
BROKEN = r"\unreadable"
"""Stands before a macro whose meaning is not sure, or whose arguments are missing."""

# Style files define these anew for the sake of the layout, and their meaning stays.
_KEPT = re.compile(r"\\(part|chapter|(sub)*section|paragraph|begin|end|label|item|par|tag)")
_NEW_COMMAND = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_VERBATIM = {"verbatim", "Verbatim", "lstlisting", "minted", "comment", "tikzpicture", "filecontents"}
_SWITCHES = {r"\iftrue": True, r"\iffalse": False}
_SETTING = re.compile(r"\\(\w+)(true|false)")
_PROGRAMMING = (r"\if", r"\@", "@", r"\csname", r"\expandafter", r"\futurelet", r"\loop")


class Macro(NamedTuple):
    body: Sequence[TexToken] | None
    """None if the definition cannot be followed."""
    parameters: int = 0
    default: Sequence[TexToken] | None = None
    """The value of the first parameter, if that is optional."""
    is_delimiter: bool = False
    """Whether a star or a size may come before the argument."""


class _Group(NamedTuple):
    """An open group or environment."""

    may_be_argument: bool
    hidden: dict[str, Macro | None]
    """The macros that it has defined, as they were before."""


def is_conditional(text: str, following: str) -> bool:
    r"""Whether a `\fi` ends this command. Those of packages take their branches in braces instead."""
    return text.startswith(r"\if") and text != r"\iff" and (following != "{" or text in _SWITCHES)


class Expander:
    """Expands a stream of tokens. `files` is asked for what `\\input` and its like bring in."""

    def __init__(self, files: Callable[[TexToken, str], Iterable[TexToken]] | None = None) -> None:
        self.macros: dict[str, Macro] = {}
        self.theorems: dict[str, str] = {}
        """The printed name of each environment that is declared as a theorem."""
        self._switches = dict(_SWITCHES)
        """The conditionals whose value is known."""
        self._branches: list[bool] = []
        """For each open conditional, whether its value is known. Both branches of any other are read."""
        self._hidden: list[_Group] = []
        self._previous = ""
        self._files = files
        self._stream = Stream()
        self._total = 0
        self._outermost, self._below, self._produced = TexToken(""), 0, 0

    def expand(self, tokens: Iterable[TexToken]) -> Iterator[TexToken]:
        outer = self._stream, self._outermost, self._below, self._produced
        self._stream = stream = Stream(tokens)
        self._below = len(stream)
        while stream:
            token = stream.pop()
            self._follow_groups(token.text)
            if token.text[0] != "\\" or token.is_final:
                yield token
                continue
            if len(stream) < self._below:  # This token is from a file, and not from a macro.
                self._outermost, self._below, self._produced = token, len(stream), 0
            try:
                yield from self._command(token)
            except NotRead:
                yield from (token._replace(text=BROKEN), token)
        self._stream, self._outermost, self._below, self._produced = outer

    def _follow_groups(self, text: str) -> None:
        """A new definition ends with its group. Braces may also be an argument, whose definitions stay."""
        if text in {"{", r"\begin", r"\begingroup"}:
            is_after_a_command = self._previous in {"}", "]"} or self._previous[1:2].isalpha()
            self._hidden.append(_Group(text == "{" and is_after_a_command, {}))
        elif text in {"}", r"\end", r"\endgroup"} and self._hidden:
            group = self._hidden.pop()
            for name, before in group.hidden.items():
                if before is not None:
                    self.macros[name] = Macro(None) if text == "}" else before
                elif not group.may_be_argument:
                    self.macros.pop(name, None)
        self._previous = text

    def _command(self, token: TexToken) -> Iterator[TexToken]:
        stream, name = self._stream, token.text
        if name in self.macros:
            self._call(token, self.macros[name])
        elif name in {r"\begin", r"\end"}:
            yield from self._environment(token)
        elif (
            name in {r"\input", r"\include", r"\subfile", r"\usepackage", r"\RequirePackage"} and self._files
        ):
            stream.optional()
            for file in self._file_names():
                yield from self.expand(self._files(token, file.strip()))
        elif name == r"\endinput":
            while stream:
                stream.pop()
        elif name == r"\verb":
            stream.take("*")
            mark = stream.pop() if stream else token
            while stream and stream.peek().line == mark.line and stream.pop().text != mark.text:
                pass
        elif not self._branch(token) and not self._define(name):
            yield token

    def _branch(self, token: TexToken) -> bool:
        """Follow a conditional whose value is known, and say whether the token was a part of one."""
        stream, name = self._stream, token.text
        setting = _SETTING.fullmatch(name)
        if name == r"\if" and stream.peek().text == "0" and stream.peek(1).text != "0":
            name = r"\iffalse"
        if name in self._switches:
            self._branches += [True] * (self._switches[name] or self._skip_branch())
        elif name == r"\newif" and stream:
            self._set(stream.pop().text, False, token)
        elif setting and rf"\if{setting[1]}" in self._switches:
            self._set(rf"\if{setting[1]}", setting[2] == "true", token)
        elif name in {r"\else", r"\fi"} and self._branches[-1:] == [True]:
            self._branches.pop()
            if name == r"\else":
                self._skip_branch()
        else:
            self._branches += [False] * is_conditional(name, stream.peek().text)
            if name == r"\fi" and self._branches:
                self._branches.pop()
            return False
        return True

    def _set(self, switch: str, value: bool, token: TexToken) -> None:
        """A setting in a style file or under an unknown condition may never take effect."""
        self._switches.pop(switch, None)
        if all(self._branches) and not token.file.endswith(".sty"):
            self._switches[switch] = value

    def _file_names(self) -> list[str]:
        stream = self._stream
        is_in_braces, written = stream.peek().text == "{", stream.argument()
        while not is_in_braces and len(stream.peek().text) == 1 and not stream.peek().after_space:
            written.append(stream.pop())
        return spelt(self.expand(written)).split(",")

    def _skip_branch(self) -> bool:
        """Go to the end of this branch, and say whether another follows."""
        stream, depth, text = self._stream, 1, ""
        while stream and depth:
            text = stream.pop().text
            depth += text in self._switches or is_conditional(text, stream.peek().text)
            depth -= text == r"\fi" or (text == r"\else" and depth == 1)
        return text == r"\else"

    def _environment(self, token: TexToken) -> Iterator[TexToken]:
        r"""`\begin{name}` becomes one token, unless the author has defined the environment."""
        stream = self._stream
        name = spelt(stream.argument())
        whole = token._replace(text=f"{token.text}{{{name.rstrip('*')}}}", is_final=True)
        if token.text == r"\begin" and name.rstrip("*") in _VERBATIM:
            end = [each.text for each in tokenize(rf"\end{{{name}}}")]
            while stream and any(stream.peek(place).text != text for place, text in enumerate(end)):
                stream.pop()
            return
        macro = self.macros.get(f"{token.text}{{{name}}}")
        if macro is not None and macro.body is not None and token.text == r"\end":
            self._call(token, macro._replace(body=[*macro.body, whole]))
            return
        yield whole
        if macro is not None and macro.body is not None:
            self._call(token, macro)

    def _call(self, token: TexToken, macro: Macro) -> None:
        stream, arguments = self._stream, []
        if macro.body is None:
            raise NotRead(token.text)
        if macro.is_delimiter and not stream.take("*"):
            stream.optional()
        if macro.default is not None:
            given = stream.optional()
            arguments.append(list(macro.default) if given is None else given)
        arguments += [stream.argument() for _ in range(macro.parameters - len(arguments))]
        self._below = min(self._below, len(stream))
        body, result = Stream(macro.body), []
        while body:
            part = body.pop()
            if part.text == "#" and body.peek().text in tuple("123456789"[: macro.parameters]):
                result += arguments[int(body.pop().text) - 1]
            elif part.text != "#" or body.take("#"):
                result.append(part._replace(file=token.file, line=token.line))
            self._refuse_beyond_limits(len(result))
        self._produced += len(result) + 1
        self._total += len(result) + 1
        self._refuse_beyond_limits(0)
        stream.push([each._replace(after_space=token.after_space) for each in result[:1]] + result[1:])

    def _refuse_beyond_limits(self, more: int) -> None:
        token = self._outermost
        where = f"{token.file}:{token.line}: " if token.file else ""
        if self._produced + more > MAX_EXPANDED_TOKENS:
            raise InputError(
                f"{where}{token.text} expands to more than the limit of {MAX_EXPANDED_TOKENS:,} tokens; "
                "it may be recursive"
            )
        if self._total > MAX_TOKENS:
            raise InputError(f"{where}the macros expand to more than the limit of {MAX_TOKENS:,} tokens")

    def _define(self, command: str) -> bool:
        """Read a definition, if this command makes one."""
        stream = self._stream
        if command in _NEW_COMMAND:
            name, macro = self._name(), self._signature_and_body()
            if command == r"\newcommand" and spelt(self.macros.get(name, macro).body or ()) != spelt(
                macro.body or ()
            ):
                macro = Macro(None)  # LaTeX allows this only in two branches of a conditional.
            if command != r"\providecommand" or name not in self.macros:
                self._store(name, macro)
        elif command in {r"\def", r"\gdef", r"\edef", r"\xdef"}:
            name, pattern = self._name(), spelt(stream.until("{")).replace(" ", "")
            body, count = stream.until("}"), len(pattern) // 2
            is_plain = pattern == "".join(f"#{number + 1}" for number in range(count))
            if command in {r"\edef", r"\xdef"}:
                body = list(self.expand(body))
            if not pattern.startswith("@"):
                self._store(name, Macro(body if is_plain else None, count))
            for group in self._hidden if command in {r"\gdef", r"\xdef"} else ():
                group.hidden.pop(name, None)
        elif command == r"\let":
            name, _, (value, *_) = self._name(), stream.take("="), stream.argument() or [TexToken(r"\relax")]
            self._store(name, self.macros.get(value.text, Macro([value._replace(is_final=True)])))
        elif command == r"\DeclareMathOperator":
            name, body = self._name(), stream.argument()
            self._store(
                name, Macro([TexToken(r"\operatorname", is_final=True), TexToken("{"), *body, TexToken("}")])
            )
        elif command == r"\DeclarePairedDelimiter":
            name, left, right = self._name(), stream.argument(), stream.argument()
            body = [TexToken(r"\left"), *left, TexToken("#"), TexToken("1"), TexToken(r"\right"), *right]
            self._store(name, Macro(body, 1, is_delimiter=True))
        elif command in {r"\newenvironment", r"\renewenvironment"}:
            name, begin = self._name(), self._signature_and_body()
            self._store(rf"\begin{{{name}}}", begin)
            self._store(rf"\end{{{name}}}", Macro(stream.argument()))
        elif command.endswith("DocumentCommand"):
            self._store(self._name(), Macro(None))
            stream.argument()
            stream.argument()
        elif command == r"\newtheorem":
            name, _ = self._name(), stream.optional()
            self.theorems[name.rstrip("*")] = spelt(stream.argument()).lower()
        else:
            return False
        return True

    def _name(self) -> str:
        self._stream.take("*")
        return spelt(self._stream.argument())

    def _signature_and_body(self) -> Macro:
        count, default = spelt(self._stream.optional() or [TexToken("0")]), self._stream.optional()
        if count not in tuple("0123456789"):
            raise NotRead("a number of parameters")
        return Macro(self._stream.argument(), int(count), default)

    def _store(self, name: str, macro: Macro) -> None:
        texts = (token.text for token in macro.body or ())
        is_program = any(text.startswith(_PROGRAMMING) and text != r"\iff" for text in texts)
        before = self.macros.get(name)
        if before is None or spelt(before.body or ()) != spelt(macro.body or ()):
            is_program |= before is not None and not all(self._branches)
            if self._hidden:
                self._hidden[-1].hidden.setdefault(name, before)
        if not _KEPT.fullmatch(name):
            self.macros[name] = Macro(None) if is_program else macro
