"""Compile plain functions with Numba.

With NUMBA_DISABLE_JIT=1 the same functions run as they stand.
"""

import math
from collections.abc import Callable
from functools import cache
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from tdsweep.numerics import meaning, pipelines, reach
from tdsweep.numerics.caching import Cache
from tdsweep.numerics.intrinsics import COMPILED_FORMS

IS_OFF = bool(numba.config.DISABLE_JIT)
# Our own machinery checks no index and allocates nothing. Agents and tasks may do both.
_TRUSTED = (
    "tdsweep.numerics",
    "tdsweep.engine",
    "tdsweep.tasks.solvers",
    "tdsweep.tasks.average_reward",
)
_HELPERS: dict[str, Any] = {}


class Uncompilable(Exception):
    """Its text is Numba's."""


def _options(function: FunctionType) -> dict[str, Any]:
    """Only a user's code may divide by zero, or needs its lines named."""
    module = str(function.__module__)
    checks = not module.startswith(_TRUSTED) or module.endswith(".proxies")  # which are components
    options: dict[str, Any] = {"error_model": "numpy", "boundscheck": checks, "_nrt": checks}
    options |= {"no_cfunc_wrapper": True, "pipeline_class": pipelines.SHIPPED}
    if reach.is_users(function):
        options |= {"error_model": "python", "pipeline_class": pipelines.USERS}
    return options


def _copy(function: FunctionType) -> FunctionType:
    """`_link` then makes it call the compiled forms of what it calls."""
    needs_care = reach.is_users(function) or "super" in reach.names_in(function)
    code = (needs_care and meaning.rewritten(function)) or function.__code__
    # Numba looks the module up by name, and a user's is not always there.
    space = {"__name__": __name__ if reach.is_users(function) else function.__module__}
    cells = tuple(CellType() for _ in code.co_freevars)
    return FunctionType(code, space | meaning.ADDED, None, function.__defaults__, cells)


def _link(copy: FunctionType, function: FunctionType) -> None:
    names, stand_ins = reach.names_in(function), meaning.STAND_INS
    values = reach.named_by(function)
    for name, value in values.items():
        if name != "__class__":
            values[name] = _compiled(value, names, stand_ins if reach.is_users(function) else {})
    for name, cell in zip(copy.__code__.co_freevars, copy.__closure__ or (), strict=True):
        cell.cell_contents = values[name]
    copy.__globals__.update(values)


def _compiled(value: Any, names: list[str], stand_ins: dict, seen: tuple = ()) -> Any:
    value = getattr(value, "py_func", value)
    if any(value is one for one in seen):
        return value
    if type(value) is list:  # which a function that compiles only reads
        return tuple(_compiled(item, names, stand_ins, (*seen, value)) for item in value)
    inner = reach.attributes_of(value, names)
    if stand_ins and (value is math or value is np):
        inner = {name: getattr(value, name) for name in names if name in dir(value)}
    if inner is not None:
        module = ModuleType(value.__name__)
        for name in inner.keys() & names:
            setattr(module, name, _compiled(inner[name], names, stand_ins, (*seen, value)))
        return module
    if reach.is_own(value):
        return COMPILED_FORMS.get(value) or helper(value)
    return next((other for one, other in stand_ins.items() if one is value), value)


def helper(function: FunctionType) -> Any:
    """The function as a Numba dispatcher, which its callers inline."""
    if (key := reach.fingerprint(function)) not in _HELPERS:
        inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, **_options(function))
        (copy := _copy(function)).__qualname__ = f"{function.__name__}_{key}"
        _HELPERS[key] = inlined(copy)
        if not reach.is_users(function) and not copy.__closure__:
            _HELPERS[key]._cache = Cache(copy, is_kernel=False)
        _link(copy, function)
    return _HELPERS[key]


@cache
def kernel(function: FunctionType) -> Any:
    """The function as a Numba dispatcher, not yet compiled."""
    dispatcher = dispatcher_for(function)
    dispatcher._cache = Cache(dispatcher.py_func, is_kernel=True)
    return dispatcher


@global_compiler_lock
def dispatcher_for(function: FunctionType) -> Any:
    _link(copy := _copy(function), function)
    copy.__qualname__ = f"{function.__name__}_{reach.fingerprint(function)}"
    options = _options(function) | {"pipeline_class": pipelines.KERNEL}
    return numba.njit(nogil=True, **options)(copy)


def type_of(value: Any) -> Any:
    return getattr(value, "compiled_type", None) or numba.typeof(value)


def compiled(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """The function, ready to be called with arguments like these."""
    if IS_OFF:
        return function
    dispatcher, types = kernel(function), tuple(map(type_of, arguments))
    if ready := dispatcher.overloads.get(types):  # without waiting for another thread's compiling
        return ready.entry_point
    try:
        return dispatcher.compile(types)
    except OSError:
        raise
    except Exception as error:  # Numba has several unrelated kinds
        raise Uncompilable(str(error)) from error


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """For arguments that are plain arrays and numbers."""
    return (function if IS_OFF else kernel(function))(*arguments)
