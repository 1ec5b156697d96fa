"""A copy of an object for each run: as words for compiled code, or as they are for Python."""

import ctypes
import mmap
import weakref
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from numba.core.runtime import _nrt_python

from tdsweep.engine.deep_copies import base_of, copy_of, offset_of, shared_bases
from tdsweep.engine.instances import Words, words_type
from tdsweep.engine.layout import Common, Flat, Layout, spans
from tdsweep.numerics.compiling import Uncompilable

SPARSE_BYTES = 2**18  # of a zeroed array this large, a run may well touch only a little
STRIDED = "is a view with gaps"
Memory = dict[int, np.ndarray]  # by the id of an array, its copies [run, ...]


class Copies:
    """`counts` says how many runs each prototype gets. All must have one layout.

    `placed` holds the memory [run, ...] for some of their arrays, by path, such as "agent.q".
    """

    def __init__(
        self,
        prototypes: Sequence[tuple[object, Flat]],
        counts: Sequence[int],
        placed: Mapping[str, np.ndarray],
        as_python: bool,
    ) -> None:
        first = prototypes[0][1]
        self.layout: Layout = first.layout
        self._counted, self._owned = first.counted, list[Any]()
        words = np.repeat([flat.words for _, flat in prototypes], counts, axis=0)
        objects, begin = [], 0
        for (prototype, flat), count in zip(prototypes, counts, strict=True):
            own, begin = slice(begin, begin + count), begin + count
            given = {id(flat.arrays[p][1]): placed[p][own] for p in placed if p in flat.arrays}
            if as_python:
                objects += self._objects(prototype, flat, count, given)
            else:
                self._lay_arrays(words[own], flat, given)
        self.items: Any = objects
        if not as_python:
            self.items = words.view(_Typed)
            self.items.compiled_type = words_type(self.layout, len(first.words))
            weakref.finalize(self, _release, words, first.counted)

    def _objects(self, prototype: object, flat: Flat, count: int, given: Memory) -> list:
        bases = shared_bases(array for _, array in flat.arrays.values())
        memory = {
            id(array): self._memory(array, count, given.get(id(array)))
            for _, array in flat.arrays.values()
            if id(array) in given or not (_is_each_runs(array) or id(base_of(array)) in bases)
        }
        return [
            copy_of(prototype, {key: rows[run % len(rows)] for key, rows in memory.items()})
            for run in range(count)
        ]

    def _lay_arrays(self, words: np.ndarray, flat: Flat, given: Memory) -> None:
        """Give each run's words the addresses of its arrays."""
        memory, runs = Memory(), np.arange(len(words))
        bases = shared_bases(array for _, array in flat.arrays.values())
        for path, (at, array) in flat.arrays.items():
            base, offset = array, 0
            if id(base_of(array)) in bases:
                base, offset = base_of(array), offset_of(array)
                if not (array.flags.c_contiguous and base.flags.c_contiguous):
                    raise Uncompilable(f"'{path.rpartition('.')[2]}' {STRIDED}")
            if id(base) not in memory:
                memory[id(base)] = self._memory(base, len(runs), given.get(id(base)))
            rows = memory[id(base)]
            words[:, at] = rows.ctypes.data + offset + rows.strides[0] * _is_each_runs(base) * runs

    def _memory(self, array: np.ndarray, count: int, given: np.ndarray | None) -> np.ndarray:
        if not _is_each_runs(array) or not array.size:
            rows = np.ascontiguousarray(array)[None]
        else:
            rows = _zeros((count, *array.shape), array.dtype) if given is None else given
            if np.ascontiguousarray(array).view(np.uint8).any():
                rows[:] = array
        self._owned.append(rows)
        return rows

    def rows(self, own: slice) -> Any:
        """Some of the items."""
        rows = self.items[own]
        if isinstance(rows, _Typed):
            rows.compiled_type = self.items.compiled_type
        return rows

    def take_over(self, own: slice, name: str, other: "Copies", path: str) -> None:
        """Give these copies, as their attribute `name`, what the other's have at `path`."""
        self._owned.append(other)
        if isinstance(self.items, list):
            for one, source in zip(self.items[own], other.items, strict=False):
                setattr(one, name, attrgetter(path)(source))
            return
        ours, theirs = (np.asarray(one) for one in (self.items[own], other.items))
        for key, span in spans(self.layout).items():
            if key.startswith(f"{name}.") and (
                there := spans(other.layout).get(path + key[len(name) :])
            ):
                ours[:, span] = theirs[: len(ours), there]
        ours[:, self._counted] = 0  # the other stays their owner

    def column(self, path: str) -> np.ndarray:
        """Each copy's value of an attribute that is a float, or a tuple of them."""
        if isinstance(self.items, list):
            return np.array([attrgetter(path)(one) for one in self.items], float)
        values = self.items.view(np.float64, np.ndarray)[:, spans(self.layout)[path]]
        return values[:, 0] if values.shape[1] == 1 else values


def _is_each_runs(array: np.ndarray) -> bool:
    return array.flags.writeable and not isinstance(array, Common)


def _release(words: np.ndarray, counted: list[int]) -> None:
    """Free the arrays that methods have made."""
    release = ctypes.CFUNCTYPE(None, ctypes.c_uint64)(_nrt_python.c_helpers["MemInfo_release"])
    for owner in filter(None, words[:, counted].ravel().tolist()):
        release(owner)


class _Typed(np.ndarray):
    compiled_type: Words


def _zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """NumPy's come in huge pages, each of which is cleared whole when it is first touched."""
    size = int(np.prod(shape)) * dtype.itemsize
    if size < SPARSE_BYTES * shape[0]:
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)


def shared(array: np.ndarray) -> np.ndarray:
    """An array that no run changes, and so needs no copy."""
    array = np.ascontiguousarray(array).view()
    array.flags.writeable = False
    return array
