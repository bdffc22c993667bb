"""Formulas for every model: `takes_formula` for its functions, `FormulaResult` for its results.

Both turn a frame into the usual arguments before the model's own code runs, so that code knows
nothing of formulas.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar, cast

from pyrglm.formulas import model_data
from pyrglm.formulas.conventions import Convention
from pyrglm.formulas.evaluation import Scope
from pyrglm.formulas.terms import Formula, Terms
from pyrglm.inputs.frames import is_dict, is_labelled
from pyrglm.inputs.options import reject_unknown
from pyrglm.results.frozen import FittedModel, FrozenDict

Function = TypeVar("Function", bound=Callable[..., Any])
_Reader = Callable[[Terms, Scope], Any]

_NOT_PREDICTORS = ("weights", "foldid", "fold")
_BY_NAME = (*_NOT_PREDICTORS, "stratify")  # arguments that may name a column
_METHODS = ("coef", "mfdr", "predict", "survfit", "verify")
_OF_ROWS = {"y": model_data.response, "offset": model_data.offset}
_OF_NEW_ROWS = {"newy": model_data.response, "newstrata": model_data.new_strata}


def takes_formula(*conventions: Convention) -> Callable[[Function], Function]:
    """Let a function of x and y be called as `function("y ~ a + b", data)`.

    The conventions, in turn, adapt the terms and the arguments to the model.
    """

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        first, second, *_ = signature.parameters

        @wraps(function)
        def fit(*args: Any, **keywords: Any) -> Any:
            formula = args[0] if args else keywords.get("formula", keywords.get(first))
            if not isinstance(formula, str):
                if "data" in keywords or "formula" in keywords:
                    raise TypeError(
                        "data needs a formula as text, such as 'y ~ a + b', before it. "
                        f"Without one, pass {first} and {second} separately."
                    )
                if "X" in keywords:  # Python would only say that x is missing
                    reject_unknown(["X"], ["x"], function.__name__)
                return function(*args, **keywords)
            arguments = _by_keyword(signature, args, keywords)
            arguments.pop("formula" if first not in arguments else first)
            frames = [arguments.pop(name, None) for name in ("data", second)]
            if len(frames := [frame for frame in frames if frame is not None]) != 1:
                raise TypeError(
                    f"A formula takes all its variables from one frame: "
                    f"{function.__name__}({formula!r}, data=frame)."
                )
            terms = _read_formula(formula, Scope(frames[0], "data"), arguments, conventions)
            return _with_terms(function(**arguments), terms)

        return cast(Function, fit)

    return decorate


def _read_formula(
    text: str, scope: Scope, arguments: dict[str, Any], conventions: tuple[Convention, ...]
) -> Terms:
    """Puts the data in `arguments`."""
    reserved = [name for key in _NOT_PREDICTORS if isinstance(name := arguments.get(key), str)]
    _take_named_columns(scope, arguments)
    terms = Formula(text, scope.labels, reserved).learn(scope)
    if terms.response is None or not terms.products:
        raise ValueError(f"A model needs a response and a predictor, as in 'y ~ a', not {text!r}.")
    if terms.offsets and arguments.get("offset") is not None:
        raise TypeError(f"offset cannot be given, since the formula has {terms.offsets[0]}.")
    if isinstance(column := arguments.get("offset"), str):
        raise TypeError(f"To use a column as the offset, add offset({column}) to the formula.")
    for convention in conventions:
        terms = convention(terms, arguments)
    arguments["y"] = model_data.response(terms, scope)
    if terms.offsets:
        arguments["offset"] = model_data.offset(terms, scope)
    terms = replace(terms, memory=FrozenDict(scope.memory))  # with what those two have learnt
    arguments["x"] = model_data.predictors(terms, scope)
    if (frame := arguments.get("validation")) is not None:
        if not _is_frame(frame):
            raise TypeError("With a formula, validation must be a frame of its variables.")
        held_out = Scope(frame, "validation", terms.memory)
        parts = (read(terms, held_out) for read in (model_data.predictors, *_OF_ROWS.values()))
        arguments["validation"] = tuple(part for part in parts if part is not None)
    return terms


def _is_frame(value: Any) -> bool:
    return is_labelled(value) or is_dict(value)


def _with_terms(result: Any, terms: Terms) -> Any:
    """Complete a fresh result. The fits inside it share the one object, so a frame is read once."""
    if isinstance(result, FormulaResult):
        object.__setattr__(result, "terms", terms)
        for value in vars(result).values():
            _with_terms(value, terms)
    return result


def reads_frames(method: Function) -> Function:
    """Let a method, or a function whose first argument is a fit, take raw frames.

    It goes by the names of the arguments. `newx` and `new_x` are new rows, as `x` is beside a new
    offset. Otherwise `x`, or `data`, is the data of the fit. A frame also gives any response,
    offset and strata that the method takes, unless the caller does.
    """
    signature = inspect.signature(method)
    names = list(signature.parameters)
    kinds = {parameter.kind for parameter in signature.parameters.values()}
    is_open = inspect.Parameter.VAR_KEYWORD in kinds
    if inspect.Parameter.VAR_POSITIONAL in kinds:
        return method  # it only hands its arguments on
    new_offset = "new_offset" if "new_offset" in names else "newoffset"
    candidates = ["newx", "new_x", *(["x"] if new_offset in names else [])]
    new_x = next((name for name in candidates if name in names), None)

    of_new_rows: dict[str, _Reader] = {new_offset: model_data.offset}
    of_new_rows |= {name: read for name, read in _OF_NEW_ROWS.items() if name in names}
    of_fitted_rows = {name: read for name, read in _OF_ROWS.items() if is_open or name in names}

    @wraps(method)
    def call(*args: Any, **keywords: Any) -> Any:
        terms = getattr(args[0] if args else keywords.get(names[0]), "terms", None)
        if not isinstance(terms, Terms):
            return method(*args, **keywords)
        arguments = _by_keyword(signature, args, keywords)
        if "data" in arguments and arguments.get("x") is None and new_x != "x":
            arguments["x"] = arguments.pop("data")
        if new_x is not None:
            _read_frame(terms, arguments, new_x, of_new_rows)
        if new_x != "x":
            _read_frame(terms, arguments, "x", of_fitted_rows)
        return method(arguments.pop(names[0]), **arguments)

    return cast(Function, call)


def _read_frame(
    terms: Terms, arguments: dict[str, Any], name: str, others: Mapping[str, _Reader]
) -> None:
    frame = arguments.get(name)
    if frame is None or isinstance(frame, str) or getattr(frame, "terms", None) is terms:
        return  # no rows, or columns that these terms have made already
    if not _is_frame(frame):
        raise TypeError(
            f"The model was fitted to a formula, so {name} must be a data frame of its variables, "
            f"not this {type(frame).__name__}."
        )
    scope = Scope(frame, name, terms.memory)
    arguments[name] = model_data.predictors(terms, scope)
    _take_named_columns(scope, arguments)
    for argument, read in others.items():
        if arguments.get(argument) is None and (found := read(terms, scope)) is not None:
            arguments[argument] = found


def _take_named_columns(scope: Scope, arguments: dict[str, Any]) -> None:
    for key in _BY_NAME:
        if isinstance(arguments.get(key), str):
            arguments[key] = model_data.named_column(scope, key, arguments[key])


def _by_keyword(
    signature: inspect.Signature, args: tuple[Any, ...], keywords: dict[str, Any]
) -> dict[str, Any]:
    positional = signature.bind_partial(*args).arguments
    if repeated := positional.keys() & keywords.keys():
        raise TypeError(f"{min(repeated)} is given twice: by position and by name.")
    return {**positional, **keywords}


@dataclass(frozen=True, eq=False, repr=False)
class FormulaResult(FittedModel):
    """A base for the results of functions that take formulas. Its methods read raw frames.

    `terms` is None unless the model was fitted to a formula.
    """

    terms: Terms | None = field(default=None, kw_only=True)
    compare_with_r = reads_frames(FittedModel.compare_with_r)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.terms is not None:
            _with_terms(self, self.terms)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in _METHODS:
            if name in vars(cls):
                setattr(cls, name, reads_frames(vars(cls)[name]))

    @property
    def formula_heading(self) -> list[str]:
        """The line that a printed fit has for its formula, if it has one."""
        return [] if self.terms is None else [f"Formula: {self.terms.formula}"]
