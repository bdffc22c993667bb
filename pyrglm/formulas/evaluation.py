"""The value of an expression on the rows of a frame."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import compress
from typing import Any

import numpy as np

from pyrglm.formulas.functions import FUNCTIONS, OPERATORS, PREFIXES, bind_columns
from pyrglm.formulas.syntax import Call, Chain, Constant, Name, Node, Prefixed
from pyrglm.formulas.transforms import TRANSFORMS
from pyrglm.formulas.values import (
    Factor,
    Value,
    as_factor,
    logical,
    missing_rows,
    plain_numbers,
    read_column,
    text,
)
from pyrglm.inputs.frames import is_dict, is_pandas
from pyrglm.inputs.options import did_you_mean
from pyrglm.inputs.tables import as_frame

_CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(("TRUE", "T", "True"), logical(np.ones(1, bool))),
    **dict.fromkeys(("FALSE", "F", "False"), logical(np.zeros(1, bool))),
    "pi": np.array([np.pi]),
    "Inf": np.array([np.inf]),
    "NA": np.array([np.nan]),
}
_MANY_COLUMNS, _FEW_ROWS = 8, 4096


class Scope:
    """A frame, and what its expressions have learnt, by their text.

    Without `memory` these are the first rows, which are learnt from. Errors call them `name`.
    """

    def __init__(self, data: Any, name: str, memory: Mapping[str, Any] | None = None) -> None:
        if is_pandas(data) and data.ndim == 1 and data.index.inferred_type == "string":
            data = data.to_dict()  # one row of a frame
        if is_dict(data) and all(map(_is_single, data.values())):
            data = {label: [value] for label, value in data.items()}
        self.frame, self.name = as_frame(data, name), name
        self.labels = {str(label): label for label in self.frame.columns.tolist()}
        self.memory = dict(memory or {})
        self._is_new = memory is not None
        self._values: dict[Node, Value] = {}
        self.finite: dict[Node, np.ndarray] = {}  # columns that need no further check

    def read_together(self, nodes: Sequence[Node]) -> None:
        """Fill `finite` in one step, where pandas takes longer to find a column than to copy it."""
        if len(nodes) < _MANY_COLUMNS or len(self.frame) > _FEW_ROWS or self.finite:
            return
        labels, dtypes = self.frame.columns.tolist(), self.frame.dtypes.tolist()
        names = (node for node in nodes if isinstance(node, Name) and node.name in self.labels)
        wanted = {self.labels[node.name]: node for node in names}
        by_dtype: dict[Any, dict[Node, int]] = {}
        for j, (label, dtype) in enumerate(zip(labels, dtypes, strict=True)):
            node = wanted.get(label)
            is_number = isinstance(dtype, np.dtype) and dtype.kind in "iuf"
            if node and is_number and not self._is_remembered(node):
                by_dtype.setdefault(dtype, {})[node] = j
        for places in by_dtype.values():
            columns = plain_numbers(self.frame.iloc[:, list(places.values())].to_numpy().T)
            is_finite = np.isfinite(columns).all(axis=1).tolist()
            self.finite.update(compress(zip(places, columns, strict=True), is_finite))
        self._values |= self.finite

    def column(self, node: Node) -> Value:
        """The value of an expression that must have one for each row."""
        if (value := self._values.get(node)) is None:
            with self.explaining(node), np.errstate(all="ignore"):  # NaN is reported by row
                value = self._values[node] = self._evaluate(node)
            if (count := len(missing_rows(value))) != len(self.frame):
                raise ValueError(
                    f"{node} has {count} values, but {self.name} has {len(self.frame)} rows."
                )
        return value

    def is_constant(self, name: str) -> bool:
        """A column of the first rows hides a constant such as T, whatever new rows have."""
        if self._is_new:
            return f"constant {name}" in self.memory
        return name in _CONSTANTS and name not in self.labels

    @contextmanager
    def explaining(self, node: Node) -> Iterator[None]:
        """Say which expression an error is about."""
        try:
            yield
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"Cannot take {node} from {self.name}: {error}") from None

    def _is_remembered(self, node: Name) -> bool:
        """Whether the first rows made it a constant or a factor."""
        return self.is_constant(node.name) or str(node) in self.memory

    def _evaluate(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self._look_up(name)
            case Constant(value):
                return text(value) if isinstance(value, str) else np.array([value])
            case Prefixed(operator, operand):
                return PREFIXES[operator](self._evaluate(operand))
            case Chain(first, steps):
                result = self._evaluate(first)
                for operator, operand in steps:
                    result = OPERATORS[operator](result, self._evaluate(operand))
                return result
        return self._call(node)

    def _look_up(self, name: str) -> Value:
        if self.is_constant(name):
            self.memory[f"constant {name}"] = True
            return _CONSTANTS[name]
        if name not in self.labels:
            raise ValueError(f"there is no column {name!r}.{did_you_mean(name, self.labels)}")
        value, key = read_column(self.frame[self.labels[name]], name), str(Name(name))
        if not self._is_new and isinstance(value, Factor) and value.kind in ("factor", "ordered"):
            self.memory[key] = value.levels, value.kind
        elif key in self.memory:
            return as_factor(value).conformed(*self.memory[key])
        return value

    def _call(self, call: Call) -> Value:
        name, values = function_name(call), [self._evaluate(item) for item in call.arguments]
        if name == "cbind":
            return bind_columns(values, bound_names(call))
        if name in TRANSFORMS:
            function, given = TRANSFORMS[name], [partial(self._learn, str(call))]
        elif name in FUNCTIONS:
            function, given = FUNCTIONS[name], []
        else:
            meant = "factor" if name == "C" else name.rpartition(".")[2]  # as in Python's formulas
            hint = did_you_mean(meant, filter(None, FUNCTIONS | TRANSFORMS))
            raise ValueError(f"formulas have no function {name}().{hint}")
        return call_with(function, call, values, *given)

    def _learn(self, key: str, find: Callable[[], Any]) -> Any:
        if key not in self.memory:
            self.memory[key] = find()
        return self.memory[key]


def _is_single(value: Any) -> bool:
    return isinstance(value, str) or not np.iterable(value)


def function_name(node: Node) -> str:
    """Of a call, without any package before it; and "" for anything else."""
    return node.function.rpartition("::")[2] if isinstance(node, Call) else ""


def bound_names(call: Call) -> list[str]:
    """The name that R's `cbind` gives each argument."""
    pairs = zip(call.keywords, call.arguments, strict=True)
    return [key or (item.name if isinstance(item, Name) else "") for key, item in pairs]


def call_with(function: Callable[..., Any], call: Call, values: list[Any], *first: Any) -> Any:
    """As in R, the name of an argument may be cut short."""
    signature, pairs = _signature(function), list(zip(call.keywords, values, strict=True))
    known = list(signature.parameters)[len(first) :]
    named = {}
    for keyword, value in pairs:
        if keyword:
            typed = keyword.lower().replace(".", "_")
            found = [typed] if typed in known else [key for key in known if key.startswith(typed)]
            if len(found) != 1:
                raise TypeError(f"the argument {keyword!r} of {call.function}() is not supported.")
            named[found[0]] = value
    positional = [*first, *(value for keyword, value in pairs if not keyword)]
    try:
        signature.bind(*positional, **named)
    except TypeError as error:
        raise TypeError(f"the call of {call.function}() has an error: {error}.") from None
    return function(*positional, **named)


_signature = cache(inspect.signature)
