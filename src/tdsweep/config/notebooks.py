"""Write a class or function of the running program, with all that it uses, as a file.

It is then like any other of the user's files: copied into the sweep, and run from there.
"""

import ast
import inspect
import linecache
import pickle
import symtable
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any

from tdsweep.common.errors import UserError
from tdsweep.common.sources import digest
from tdsweep.config.reading import is_users_file
from tdsweep.store.outputs import OUTPUTS


def as_path(defined: Any) -> str:
    """FILE.py:NAME"""
    writer = _Writer()
    writer.add(defined.__name__, defined)
    text = "from __future__ import annotations\n" + "\n".join(writer.parts) + "\n"
    file = OUTPUTS / "classes" / digest(text.encode()) / f"{defined.__name__}.py"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return f"{file.as_posix()}:{defined.__name__}"


def _functions(defined: Any) -> list[Any]:
    inner = vars(defined).values() if inspect.isclass(defined) else [defined]
    plain = (getattr(one, "__func__", None) or getattr(one, "fget", None) or one for one in inner)
    plain = (inspect.unwrap(getattr(one, "py_func", one)) for one in plain if callable(one))
    return [one for one in plain if inspect.isfunction(one) and _is_here(one.__code__.co_filename)]


def _is_here(file: str) -> bool:
    return is_users_file(file) or file.startswith(("<ipython", "<python-input", "<pyshell"))


def _is_defined_here(value: Any) -> bool:
    if not (inspect.isclass(value) or inspect.isfunction(getattr(value, "py_func", value))):
        return False
    file = getattr(sys.modules.get(value.__module__), "__file__", None)
    return value.__module__ == "__main__" or (bool(file) and is_users_file(str(file)))


def _source(defined: Any) -> ast.stmt:
    """`inspect` cannot find a class in a notebook, but its methods know their cell."""
    functions, module = _functions(defined), sys.modules.get(defined.__module__)
    files = [function.__code__.co_filename for function in functions]
    files = files or [getattr(module, "__file__", ""), *filter(_is_here, reversed(linecache.cache))]
    for file in files:
        with suppress(SyntaxError):  # a cell may have magics
            tree = ast.parse("".join(linecache.getlines(file)))
            nodes = (n for n in ast.walk(tree) if isinstance(n, ast.ClassDef | ast.FunctionDef))
            named = [node for node in nodes if node.name == defined.__name__]
            line = functions[0].__code__.co_firstlineno if functions else 10**9
            starts = {
                min(one.lineno for one in (node, *node.decorator_list)): node for node in named
            }
            if before := [start for start in starts if start <= line]:
                return starts[max(before)]
    raise UserError(
        f"{defined.__name__}: its source cannot be found. Define it with class or def, in a file or"
        " a notebook."
    )


class _Writer:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.known: dict[str, Any] = {}

    def add(self, name: str, value: Any) -> None:
        if name in self.known:
            if self.known[name] is not value and repr(self.known[name]) != repr(value):
                raise UserError(f"two things that it uses are called {name}. Rename one.")
            return
        self.known[name] = value
        if isinstance(value, ModuleType):
            self.parts.append(f"import {value.__name__} as {name}")
        elif _is_defined_here(value):
            self._define(name, value)
        else:
            self.parts.append(f"{name} = {self._expression(name, value)}")

    def _define(self, name: str, defined: Any) -> None:
        if name != defined.__name__:
            self.add(defined.__name__, defined)
            self.parts.append(f"{name} = {defined.__name__}")
            return
        node, space = _source(defined), dict(vars(sys.modules.get(defined.__module__, sys)))
        for function in _functions(defined):
            space |= {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
        text = ast.unparse(node)
        if isinstance(node, ast.ClassDef):  # a base may have been defined anew since
            bases = zip(node.bases, defined.__bases__, strict=False)
            space |= {
                written.id: base
                for written, base in bases
                if isinstance(written, ast.Name) and written.id == base.__name__
            }
        for used in _global_names(text):
            if used in space and used != name and not used.startswith("__"):
                self.add(used, space[used])
        self.parts.append(f"\n\n{text}\n\n")
        for key, value in vars(defined).items() if inspect.isclass(defined) else ():
            if type(value) in (int, float, bool, str) and key[0] != "_":  # it may have been changed
                self.parts.append(f"{name}.{key} = {self._expression(key, value)}")

    def _expression(self, name: str, value: Any) -> str:
        with suppress(ValueError, SyntaxError):
            if (
                repr(ast.literal_eval(text := repr(value))) == text
                and type(value).__module__ == "builtins"
            ):
                return text
        home, own = getattr(value, "__module__", None), getattr(value, "__name__", None)
        if isinstance(own, str) and getattr(sys.modules.get(str(home)), own, None) is value:
            return f"__import__('importlib').import_module({home!r}).{own}"
        try:
            content = pickle.dumps(value, 5)
        except Exception:  # its own __reduce__ may raise anything
            content = b"__main__"
        if b"__main__" in content:
            raise UserError(
                f"{name} cannot be saved with the class that uses it. Make it in setup()."
            )
        return f"__import__('pickle').loads({content!r})"


def _global_names(text: str) -> list[str]:
    """Those that a definition reads from outside itself."""

    def within(table: symtable.SymbolTable) -> list[str]:
        own = [
            one.get_name() for one in table.get_symbols() if one.is_global() and one.is_referenced()
        ]
        return own + [name for child in table.get_children() for name in within(child)]

    return within(symtable.symtable(text, "", "exec"))
