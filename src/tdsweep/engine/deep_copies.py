"""Copies of an object whose parts hang together as the original's do.

`copy.deepcopy` cuts a view from its array, and leaves a closure or `items.append` as it was.
"""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from types import BuiltinMethodType, CellType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from tdsweep.numerics import reach

T = TypeVar("T")


def base_of(array: np.ndarray) -> np.ndarray:
    """The array that owns its memory, where a run may write to that."""
    is_view = type(array) is np.ndarray and isinstance(array.base, np.ndarray)
    return array.base if is_view and array.flags.writeable else array  # type: ignore[return-value]


def shared_bases(arrays: Iterable[np.ndarray]) -> set[int]:
    """The ids of those under more than one of the arrays."""
    uses = Counter(id(base_of(one)) for one in {id(one): one for one in arrays}.values())
    return {base for base, count in uses.items() if count > 1}


def offset_of(view: np.ndarray) -> int:
    return view.ctypes.data - base_of(view).ctypes.data


def copy_of(value: T, given: Mapping[int, Any] = {}) -> T:
    """`given` has, by id, what is to stand for some of its arrays."""
    plain = _copy(value, seen := dict(given))
    arrays = [one for one in seen.get(id(seen), ()) if isinstance(one, np.ndarray)]
    bases, memo = shared_bases(arrays) | given.keys(), dict(given)
    for view in arrays:
        if (base := base_of(view)) is not view and id(base) in bases:
            if id(base) not in memo:
                memo[id(base)] = base.copy("K")
            memory = memo[id(base)].ravel("K")
            memo[id(view)] = np.ndarray(
                view.shape, view.dtype, memory, offset_of(view), view.strides
            )
    return plain if len(memo) == len(given) else _copy(value, memo)


def _copy(value: T, memo: dict[int, Any]) -> T:
    result = copy.deepcopy(value, memo)
    for original in memo.get(id(memo), ()):  # which grows with what closures hold
        if isinstance(one := memo[id(original)], defaultdict):
            one.default_factory = _rebound(one.default_factory, memo)
        for space in one, getattr(one, "__dict__", None):
            if isinstance(space, dict | list):
                for key, item in [
                    *(enumerate(space) if isinstance(space, list) else space.items())
                ]:
                    if (rebound := _rebound(item, memo)) is not item:
                        space[key] = rebound
    return result


def _rebound(value: Any, memo: dict[int, Any]) -> Any:
    """A function that works on the copies, or any other value as it is."""
    if type(value) is tuple and any(map(callable, value)):
        return tuple(_rebound(item, memo) for item in value)
    if type(value) is BuiltinMethodType and id(value.__self__) in memo:
        return getattr(memo[id(value.__self__)], value.__name__)
    if not reach.is_closure(value):
        return value

    def own(held: Any) -> Any:
        return held if isinstance(held, ModuleType) else _rebound(copy.deepcopy(held, memo), memo)

    if id(value) not in memo:
        new = [cell for cell in value.__closure__ or () if id(cell) not in memo]
        memo |= {id(cell): CellType() for cell in new}
        cells = tuple(memo[id(cell)] for cell in value.__closure__ or ())
        function = FunctionType(value.__code__, value.__globals__, None, None, cells)
        memo[id(value)] = memo[id(function)] = function
        function.__defaults__ = value.__defaults__ and tuple(map(own, value.__defaults__))
        function.__kwdefaults__ = copy.deepcopy(value.__kwdefaults__, memo)
        for cell in new:
            memo[id(cell)].cell_contents = own(cell.cell_contents)
    return memo[id(value)]
