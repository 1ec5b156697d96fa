"""An object as a row of 8-byte words, so that compiled code can use it.

A number is a word, and an array is its address and shape. An object that it holds is laid out
within it. A flag or text that no method assigns takes no room: it is compiled in.
"""

import struct
from functools import cache, lru_cache
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from tdsweep.common.fields import per_class
from tdsweep.numerics import reach
from tdsweep.numerics.maths import StaticInt

# The methods that run as plain Python, before any run starts.
PREPARING = (
    *(
        "setup",
        "join",
        "given",
        "saved",
        "imported_file",
        "state_axes",
        "saved_arrays",
        "length_direction",
    ),
    *("model", "model_of_outcomes", "outcomes", "starts", "availability", "is_sampled"),
)
MOST_UNROLLED = 64  # a table's last length is compiled in up to here
CLEARED = "truncated"  # the loop only ever sets it to false, which leaves it compiled in
# By class, a value like the one that a method gives an attribute which `setup` leaves unset, or
# starts as a narrower kind of number.
LATER: dict[type, dict[str, Any]] = {}


class Common(np.ndarray):
    """An array that all runs share, although they write to it."""


class Fixed(NamedTuple):
    value: Any
    kind: type  # since True == 1


class Numbers(NamedTuple):
    code: str  # as in the module struct
    length: int | None = None  # of a tuple


class Array(NamedTuple):
    dtype: np.dtype
    ndim: int
    last: int | None  # its last length, if that is compiled in
    writable: bool  # if not, all runs share it
    rebound: bool  # if so, a further word holds the count of references to its present memory


class Layout(NamedTuple):
    cls: type
    members: tuple[tuple[str, int, Any], ...]  # name, first word, and one of these four kinds


_COMPILED_IN: dict[type, type] = {StaticInt: int, bool: bool, np.bool_: bool}
_numbers, _fixed = cache(Numbers), lru_cache(None, typed=True)(lambda one: Fixed(one, type(one)))


@cache
def spans(layout: Layout) -> dict[str, slice]:
    """By path, the words of each number and array."""
    found = dict[str, slice]()
    for name, at, kind in layout.members:
        if isinstance(kind, Layout):
            inner = spans(kind).items()
            found |= {f"{name}.{path}": slice(at + s.start, at + s.stop) for path, s in inner}
        elif isinstance(kind, Numbers):
            found[name] = slice(at, at + (kind.length or 1))
        elif isinstance(kind, Array):
            found[name] = slice(at, at + 1 + kind.ndim + kind.rebound)
    return found


class Flat:
    """An object's layout and words, and its arrays by path, each with the word of its address."""

    def __init__(self, prototype: object) -> None:
        self.arrays: dict[str, tuple[int, np.ndarray]] = {}
        self.counted: list[int] = []  # the words that hold counts of references
        self._seen: set[int] = set()
        self._codes: list[str] = []
        self._values: list[Any] = []
        self.layout = self._add_object(prototype, "", frozenset())
        self.words = np.frombuffer(
            struct.pack("=" + "".join(self._codes), *self._values), np.uint64
        )

    def _add_object(self, owner: object, path: str, assigned: frozenset[str]) -> Layout:
        defaults, used, assigned, rebound = _survey(type(owner), assigned)
        self._seen.add(id(owner))
        codes, first, members = self._codes, len(self._codes), []
        values = defaults | vars(owner)
        for name, later in LATER.get(type(owner), {}).items():
            values[name] = _widened(values.get(name, later), later)
        for name, value in values.items():
            at, cls = len(codes), type(value)
            if cls in _COMPILED_IN and name not in assigned:
                kind: Any = _fixed(_COMPILED_IN[cls](value))
            elif code := _code_of(cls):
                kind = self._add_numbers(code, None, value)
            elif value is None or isinstance(value, str) or (cls is tuple and not value):
                kind = Fixed(value, cls) if name in used else None
            else:
                kind = self._add(value, path + name, assigned, name in rebound)
            if kind:
                members.append((name, at - first, kind))
        return Layout(type(owner), tuple(members))

    def _add_numbers(self, code: str, length: int | None, *values: Any) -> Numbers:
        self._codes += "q" if code == "?" else code * len(values)
        self._values += map(int, values) if code == "?" else values
        return _numbers(code, length)

    def _add(self, value: Any, path: str, assigned: frozenset[str], rebound: bool) -> Any:
        """None for what compiled code cannot hold, which matters only if a method uses it."""
        if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "biufV":
            self.arrays[path] = len(self._codes), value
            self._codes += "q" * (1 + value.ndim + rebound)
            self._values += 0, *value.shape, *[0] * rebound
            self.counted += [len(self._codes) - 1] * rebound
            unrolled = value.ndim > 1 and value.shape[-1] <= MOST_UNROLLED and not rebound
            last = value.shape[-1] if unrolled else None
            return Array(value.dtype, value.ndim, last, value.flags.writeable, rebound)
        # A list is held as a tuple, so a method that changes one does not compile.
        if type(value) in (tuple, list) and 0 < len(value) <= MOST_UNROLLED:
            if not (codes := {_code_of(type(x)) for x in value}) <= {"d", "q"}:
                return None
            return self._add_numbers(min(codes), len(value), *value)
        is_object = hasattr(value, "__dict__") and methods_of(type(value))
        if is_object and id(value) not in self._seen and not isinstance(value, tuple):
            return self._add_object(value, f"{path}.", assigned)
        return None


def _widened(value: Any, later: Any) -> Any:
    if type(value) is tuple and type(later) is tuple and len(value) == len(later):
        return tuple(map(_widened, value, later))
    codes = ["?", "q", "d"]
    now, then = _code_of(type(value)), _code_of(type(later))
    is_narrower = now in codes and then in codes and codes.index(now) < codes.index(then)
    return type(later)(value) if is_narrower else value


def learn_from(component: object, before: dict[str, Any]) -> None:
    """Note what has become of the attributes that a component had `before` it ran as Python."""
    later = LATER.setdefault(type(component), {})
    for name, value in vars(component).items():
        if name not in before and isinstance(value, np.ndarray):
            later[name] = np.zeros((0,) * value.ndim, value.dtype)
        elif (_code_of(type(value)) or type(value) is tuple) and (
            name not in before or _widened(before[name], value) is not before[name]
        ):
            later[name] = _widened(later.get(name, value), value)


@per_class
def _code_of(kind: type) -> str:
    codes: dict[str, Any] = {
        "?": (bool, np.bool_),
        "Q": np.uint64,
        "q": (int, np.integer),
        "d": (float, np.floating),
    }
    return next((code for code, kinds in codes.items() if issubclass(kind, kinds)), "")


@per_class
def methods_of(cls: type) -> dict[str, FunctionType]:
    """Those that compiled code may call."""
    functions = reach.own_methods(cls).items()
    methods = {name: f for name, f in functions if name not in PREPARING and name[:2] != "__"}
    for owner in cls.__mro__:  # what `super()` finds, by names of its own
        for name, function in vars(owner).items():
            if name in methods and reach.is_own(function) and "super" in reach.names_in(function):
                found: Any = {
                    n: getattr(super(owner, cls), n, None) for n in reach.names_in(function)
                }
                methods |= {reach.after(owner, n): f for n, f in found.items() if reach.is_own(f)}
    return methods


@per_class
def _survey(
    cls: type, assigned: frozenset[str]
) -> tuple[dict[str, Any], set[str], frozenset[str], set[str]]:
    """A class's own values; the names that its methods use, that they or its owners' set, and that
    they give another array."""
    functions = reach.reached(methods_of(cls).values())
    values = {name: getattr(cls, name) for name in dir(cls) if not name.startswith("__")}
    return (
        {name: value for name, value in values.items() if not callable(value)},
        {name for function in functions for name in reach.names_in(function)},
        (assigned - {CLEARED}).union(*map(reach.assigned_by, functions)),
        {name for function in functions for name in reach.rebound_by(function)},
    )
