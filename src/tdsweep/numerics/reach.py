"""All that a function's compiled form depends on: its code, and whatever that code names."""

import dis
import hashlib
import inspect
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def is_own(value: Any) -> bool:
    """Whether this is a function or module of tdsweep or of its user, and not of a library."""
    if isinstance(value, FunctionType):
        name, file = value.__module__, value.__code__.co_filename
    elif isinstance(value, ModuleType):
        name, file = value.__name__, getattr(value, "__file__", None) or "<frozen"
    else:
        return False
    return str(name).startswith("tdsweep") or not file.startswith((*_LIBRARIES, "<frozen"))


def is_users(defined: Any) -> bool:
    return not str(defined.__module__).startswith("tdsweep.")


def is_closure(value: Any) -> bool:
    """Whether it is a user's function that holds variables of the one that made it."""
    is_inner = isinstance(value, FunctionType) and "<locals>" in value.__qualname__
    return is_inner and is_own(value) and is_users(value)


def after(cls: type, name: str) -> str:
    """What the method is called that `super().name` finds within this class."""
    return f"{name}_after_{cls.__module__.rpartition('.')[2]}_{cls.__name__}"


def attributes_of(value: Any, names: list[str]) -> dict[str, Any] | None:
    """Of our own module or class, those by these names and, of a user's class, all methods."""
    if isinstance(value, ModuleType) and is_own(value):
        return {name: vars(value)[name] for name in names if name in vars(value)}
    if not inspect.isclass(value) or issubclass(value, tuple | BaseException):
        return None
    methods = own_methods(value)
    wanted = [*names, *(name for name, function in methods.items() if is_users(function))]
    return (
        {name: getattr(value, name) for name in wanted if hasattr(value, name)} if methods else None
    )


def own_methods(cls: type) -> dict[str, FunctionType]:
    members = {name: one for owner in cls.__mro__[::-1] for name, one in vars(owner).items()}
    return {name: members[name] for name in sorted(members) if is_own(members[name])}


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """This code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def names_in(function: FunctionType) -> list[str]:
    """The globals and attributes that it uses."""
    return [name for code in codes_in(function.__code__) for name in code.co_names]


def named_by(function: FunctionType) -> dict[str, Any]:
    """The values of its globals and of the variables that it closes over."""
    known, cells = function.__globals__, (c.cell_contents for c in function.__closure__ or ())
    values = {name: known[name] for name in names_in(function) if name in known}
    return values | dict(zip(function.__code__.co_freevars, cells, strict=True))


def reached(functions: Iterable[FunctionType]) -> dict[FunctionType, list]:
    """These functions and all of ours that they call, each with the other values that it reads."""
    found: dict[FunctionType, list] = {}

    def visit(value: Any, names: list[str], seen: tuple = ()) -> Any:
        value = getattr(value, "py_func", value)  # under a user's own @njit
        if any(value is one for one in seen):
            return _constant(value)
        if (inner := attributes_of(value, names)) is not None:
            return [(name, visit(one, names, (*seen, value))) for name, one in inner.items()]
        if not is_own(value):
            return _constant(value)
        if value not in found:
            found[value], own = [], names_in(value)
            found[value] += [(name, visit(one, own)) for name, one in named_by(value).items()]
        return list(found).index(value)

    for function in functions:
        visit(function, [])
    return found


def fingerprint(*functions: FunctionType, placed: bool = True) -> str:
    content = [
        (
            [_described(code) for code in codes_in(function.__code__)],
            _constant((function.__module__, function.__defaults__, function.__kwdefaults__)),
            placed and is_users(function) and _place(function.__code__),  # which its errors name
            values,
        )
        for function, values in reached(functions).items()
    ]
    return digest(content)


def tag(file: str) -> int:
    """A file's name in 15 bits, which are never 0."""
    return int(digest(Path(file).name), 16) % (2**15 - 1) + 1


def digest(content: Any) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]


def _place(code: CodeType) -> tuple:
    return Path(code.co_filename).name, [line for _, _, line in code.co_lines()]


def _described(code: CodeType) -> tuple:
    constants = [_constant(c) for c in code.co_consts if not isinstance(c, CodeType)]
    return code.co_code, constants, code.co_names, code.co_varnames, code.co_argcount


def _constant(value: Any) -> Any:
    """A value in a form whose text is the same in every process."""
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, tuple | list):
        return [_constant(item) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if inspect.isclass(value) or callable(value) or isinstance(value, ModuleType):
        names = (getattr(value, name, None) for name in ("__module__", "__name__", "_fields"))
        return (*names, _constant(getattr(value, "_field_defaults", None)))
    return repr(value)


@cache
def reads(function: Any, position: int) -> bool:
    """Whether the function uses its argument at this position."""
    name = function.__code__.co_varnames[position]
    used = (
        one.argval
        for one in dis.get_instructions(function)
        if one.opname.startswith(("LOAD_FAST", "STORE_FAST_LOAD", "MAKE_CELL"))
    )
    return any(name == one or (isinstance(one, tuple) and name in one) for one in used)


def _steps(function: FunctionType) -> list[dis.Instruction]:
    return [one for code in codes_in(function.__code__) for one in dis.get_instructions(code)]


@cache
def assigned_by(function: FunctionType) -> frozenset[str]:
    """The attributes that it sets, on any object."""
    return frozenset(one.argval for one in _steps(function) if one.opname == "STORE_ATTR")


@cache
def rebound_by(function: FunctionType) -> dict[str, int]:
    """The same with their lines, less those that it only changes in place, as with +=."""
    steps = _steps(function)
    return {
        one.argval: (one.positions and one.positions.lineno) or 0
        for operation, one in zip(steps, steps[2:], strict=False)
        if one.opname == "STORE_ATTR"
        and not (operation.opname == "BINARY_OP" and operation.argrepr.endswith("="))
    }


def has_effects(function: FunctionType) -> bool:
    changes = ("STORE_SUBSCR", "STORE_SLICE", "STORE_ATTR")
    in_place = {"print", "fill", "sort"} & {*names_in(function)}
    return bool(in_place) or any(one.opname in changes for one in _steps(function))


def line_naming(function: FunctionType, name: str) -> int | None:
    named = (one.positions for one in _steps(function) if one.argval == name and one.positions)
    return next((position.lineno for position in named), None)


def line_formatting(function: FunctionType) -> int | None:
    """Of an f-string on a line that prints."""
    steps = _steps(function)
    printing = {one.positions.lineno for one in steps if one.argval == "print" and one.positions}
    lines = (one.positions.lineno for one in steps if one.opname[:7] == "FORMAT_" and one.positions)
    return next((line for line in lines if line in printing), None)


def inverts(function: FunctionType, *names: str) -> str | None:
    """One of these attributes or variables that it puts a ~ before."""
    pairs = pairwise(_steps(function))
    return next(
        (a.argval for a, b in pairs if b.opname == "UNARY_INVERT" and a.argval in names), None
    )


def loads(function: FunctionType, name: str) -> bool:
    outer = ("LOAD_GLOBAL", "LOAD_DEREF")
    return any(one.argval == name and one.opname in outer for one in _steps(function))


def follows(function: FunctionType, *names: str) -> bool:
    """Whether it has these names joined by dots."""
    words = tuple(step.argval for step in _steps(function))
    return any(words[at : at + len(names)] == names for at in range(len(words)))


def reads_last_of(function: FunctionType, count: int) -> bool:
    """Whether it unpacks so many values, and uses the last."""
    steps = _steps(function)
    for at in (
        at for at, one in enumerate(steps) if (one.opname, one.arg) == ("UNPACK_SEQUENCE", count)
    ):
        stored = (one.argval for one in steps[at + 1 :] if one.opname.startswith("STORE"))
        names = [n for one in stored for n in (one if isinstance(one, tuple) else [one])][:count]
        variables = function.__code__.co_varnames
        if names[-1] not in variables or reads(function, variables.index(names[-1])):
            return True
    return False
