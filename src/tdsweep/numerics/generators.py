"""The generators of Python and NumPy, which code that runs as Python may use."""

import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from types import BuiltinMethodType, MappingProxyType, MethodType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import bit_generator

from tdsweep.common.fields import per_class
from tdsweep.numerics.reach import is_closure, is_own, is_users

DEEPEST, MOST_ITEMS = 4, 1000
_KINDS = np.random.Generator | np.random.RandomState | random.Random
_METHODS = MethodType | BuiltinMethodType
_SEED = random.Random.seed
_shared: list[Any] = []  # beside the global ones, those that all runs share


def _among(spaces: Iterable[Mapping[Any, Any]]) -> list[Any]:
    found = (one for space in spaces for one in _within(space, DEEPEST))
    return list({id(one): one for one in found if type(one) is not random.SystemRandom}.values())


def _within(value: Any, depth: int) -> Iterator[Any]:
    """Looks into collections, methods, and the user's closures and objects."""
    if isinstance(value, _KINDS):
        yield value
    elif depth and isinstance(value, dict | MappingProxyType | list | tuple):
        items = value if isinstance(value, list | tuple) else value.values()
        yield from (
            one for item in [*islice(items, MOST_ITEMS)] for one in _within(item, depth - 1)
        )
    elif isinstance(value, _METHODS) and _is_apart(value.__self__):
        yield value.__self__
    elif depth and is_closure(value):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        yield from _within([*cells, *(value.__defaults__ or ())], depth)
    elif depth and _is_users(type(value)):
        yield from _within(getattr(value, "__dict__", {}), depth)


def _is_apart(owner: Any) -> bool:
    """Whether it is a generator other than the global ones."""
    methods: Any = random.random, np.random.random
    return isinstance(owner, _KINDS) and all(owner is not one.__self__ for one in methods)


@per_class
def _is_users(cls: Any) -> bool:
    return cls is SimpleNamespace or (is_users(cls) and any(map(is_own, vars(cls).values())))


def _state_of(one: Any) -> Any:
    if isinstance(one, np.random.Generator):
        return one.bit_generator.state
    return one.getstate() if hasattr(one, "getstate") else one.get_state()


def _set(one: Any, state: Any) -> None:
    if isinstance(one, np.random.Generator):
        one.bit_generator.state = state
    else:
        (one.setstate if hasattr(one, "setstate") else one.set_state)(state)


def shared() -> list[Any]:
    return _shared[:]


def state() -> list[tuple[Any, Any]]:
    return [(one, _state_of(one)) for one in (random, np.random, *_shared)]


def restore(saved: list[tuple[Any, Any]]) -> None:
    for one, then in saved:
        _set(one, then)


def seed(number: int) -> None:
    random.seed(number)
    np.random.seed([number >> 32, number % 2**32, 1])  # noqa: NPY002  # unlike Python's
    _reseed(_shared)


def seed_those_of(*owners: object) -> None:
    """The generators among these objects' attributes take their seeds from Python's."""
    _reseed(_among(map(vars, owners)))


def _reseed(generators: list[Any]) -> None:
    for one in generators:
        if isinstance(one, np.random.Generator):
            _set(one, type(one.bit_generator)(random.getrandbits(64)).state)
        else:
            one.seed(random.getrandbits(32))


def _seed_from_global(self: random.Random, a: Any = None, version: int = 2) -> None:
    _SEED(self, random.getrandbits(64) if a is None else a, version)


@contextmanager
def seeded(number: int, spaces: Iterable[Mapping[Any, Any]] = ()) -> Iterator[None]:
    """Meanwhile a generator that is given no seed takes one from Python's, and those in these
    namespaces are treated like the global ones."""
    outer, hidden = _shared[:], vars(random)["_inst"]
    _shared[:] = _among([dict(enumerate(outer)), *spaces])
    saved, usual = state(), (vars(bit_generator)["randbits"], random.Random.seed, random.seed)
    seed(number)
    _take_seeds_from(random.getrandbits, _seed_from_global, _seed_from_global.__get__(hidden))
    try:
        yield
    finally:
        restore(saved)
        _take_seeds_from(*usual)
        _shared[:] = outer


def _take_seeds_from(bits: Any, method: Any, function: Any) -> None:
    vars(bit_generator)["randbits"], vars(random)["seed"] = bits, function
    random.Random.seed = method  # type: ignore[method-assign]
