"""Only a kernel is optimised in full and becomes machine code.

Numba would do both for each function that the kernel inlines, at every level of the calls.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.errors import TypingError

_ENVIRONMENT = "_ZN08NumbaEnv"  # begins the name of a global through which code reaches Python


class Kernel(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class Inlined(Kernel):
    def _optimize_final_module(self) -> None:
        passes = binding.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(self._final_module, self._codegen._pass_builder())

    def _finalize_final_module(self) -> None:
        """Its code is kept for linking. Only its environments are loaded, for Numba to fill."""
        self._finalize_dynamic_globals()
        self._finalized = True
        whole = self._get_module_for_linking()
        if any(one.name.startswith(RuntimeLinker.PREFIX) for one in whole.global_variables):
            raise TypingError("this recursion would need the address of a function")
        kept = (str(one) for one in whole.global_variables if one.name.startswith(_ENVIRONMENT))
        self._final_module = module = binding.parse_assembly("\n".join(kept))
        module.triple, module.data_layout = whole.triple, whole.data_layout
        super()._finalize_final_module()
