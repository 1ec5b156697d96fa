"""Make a user's function mean, when it is compiled, what it means in Python.

Numba takes an unset variable for 0, 2 ** −1 for 0 and math.log(0) for −∞, and has no `super()`.
"""

import ast
import inspect
import math
import textwrap
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from tdsweep.numerics.intrinsics import inlined
from tdsweep.numerics.reach import after
from tdsweep.numerics.rows import Row


def rewritten(function: FunctionType) -> CodeType | None:
    """Its code, with the variables that it closes over as globals. None if it has no source."""
    try:
        lines, first = inspect.getsourcelines(function.__code__)
        tree = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, SyntaxError):
        return None
    if not isinstance(node := tree.body[0], ast.FunctionDef) or node.name != function.__name__:
        return None
    ast.increment_lineno(tree, first - 1)
    rewriter = _Rewriter(function, node)
    flags = [ast.parse(f"{_flag(name)} = False").body[0] for name in sorted(rewriter.unsure)]
    node.body = flags + rewriter.block(node.body)
    for one in (part for flag in flags for part in ast.walk(flag)):
        ast.copy_location(one, node)
    module = compile(ast.fix_missing_locations(tree), function.__code__.co_filename, "exec")
    return next(c for c in module.co_consts if isinstance(c, CodeType) and c.co_name == node.name)


def _flag(name: str) -> str:
    return f"_has_{name}"


def _stored(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    own = (
        child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.comprehension)
    )
    return set().union(*map(_stored, own))


def _unsure(body: list[ast.stmt], sure: set[str], local: set[str], found: set[str]) -> set[str]:
    """Adds to `found` each variable that may be read unset. Gives those that are then set."""
    for node in body:
        blocks = [getattr(node, "body", None), getattr(node, "orelse", None)]
        heads = (
            [node] if blocks[0] is None else [getattr(node, "test", getattr(node, "iter", node))]
        )
        names = (one for head in heads for one in ast.walk(head) if isinstance(one, ast.Name))
        found |= {one.id for one in names if isinstance(one.ctx, ast.Load)} & local - sure
        if blocks[0] is None:
            sure = sure | _stored(node)
            continue
        inside = sure | (_stored(node.target) if isinstance(node, ast.For) else set())
        ends = [_unsure(block or [], inside, local, found) for block in blocks]
        sure = ends[0] & ends[1] if isinstance(node, ast.If) else sure
    return sure


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: FunctionType, node: ast.FunctionDef) -> None:
        self.function, self.unsure = function, set[str]()
        arguments = {one.arg for one in ast.walk(node.args) if isinstance(one, ast.arg)}
        _unsure(node.body, arguments, _stored(node), self.unsure)
        inner = (ast.NamedExpr, ast.comprehension, ast.Lambda)
        for one in (one for one in ast.walk(node) if isinstance(one, inner)):
            self.unsure -= _stored(getattr(one, "target", one))

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        def marks(node: ast.AST) -> list[ast.stmt]:
            names = [ast.Name(_flag(name), ast.Store()) for name in _stored(node) & self.unsure]
            return [ast.copy_location(ast.Assign(names, ast.Constant(True)), node)] * bool(names)  # type: ignore[arg-type]

        result: list[ast.stmt] = []
        for node in body:
            if not isinstance(node, ast.If | ast.For | ast.While):
                result += [self.visit(node), *marks(node)]
                continue
            first = marks(node.target) if isinstance(node, ast.For) else []
            head = "iter" if isinstance(node, ast.For) else "test"
            setattr(node, head, self.visit(getattr(node, head)))
            node.body, node.orelse = first + self.block(node.body), self.block(node.orelse)
            result.append(node)
        return result

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.unsure and isinstance(node.ctx, ast.Load):
            return _call("_if_set", node, node, ast.Name(_flag(node.id), ast.Load()))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult):
            return _call("_dot", node, node.left, node.right)
        if not isinstance(node.op, ast.Pow) or isinstance(node.right, ast.Constant):
            return node
        if isinstance(node.right, ast.UnaryOp) and isinstance(node.right.op, ast.USub):
            node.left = ast.BinOp(node.left, ast.Mult(), ast.Constant(1.0))
        return _call("_power", node, node.left, node.right)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "id", "") == "float" and len(node.args) == 1:
            return _call("_float", node, *node.args)
        if getattr(node.func, "attr", "") == "max" and not node.args and not node.keywords:
            return _call("_max", node, node.func.value)  # type: ignore[attr-defined]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Call) and ast.unparse(node.value) == "super()":
            cls = inspect.getclosurevars(self.function).nonlocals["__class__"]
            this = ast.Name(self.function.__code__.co_varnames[0], ast.Load())
            return ast.copy_location(ast.Attribute(this, after(cls, node.attr), node.ctx), node)
        return self.generic_visit(node)


def _call(name: str, place: ast.expr, *arguments: ast.expr) -> ast.Call:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), place)


@inlined
def _if_set(value: Any, is_set: bool) -> Any:
    if not is_set:
        raise UnboundLocalError("a variable is read that was given no value on this path")
    return value


def _power(base: Any, exponent: Any) -> Any:
    return base**exponent


@overload(_power, strict=False, jit_options={"forceinline": True})
def _compiled_power(*kinds: Any) -> Any:
    whole = all(isinstance(kind, types.Integer) for kind in kinds)

    def power(base: Any, exponent: Any) -> Any:
        if exponent < 0 and base == 0:
            raise ZeroDivisionError("0 cannot be raised to a negative power")
        if exponent < 0 and whole:
            raise ValueError("for a negative power, write the base as a float, such as 2.0")
        return base**exponent

    is_scalar = all(isinstance(kind, types.Number) for kind in kinds)
    return power if is_scalar else lambda base, exponent: base**exponent


def _float(value: Any) -> float:
    return float(value)


@overload(_float, strict=False, jit_options={"forceinline": True})
def _compiled_float(*kinds: Any) -> Any:
    """Numba's own takes no bool."""
    is_bool = isinstance(kinds[0], types.Boolean)
    return (lambda value: 1.0 * value) if is_bool else lambda value: float(value)


def _dot(a: Any, b: Any) -> Any:
    return np.dot(a, b)


@overload(_dot, strict=False, jit_options={"forceinline": True})
def _compiled_dot(*kinds: Any) -> Any:
    """For two rows a call to BLAS would take longer than the sum."""

    def dot(a: Any, b: Any) -> Any:
        if len(a) != len(b):
            raise ValueError("the two rows differ in length")
        total = a[0] * b[0]
        for k in range(1, len(a)):
            total += a[k] * b[k]
        return total

    rows = all(isinstance(kind, Row) or getattr(kind, "ndim", 0) == 1 for kind in kinds)
    are_marks = all(getattr(kind, "dtype", None) == types.boolean for kind in kinds)  # a logical or
    return dot if rows and not are_marks else lambda a, b: np.dot(a, b)


def _max(values: Any) -> Any:
    return np.max(values)


@overload(_max, strict=False, jit_options={"forceinline": True})
def _compiled_max(*kinds: Any) -> Any:
    """The commonest call of all. Numba's own branches, and is slow to compile."""

    def highest(values: Any) -> Any:
        if len(values) == 0:
            raise ValueError("an empty array has no maximum")
        best, has_nan = values[0], False
        for k in range(len(values)):
            best, has_nan = values[k] if values[k] > best else best, has_nan | np.isnan(values[k])
        return np.nan if has_nan else best

    is_row = getattr(kinds[0], "ndim", 0) == 1 and kinds[0].dtype == types.float64
    return highest if is_row else lambda values: values.max()


def _clip(values: Any, low: Any, high: Any) -> Any:
    return np.clip(values, low, high)


@overload(_clip, strict=False, jit_options={"forceinline": True})
def _compiled_clip(*kinds: Any) -> Any:
    """Numba's own takes only arrays."""
    if all(isinstance(kind, types.Number) for kind in kinds):
        return lambda values, low, high: min(max(values, low), high)
    return lambda values, low, high: np.clip(values, low, high)


@cache
def _within_domain(function: Callable[[float], float]) -> Any:
    def checked(x: float) -> float:
        y = function(x)
        if not math.isfinite(y) and math.isfinite(x):
            raise ValueError("math domain or range error")
        return y

    return inlined(checked)


_PARTIAL = (math.sqrt, math.exp, math.log, math.log2, math.log10, math.log1p, math.asin, math.acos)
ADDED = {"_if_set": _if_set, "_power": _power, "_float": _float, "_dot": _dot, "_max": _max}
STAND_INS: dict[Any, Any] = {function: _within_domain(function) for function in _PARTIAL}
STAND_INS |= {np.dot: _dot, np.clip: _clip}
