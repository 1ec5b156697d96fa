"""Compile plain functions into kernels, and cache those safely on disk.

With NUMBA_DISABLE_JIT=1 nothing here has any effect, and the same functions run as they stand.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import binding
from numba.extending import lower_builtin, overload, type_callable

F = TypeVar("F", bound=Callable[..., Any])
# A NumPy record. Its fields are attributes, which no type checker can know.
Record = Any
# An unsigned index spares Numba's test for a negative one.
U: Callable[[Any], Any] = np.uint64
U32: Callable[[Any], Any] = np.uint32
I: Callable[[Any], Any] = np.int64  # noqa: E741

# Kernels allocate nothing, so they can do without reference counts, which block vectorising.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INLINED = {"forceinline": True, "no_cpython_wrapper": True, **OPTIONS}

# Sources are read at import: a file may be edited between then and compilation.
_CORE = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
_SOURCES: dict[str, bytes] = {}


def piece(function: F, source: bytes | None = None, **options: Any) -> F:
    """Let kernels call a plain function, which is then inlined."""
    if function.__module__ not in _SOURCES:
        _SOURCES[function.__module__] = source or Path(inspect.getfile(function)).read_bytes()
    overload(function, INLINED | options, strict=False)(lambda *args, **kwargs: function)
    return function


def compiled_as(function: Callable, returns: Callable, *arguments: Any) -> Callable:
    """Decorate the generator of the LLVM that stands for a plain function in kernels."""
    type_callable(function)(lambda context: returns)
    return lower_builtin(function, *arguments)


def kernel(function: F, *ingredients: Any) -> F:
    """Compile `function`, made from these pieces and constants, for a single signature.

    Numba's cache watches only the file that defines a function, and functions of one name share
    unlocked files. Either would run the wrong code, so the name is made to stand for the code.
    """
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    compiler = numba.__version__, numba.config.CPU_NAME, numba.config.CPU_FEATURES
    identity = repr((_CORE, _describe(ingredients), processor, compiler))
    digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
    function.__qualname__ = f"{function.__name__}_{digest}"
    return numba.njit(cache=True, nogil=True, **OPTIONS)(function)


def is_compiled(function: Any) -> bool:
    return bool(numba.config.DISABLE_JIT or function.signatures)


def bind(compiled: Any, *arguments: Any) -> Callable[[int], None]:
    """`compiled` with all arguments but a last whole number; compiles now, and never dispatches."""
    if not numba.config.DISABLE_JIT:
        (signature,) = compiled.signatures[:1] or [tuple(map(numba.typeof, (*arguments, 0)))]
        compiled = compiled.compile(signature)
    return partial(compiled, *arguments)


def _describe(ingredient: Any) -> Any:
    if isinstance(ingredient, tuple):
        return [_describe(part) for part in ingredient]
    if inspect.isfunction(ingredient):
        return ingredient.__qualname__, ingredient.__module__, _SOURCES[ingredient.__module__]
    return ingredient
