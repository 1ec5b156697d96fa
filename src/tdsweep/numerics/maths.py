"""Arithmetic that gives the same digits everywhere.

Elementary functions are polynomials: calls to the C library do not vectorise, and their last
digit differs between systems.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

# An unsigned index spares compiled code the test for a negative one.
U: Callable[[Any], Any] = np.uint64

_LN2_HIGH = 0.6931471803691238  # its last 21 bits are zero, so small multiples are exact
_LN2_LOW = 1.9082149292705877e-10
_WHOLE = 1.5 * 2.0**52  # adding it rounds to a whole number, which lands in the lowest bits

_EXP = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_ATANH = tuple(2 / k for k in range(19, 0, -2))


class StaticInt(int):
    """A whole number that is compiled in, so that loops over it unroll."""


def fma(a: float, b: float, c: float) -> float:
    """a·b + c, rounded once."""
    rough = a * b + c
    return float(Fraction(a) * Fraction(b) + Fraction(c)) if math.isfinite(rough) else rough


def floor(x: float) -> float:
    return x // 1.0


def float_from_bits(bits: np.uint64) -> float:
    return float(bits.view(np.float64))


def bits_of_float(value: float) -> np.uint64:
    return np.float64(value).view(np.uint64)


def row(values: np.ndarray, length: StaticInt) -> np.ndarray:
    """The same values. Compiled, they and all arithmetic on them stay in registers."""
    if len(values) != length:
        raise ValueError("a row needs one value for each action")
    return np.asarray(values, float)


def handed(values: np.ndarray, as_array: StaticInt) -> np.ndarray:
    """A row for a user's code: as it is or, where that needs more than a row can do, an array."""
    return values.copy() if as_array else values


def elementwise(function: Callable[[float], float], values: np.ndarray) -> np.ndarray:
    return np.array([function(value) for value in values])


def sine_series(terms: int) -> tuple[float, ...]:
    """Coefficients of sin(x) / x as a polynomial in x², highest first."""
    return tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(terms)))


def cosine_series(terms: int) -> tuple[float, ...]:
    """Coefficients of cos(x) as a polynomial in x², highest first."""
    return tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(terms)))


def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule on the odd and the even powers side by side. The count must be even."""
    odd, even, square = coefficients[0], coefficients[1], x * x
    for k in range(2, len(coefficients), 2):
        odd, even = fma(odd, square, coefficients[k]), fma(even, square, coefficients[k + 1])
    return fma(odd, x, even)


def clip(x: float, low: float, high: float) -> float:
    """`x` within the limits; NaN gives the lower one."""
    x = x if x > low else low
    return x if x < high else high


def exp(x: float) -> float:
    """eˣ for x ≤ 700, as 2ᵏ·eʳ with a small r. Below −300 it is 0, which avoids denormals."""
    shifted = fma(clip(x, -300.0, 700.0), 1 / math.log(2), _WHOLE)
    k = shifted - _WHOLE
    two_to_k = float_from_bits((bits_of_float(shifted) + U(1023)) << U(52))
    value = two_to_k * polynomial(_EXP, fma(k, -_LN2_LOW, fma(k, -_LN2_HIGH, x)))
    return 0.0 if x < -300.0 else value


def log(x: float) -> float:
    """ln x for a normal x > 0, as k·ln 2 + ln m with m between √½ and √2."""
    exponent = (bits_of_float(x) + bits_of_float(1.0) - bits_of_float(0.5**0.5)) >> U(52)
    m = float_from_bits(bits_of_float(x) + bits_of_float(1.0) - (exponent << U(52)))
    k = float_from_bits(bits_of_float(_WHOLE) + exponent) - (_WHOLE + 1023)
    z = (m - 1) / (m + 1)
    return fma(z, polynomial(_ATANH, z * z), k * math.log(2))


def sum_in_order(values: np.ndarray) -> np.ndarray:
    """Row sums. The order of `np.sum`, and so its last digit, may depend on the array's shape."""
    return values.cumsum(axis=1)[:, -1]


def best_actions(q: np.ndarray) -> np.ndarray:
    """Marks [state, action]. Values that differ only by rounding are tied."""
    return np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-9, atol=1e-12)


def likely(index: int, guess: int) -> int:
    """`index`. Compiled, the processor runs ahead on the guess, which is known sooner."""
    return index


def foreseen(index: int, count: StaticInt) -> int:
    """`index`, which is below `count`. Compiled, the processor guesses it and runs ahead."""
    return index
