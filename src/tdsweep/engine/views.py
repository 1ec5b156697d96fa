"""Arrays that are views of one another stay so in each copy of their object."""

import copy
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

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
    """`copy.deepcopy`. `given` has, by id, what is to stand for some of its arrays."""
    plain = copy.deepcopy(value, seen := dict(given))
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
    return plain if len(memo) == len(given) else copy.deepcopy(value, memo)
