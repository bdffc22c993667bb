"""Optimise and emit each inner function once, as part of the kernel that calls it.

Numba optimises and emits machine code for a function together with all that it calls, and again
for each caller in turn. For the solver's deep call tree that is most of the compile time. Python
never calls an inner function, so its own machine code is not needed.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NoEngine:
    def set_env(self, name: str, environment: Any) -> None:
        """The environment only serves Python objects, which inner functions do not touch."""


class _LinkOnlyLibrary(JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        return _NoEngine() if self._finalized else self._codegen

    def _optimize_final_module(self) -> None:
        """The kernel that links this library optimises it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class LinkOnlyCompiler(Compiler):
    """Compiles a function to LLVM code for its callers to link, and no further."""

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)
