"""Operations on bits: each a plain function, and the one instruction that it compiles to."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from tdsweep.core.jit import compiled_as


def lowest_bit(mask: int) -> int:
    """The position of the lowest set bit."""
    return (int(mask) & -int(mask)).bit_length() - 1


@compiled_as(lowest_bit, lambda mask: types.int64, types.Integer)
def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], ir.IntType(1)(1))


def fma(a: float, b: float, c: float) -> float:
    """a·b + c, rounded once, so that every processor gives the same digits."""
    rough = a * b + c
    return float(Fraction(a) * Fraction(b) + Fraction(c)) if math.isfinite(rough) else rough


@compiled_as(fma, lambda a, b, c: types.float64, *[types.float64] * 3)
def _fma(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.fma(*arguments)


def float_from_bits(bits: np.uint64) -> float:
    return bits.view(np.float64)


@compiled_as(float_from_bits, lambda bits: types.float64, types.Integer)
def _float_from_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], ir.DoubleType())


def bits_of_float(value: float) -> np.uint64:
    return np.float64(value).view(np.uint64)


@compiled_as(bits_of_float, lambda value: types.uint64, types.float64)
def _bits_of_float(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], ir.IntType(64))
