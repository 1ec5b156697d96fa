"""Numba's compiler, with our own lowering and libraries."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import compiler, lowering, typed_passes, types
from numba.core.compiler_machinery import register_pass
from numba.core.errors import TypingError
from numba.core.ir import Assign, Return, SetAttr

from tdsweep.numerics import locating
from tdsweep.numerics.libraries import Inlined, Kernel

AMBIGUOUS = "the result depends on the kind of bool"
_DIFFERING = operator.add, operator.iadd, operator.invert


def _check_flags(value: Any, typeof: Callable[[str], Any]) -> None:
    """Numba has one type for Python's bool and NumPy's, on which + and ~ differ."""
    differs = (
        getattr(value, "op", "") in ("binop", "inplace_binop", "unary") and value.fn in _DIFFERING
    )
    if differs and all(isinstance(typeof(one.name), types.Boolean) for one in value.list_vars()):
        raise TypingError(AMBIGUOUS, loc=value.loc)


def _pipeline(name: str, library: type, on_error: Callable[..., Any] | None = None) -> type:
    """`on_error` writes the code that gives an error's status."""

    class Lower(lowering.Lower):
        def lower_inst(self, inst: Any) -> None:
            blocks, current = self.builder.function.blocks, self.builder.block
            before = len(blocks)
            if isinstance(inst, SetAttr):  # or Numba would first cut a float to the old type
                kinds = self.typeof(inst.target.name), self.typeof(inst.value.name)
                if hasattr(kinds[0], "methods"):
                    del self.fndesc.calltypes[inst]
                    self.fndesc.calltypes[inst] = types.none(*kinds)
            if on_error is locating.note_line and isinstance(inst, Assign):
                _check_flags(inst.value, self.typeof)
            super().lower_inst(inst)
            for block in () if isinstance(inst, Return) else (current, *blocks[before:]):
                if on_error and isinstance(leave := block.terminator, ir.Ret):
                    (builder := ir.IRBuilder(block)).position_before(leave)
                    leave.operands = (on_error(builder, leave.operands[0], inst.loc),)

    @register_pass(mutates_CFG=True, analysis_only=False)
    class Lowering(typed_passes.NativeLowering):
        _name, lowering_class = name, Lower

        def run_pass(self, state: Any) -> bool:
            state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
            return super().run_pass(state)

    class Pipeline(compiler.CompilerBase):
        def define_pipelines(self) -> list:
            manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
            usual = typed_passes.NativeLowering
            manager.passes = [
                (Lowering if one is usual else one, why) for one, why in manager.passes
            ]
            manager.finalize()
            return [manager]

    return Pipeline


KERNEL = _pipeline("kernel", Kernel, locating.report)
USERS = _pipeline("users", Inlined, locating.note_line)
SHIPPED = _pipeline("shipped", Inlined)
