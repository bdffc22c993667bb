"""The terms of a formula's right-hand side, in R's order. formulaic multiplies them out."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyrglm.formulas.syntax import Call, Chain, Constant, Name, Node, Prefixed

_TERM_OPERATORS = {"+", "-", "*", "/", ":", "^", "%in%"}


class Expansion(NamedTuple):
    variables: list[Node]  # in order of appearance, those of removed terms included
    terms: list[tuple[int, ...]]  # each is the rising positions of its variables
    intercept: bool


def expand(right: Node, response: Node | None, others: Iterable[str]) -> Expansion:
    """`others` are the columns that a dot stands for. The response, if any, is variable 0."""
    try:
        from formulaic.parser import DefaultFormulaParser
    except ImportError as error:
        raise ModuleNotFoundError(
            "Formulas need the package formulaic, which is pyrglm's extra 'formula': run "
            '`pip install formulaic`, or `pip install ".[formula]"` in the pyrglm source folder.',
            name="formulaic",
        ) from error

    writer = _Skeleton(response, others)
    skeleton = writer.write(right, True)
    context = {
        "__formulaic_variables_available__": writer.dot,
        "__formulaic_variables_used_lhs__": [],
    }
    parser = DefaultFormulaParser(include_intercept=False)
    found = parser.get_terms(skeleton, context=context).root if skeleton else []
    terms = [tuple(sorted(int(factor.expr[1:]) for factor in term.factors)) for term in found]
    return Expansion(list(writer.positions), sorted(terms, key=len), writer.intercept)


def by_contrasts(
    terms: Sequence[Sequence[int]], is_factor: Sequence[bool], intercept: bool
) -> list[list[bool]]:
    """For each variable of each term, whether it is a factor that contrasts code.

    It is if an earlier term holds the rest of its term. Otherwise every level needs a column, and
    so does every level of the first factor if there is no intercept.
    """
    if not any(is_factor):
        return [[False] * len(term) for term in terms]
    earlier: dict[int, set[int]] = {}  # by variable, the terms that hold it
    coded = []
    for t, term in enumerate(terms):
        coded.append([is_factor[v] and _is_held(set(term) - {v}, earlier) for v in term])
        for k, variable in enumerate(term):
            earlier.setdefault(variable, set()).add(t)
            if is_factor[variable] and not intercept:
                coded[-1][k], intercept = False, True
    return coded


def _is_held(variables: set[int], holders: dict[int, set[int]]) -> bool:
    return not variables or bool(set.intersection(*(holders.get(v, set()) for v in variables)))


class _Skeleton:
    """Writes a formula with v0, v1, ... for its variables, and with R's precedence spelt out.

    formulaic would read the calls as Python, where ^ and the names of arguments differ.
    """

    def __init__(self, response: Node | None, others: Iterable[str]) -> None:
        self.positions: dict[Node, int] = {} if response is None else {response: 0}
        self.dot: list[str] = []
        self.intercept = True
        self._others = others

    def write(self, node: Node, adds: bool) -> str:
        """The text of a part that is added or removed. It is empty if the part has no terms."""
        match node:
            case Constant(0 | 1 as value):
                self.intercept = adds == bool(value)
                return ""
            case Name("."):
                self.dot = self.dot or [self._variable(Name(name)) for name in self._others]
                return "(.)" if self.dot else ""
            case Call("", (inside,)) | Prefixed("+", inside):
                return self.write(inside, adds)
            case Prefixed("-", inside):
                self.write(inside, not adds)
                return ""
            case Chain(first, steps) if steps[0][0] in _TERM_OPERATORS:
                text = self.write(first, adds)
                for operator, operand in steps:
                    text = self._step(text, operator, operand, adds)
                return text and f"({text})"
            case Name() | Call():
                return self._variable(node)
        raise ValueError(f"{node} is not a term of a formula. For arithmetic, write I({node}).")

    def _step(self, left: str, operator: str, operand: Node, adds: bool) -> str:
        if operator == "^":
            match operand:
                case Constant(float(power)) if power >= 1 and power.is_integer():
                    # One step at a time: formulaic's own ^ lists every tuple of terms.
                    steps = int(min(power, len(self.positions))) - 1
                    return left and f"({left} : " * steps + left + ")" * steps
            raise ValueError(
                f"In a formula, ^ crosses terms up to a whole order, which {operand} is not. For "
                "arithmetic, use I()."
            )
        if operator not in _TERM_OPERATORS:
            raise ValueError(f"{operator} does not join terms. For arithmetic, use I().")
        right = self.write(operand, adds != (operator == "-"))
        if not (left and right):
            if operator in ("+", "-"):
                return left or (right if operator == "+" else "")
            raise ValueError(f"{operator} needs variables on both sides. For arithmetic, use I().")
        if operator == "%in%":
            return f"{left} : {self._all(right)}"
        return f"{left} {operator} {right}"

    def _all(self, skeleton: str) -> str:
        """The one term that has every variable of a skeleton."""
        return " : ".join(re.findall(r"v\d+", skeleton.replace(".", " ".join(self.dot))))

    def _variable(self, node: Node) -> str:
        return f"v{self.positions.setdefault(node, len(self.positions))}"
