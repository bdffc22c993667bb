"""Compile each inner function once, and emit it as part of the kernel that calls it.

Left to itself, numba optimises and emits machine code for a function together with all that it
calls, does so again for each caller in turn, and starts afresh for each set of options that its
callers have. For the solver's deep call tree that would double the time of the first fit.
"""

import gc
from typing import Any

from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.targetconfig import ConfigStack
from numba.core.untyped_passes import IRProcessing

from pyrglm.compiled.records import by_reference

BRIEF: set[str] = set()  # the qualified names of functions that are not worth vectorising
_CALLERS_FLAGS = Flags()
_CALLERS_FLAGS.nrt = False
_CALLERS_FLAGS.error_model = "numpy"


class _NoEngine:
    def set_env(self, name: str, environment: Any) -> None:
        """The environment only serves Python objects, which inner functions do not touch."""


class _InnerLibrary(JITCodeLibrary):
    """LLVM code for callers to link, with no machine code of its own."""

    stores_records = False

    @property
    def codegen(self) -> Any:
        return _NoEngine() if self._finalized else self._codegen

    def add_ir_module(self, ir_module: Any) -> None:
        for function in ir_module.functions:
            is_ours = "pyrglm" in function.name and not function.is_declaration
            if is_ours and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")  # one huge function is slow to optimise
                if self.name in BRIEF:
                    function.attributes.add("optsize")
        super().add_ir_module(ir_module)

    def _optimize_final_module(self) -> None:
        """The kernel that links this library optimises it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(JITCodeLibrary):
    stores_records = True

    def _optimize_final_module(self) -> None:
        # Private functions can drop what they never read.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr" and "pyrglm" in function.name:
                function.linkage = "internal"
        super()._optimize_final_module()


@register_pass(mutates_CFG=False, analysis_only=False)
class _ReferToRecords(FunctionPass):
    """Send each argument through `by_reference`."""

    _name = "refer_to_records"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        block, body = state.func_ir.blocks[min(state.func_ir.blocks)], []
        for statement in block.body:
            if isinstance(getattr(statement, "value", None), ir.Arg):
                at = statement.loc
                given, function = (block.scope.make_temp(at) for _ in range(2))
                body.append(ir.Assign(statement.value, given, at))
                body.append(ir.Assign(ir.Global("by_reference", by_reference, at), function, at))
                statement = ir.Assign(ir.Expr.call(function, [given], (), at), statement.target, at)
            body.append(statement)
        block.body = body
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


class _Compiler(Compiler):
    library_class: Any

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        run = pipeline.run

        def run_like_any_caller(state: Any) -> None:
            name, collects = state.func_id.func_qualname, gc.isenabled()
            state.library = self.library_class(state.targetctx.codegen(), name)
            state.library.enable_object_caching()
            gc.disable()  # it would walk the compiler's live objects again and again
            try:
                with ConfigStack().enter(_CALLERS_FLAGS):
                    run(state)
            finally:
                if collects:
                    gc.enable()

        pipeline.run = run_like_any_caller
        return [pipeline]


class KernelCompiler(_Compiler):
    library_class = _KernelLibrary

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.add_pass_after(_ReferToRecords, IRProcessing)
        pipeline.finalize()
        return [pipeline]


class InnerCompiler(_Compiler):
    library_class = _InnerLibrary
