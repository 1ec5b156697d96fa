"""Keep compiled functions on disk, safely.

Numba's cache watches only the file that defines a function, and functions of one name share
unlocked files. Either would run the wrong code, so each name is made to stand for all the code.
"""

from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import binding
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys

from tdsweep.numerics import reach

# What writes machine code, read at import: a file may be edited between then and compilation.
_COMPILER = reach.digest(
    [
        *(binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()),
        *(numba.__version__, numba.config.CPU_NAME, numba.config.CPU_FEATURES),
        *(
            file.read_bytes()
            for pattern in ("numerics/*.py", "engine/*.py", "engine/[!_]*/*.py")
            for file in sorted(Path(__file__).parents[1].glob(pattern))
        ),
    ]
)


class _Files(FunctionCache):
    def load_overload(self, signature: tuple, context: Any) -> Any:
        """Numba would first import all that it can compile, which only compiling needs."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class Cache(NullCache):
    """For a function whose name holds its fingerprint. Each signature has files of its own."""

    def __init__(self, function: FunctionType, is_kernel: bool) -> None:
        self.function, self.is_kernel = function, is_kernel

    def _files(self, signature: tuple) -> Any:
        # An edit changes every type that holds a user's class, so only its kernel is worth keeping.
        if self.is_kernel or not any(getattr(kind, "is_users", False) for kind in signature):
            named = FunctionType(
                self.function.__code__,
                self.function.__globals__,
                None,
                None,
                self.function.__closure__,
            )
            key = reach.digest((_COMPILER, self.function.__qualname__, list(map(str, signature))))
            named.__qualname__ = f"{self.function.__name__.strip('<>')}_{key}"
            with suppress(RuntimeError):  # there is nowhere to write
                return _Files(named)
        return NullCache()

    def load_overload(self, signature: tuple, context: Any) -> Any:
        return self._files(signature).load_overload(signature, context)

    def save_overload(self, signature: tuple, result: Any) -> None:
        self._files(signature).save_overload(signature, result)
