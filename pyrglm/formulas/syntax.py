"""R's expressions as trees. `str(tree)` is the text that R prints, and so names a column.

A formula is only ever read as data: nothing in it reaches Python's `eval`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from pyrglm.inputs.labels import spelt

_PLAIN_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_is_plain = re.compile(_PLAIN_NAME).fullmatch
_TOKEN = re.compile(
    rf"""(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)L?
    |(?P<name>(?:\w+::)?{_PLAIN_NAME}|_[\w.]*|`[^`]+`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>%[^%]*%|\*\*|[<>=!]=|\S)""",
    re.VERBOSE,
)
# From the loosest to the tightest. Operators with a space before them are prefixes.
_LEVELS = (
    ("|",),
    ("&",),
    (" !",),
    ("==", "!=", "<", "<=", ">", ">="),
    ("+", "-"),
    ("*", "/"),
    ("%%", "%/%", "%in%"),
    (":",),
    (" -", " +"),
    ("^",),
)
_LEVEL_OF = {operator: k for k, operators in enumerate(_LEVELS) for operator in operators}
_UNSPACED = {"/", "^", ":", "%%", "%/%"}


@dataclass(frozen=True)
class Name:
    name: str

    def __str__(self) -> str:
        return self.name if _is_plain(self.name) else f"`{self.name}`"


@dataclass(frozen=True)
class Constant:
    value: float | str

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return '"' + re.sub(r'(["\\])', r"\\\1", self.value) + '"'
        return spelt(self.value)


@dataclass(frozen=True)
class Call:
    """Parentheses are a call of the function with no name."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str, ...]  # for each argument, its name or ""

    def __str__(self) -> str:
        pairs = zip(self.keywords, self.arguments, strict=True)
        listed = ", ".join(f"{Name(key)} = {item}" if key else str(item) for key, item in pairs)
        return f"{self.function}({listed})"


@dataclass(frozen=True)
class Prefixed:
    operator: str
    operand: "Node"

    def __str__(self) -> str:
        return f"{self.operator}{self.operand}"


@dataclass(frozen=True)
class Chain:
    """Operators of one level, applied from the left. So a long sum needs no deep recursion."""

    first: "Node"
    steps: tuple[tuple[str, "Node"], ...]

    def __str__(self) -> str:
        steps = (f"{op}{item}" if op in _UNSPACED else f" {op} {item}" for op, item in self.steps)
        return f"{self.first}{''.join(steps)}"


Node = Name | Constant | Call | Prefixed | Chain


def parse_formula(text: str) -> tuple[Node | None, Node]:
    """The response, if there is one, and the right-hand side."""
    reader = _Reader(text)
    left = None if reader.next == "~" else reader.expression()
    if not reader.next:
        raise ValueError(f"A formula needs a ~, as in 'y ~ a + b', but {text!r} has none.")
    reader.expect("~")
    right = reader.expression()
    reader.expect("")
    return left, right


def parse(text: str) -> Node:
    if _is_plain(text):
        return Name(text)
    reader = _Reader(text)
    tree = reader.expression()
    reader.expect("")
    return tree


def names_in(node: Node) -> Iterator[str]:
    """The names of the data that an expression reads."""
    match node:
        case Name(name):
            yield name
        case Call(_, arguments):
            for argument in arguments:
                yield from names_in(argument)
        case Prefixed(_, operand):
            yield from names_in(operand)
        case Chain(first, steps):
            for operand in (first, *(operand for _, operand in steps)):
                yield from names_in(operand)


class _Reader:
    """Precedence climbing, over tokens that are kept in reverse."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, list(_TOKEN.finditer(text))[::-1]

    @property
    def next(self) -> str:
        token = self._tokens[-1][0] if self._tokens else ""
        return "^" if token == "**" else token

    def expect(self, token: str) -> None:
        if self.next != token:
            self._fail()
        del self._tokens[-1:]

    def expression(self, loosest: int = 0) -> Node:
        tree = self._operand()
        while (level := _LEVEL_OF.get(self.next, -1)) >= loosest:
            steps = []
            while (operator := self.next) in _LEVELS[level]:
                self._tokens.pop()
                steps.append((operator, self.expression(level + (operator != "^"))))
            tree = Chain(tree, tuple(steps))
        return tree

    def _operand(self) -> Node:
        token = self.next
        if f" {token}" in _LEVEL_OF:
            self._tokens.pop()
            return Prefixed(token, self.expression(_LEVEL_OF[f" {token}"]))
        if token == "(":
            self._tokens.pop()
            inside = self.expression()
            self.expect(")")
            return Call("", (inside,), ("",))
        if not token or self._tokens[-1].lastgroup == "symbol":
            self._fail()
        found = self._tokens.pop()
        if found.lastgroup == "number":
            return Constant(float(found["number"]))
        if found.lastgroup == "text":
            return Constant(re.sub(r"\\(.)", r"\1", token[1:-1]))
        return self._call(token) if self.next == "(" else Name(token.strip("`"))

    def _call(self, function: str) -> Call:
        arguments: list[Any] = []
        keywords: list[str] = []
        self.expect("(")
        while self.next != ")":
            if arguments:
                self.expect(",")
            keyword, argument = "", self.expression()
            if self.next == "=" and isinstance(argument, Name):
                self.expect("=")
                keyword, argument = argument.name, self.expression()
            arguments.append(argument)
            keywords.append(keyword)
        self.expect(")")
        return Call(function, tuple(arguments), tuple(keywords))

    def _fail(self) -> NoReturn:
        if not self._tokens:
            raise ValueError(f"The formula {self._text!r} ends too soon.")
        start = self._tokens[-1].start()
        raise ValueError(
            f"The formula has an unexpected {self.next!r} after {self._text[:start][-40:]!r}. "
            "It follows R's syntax: write vectors as c(1, 2), and unusual names in `backticks`."
        )
