"""The decorators that mark compiled code, and the one place where compiler options are chosen.

Compiled code never allocates: every buffer comes from NumPy. That spares reference counting and
much compile time.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload_method, register_jitable

from pyrglm.compiled.cache import cache_for
from pyrglm.compiled.pipeline import BRIEF, InnerCompiler, KernelCompiler
from pyrglm.compiled.records import Reference

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record", bound=type)

# NaN and infinity keep their meaning.
_OPTIONS = {
    "fastmath": {"contract", "reassoc", "nsz"},
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_INNER_OPTIONS = _OPTIONS | {"pipeline_class": InnerCompiler}
_methods: dict[str, dict[type, Callable[..., Any]]] = {}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    dispatcher._cache = cache_for(function)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, register_jitable(**_INNER_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """An `inner` function that always becomes part of its caller's loop."""
    return cast(Function, register_jitable(forceinline=True, **_INNER_OPTIONS)(function))


def brief(function: Function) -> Function:
    """Mark an inner function or a method whose loops are short or rare. It compiles much sooner."""
    BRIEF.add(function.__qualname__)
    return function


def with_methods(record: Record) -> Record:
    """Let compiled code call the methods of a named tuple. The tuple's class picks the method.

    Methods of one name take the same number of arguments in every class.
    """
    for name, member in vars(record).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            if name not in _methods:
                _register_method(name, member)
            _methods[name][record] = member
            if len({each.__code__.co_argcount for each in _methods[name].values()}) > 1:
                raise TypeError(f"Another class's method {name} takes other arguments.")
    return record


def _register_method(name: str, example: Callable[..., Any]) -> None:
    by_class = _methods[name] = {}

    @overload_method(Reference, name, jit_options=_INNER_OPTIONS, strict=False)
    @wraps(example)
    def resolve(record: Any, *args: Any) -> Any:
        return by_class.get(record.record.instance_class)
