"""Copies of an object whose parts hang together as the original's do.

`copy.deepcopy` cuts a view from its array, and leaves a closure or `items.append` as it was.
"""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import lru_cache
from numbers import Number
from types import BuiltinMethodType, CellType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from tdsweep.numerics import reach

T = TypeVar("T")
_CACHED = type(lru_cache(print))
_CONSTANT = Number | np.generic | str | bytes | frozenset | range | Enum | None


def base_of(array: np.ndarray) -> np.ndarray:
    """The array that owns its memory."""
    base, link = array, array.base
    while link is not None:
        base, link = link if isinstance(link, np.ndarray) else base, getattr(link, "base", None)
    return base


def shared_bases(arrays: Iterable[np.ndarray]) -> set[int]:
    """The ids of those under more than one of the arrays, if a run may write to any of them."""
    distinct = {id(one): one for one in arrays}.values()
    uses = Counter(id(base_of(one)) for one in distinct)
    return {id(base_of(one)) for one in distinct if one.flags.writeable} & {
        base for base, count in uses.items() if count > 1
    }


def offset_of(view: np.ndarray) -> int:
    return view.ctypes.data - base_of(view).ctypes.data


def copy_of(value: T, given: Mapping[int, Any] = {}) -> T:
    """`given` has, by id, what is to stand for some of its parts."""
    return with_parts(value, given)[0]


def with_parts(value: T, given: Mapping[int, Any]) -> tuple[T, dict[int, Any]]:
    """The same, and by id what stands for each of its parts."""
    result = _copy(value, memo := dict(given))
    arrays = [one for one in memo.pop(id(memo), ()) if isinstance(one, np.ndarray)]
    bases = shared_bases(arrays) | given.keys()
    if views := [one for one in arrays if base_of(one) is not one and id(base_of(one)) in bases]:
        memo = dict(given)
        for view in views:
            if id(base := base_of(view)) not in memo:
                memo[id(base)] = base.copy("K")
            place = memo[id(base)].ravel("K"), offset_of(view), view.strides
            memo[id(view)] = np.ndarray(view.shape, view.dtype, *place)
        result = _copy(value, memo)
        memo.pop(id(memo), None)
    return result, memo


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


def is_cached(value: Any) -> bool:
    return type(value) is _CACHED


def has_results(value: Any) -> bool:
    """Whether it is a user's cached function that has been called."""
    return is_cached(value) and reach.is_users(value.__wrapped__) and value.cache_info().currsize


def _unchanging(function: Any) -> Any:
    """A cache cannot be copied. An empty one stands for it only if its results cannot change."""

    def checked(*args: Any, **keywords: Any) -> Any:
        if _can_be_written(result := function(*args, **keywords)):
            name = function.__name__
            raise ValueError(
                f"{name}() is cached, and is called both before a run and in it, so runs would"
                f" share its {type(result).__name__}. Write self.{name}_result = {name}(...) in"
                " setup() and use that, or return a tuple"
            )
        return result

    return checked


def _can_be_written(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_can_be_written, value))
    if isinstance(value, np.ndarray):
        return value.flags.writeable
    return not isinstance(value, _CONSTANT)


def _rebound(value: Any, memo: dict[int, Any]) -> Any:
    """A function that works on the copies, or any other value as it is."""
    if type(value) is tuple and any(map(callable, value)):
        return tuple(_rebound(item, memo) for item in value)
    if type(value) is BuiltinMethodType and id(value.__self__) in memo:
        return getattr(memo[id(value.__self__)], value.__name__)
    if has_results(value) or (is_cached(value) and reach.is_closure(value.__wrapped__)):
        function = _rebound(value.__wrapped__, memo)
        cached = lru_cache(**value.cache_parameters())
        return cached(_unchanging(function) if has_results(value) else function)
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
