"""What a user's code keeps outside its objects starts anew in each run, as in a new process."""

import inspect
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from tdsweep.engine.deep_copies import copy_of, has_results, is_cached, with_parts
from tdsweep.numerics import generators, reach

T = TypeVar("T")
_MUTABLE = list | tuple | dict | set | deque | np.ndarray | SimpleNamespace


class ModuleState:
    """The variables of modules and classes, and the defaults, attributes and caches of functions.

    Their first values are those at the first `reset`, when every `setup` has run.
    """

    def __init__(self, modules: Iterable[ModuleType] = ()) -> None:
        self.modules = list(modules)
        self.slots: list[tuple[Any, str, Any]] | None = None  # owner, name and first value
        self.caches: list[Any] = []  # those that only runs fill
        self.stand_ins: dict[int, Any] = {}  # by id, this run's copies

    def reset(self) -> None:
        if self.slots is None:
            self.slots = [slot for module in self.modules for slot in _slots(module, module, set())]
            names = {module.__name__ for module in self.modules}
            self.mutable = [value for *_, value in self.slots if _can_change(value, names)]
            self.caches = [v for *_, v in self.slots if is_cached(v) and not has_results(v)]
        self._empty_caches()
        kept = {id(one): one for one in generators.shared()}  # which are seeded for each run
        copies, parts = with_parts(self.mutable, kept)
        self.stand_ins = {key: one for key, one in parts.items() if key not in kept}
        self._put(dict(zip(map(id, self.mutable), copies, strict=True)))

    def restore(self) -> None:
        self._empty_caches()
        self._put({})

    def copy(self, component: T, given: Mapping[int, Any] = {}) -> T:
        """For this run. What it shares with a module, it shares with that module's copy."""
        return copy_of(component, {**self.stand_ins, **given})

    def _empty_caches(self) -> None:
        for cache in self.caches:
            cache.cache_clear()

    def _put(self, copies: dict[int, Any]) -> None:
        for owner, name, value in self.slots or ():
            if inspect.getattr_static(owner, name, None) is not (
                new := copies.get(id(value), value)
            ):
                setattr(owner, name, new)


def _slots(owner: Any, module: ModuleType, seen: set[int]) -> Iterator[tuple[Any, str, Any]]:
    seen.add(id(owner))
    for name, value in list(vars(owner).items()):
        if name[:2] != "__" and not name.startswith("_abc_"):
            yield owner, name, value
        inner = getattr(value, "__func__", value) if isinstance(value, staticmethod) else value
        is_here = isinstance(inner, type | FunctionType) and inner.__module__ == module.__name__
        if is_here and id(inner) not in seen and not isinstance(inner, type(Enum)):
            yield from _slots(inner, module, seen)
    if isinstance(owner, FunctionType):
        yield owner, "__defaults__", owner.__defaults__
        yield owner, "__kwdefaults__", owner.__kwdefaults__


def _can_change(value: Any, modules: set[str]) -> bool:
    is_object = type(value).__module__ in modules
    if isinstance(value, _MUTABLE) or reach.is_closure(value) or is_object or has_results(value):
        with suppress(TypeError):  # it holds a file or a lock
            copy_of(value)
            return True
    return False
