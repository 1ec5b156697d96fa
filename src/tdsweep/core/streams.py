"""Random numbers: SplitMix64 (Steele, Lea and Flood 2014), a stream per run and purpose."""

import math
from enum import IntEnum

import numpy as np

from tdsweep.core.bits import float_from_bits
from tdsweep.core.jit import U, piece
from tdsweep.core.maths import log

STRIDE = U(0x9E3779B97F4A7C15)
_ONE = U(0x3FF0000000000000)  # the bits of 1.0
_FRACTION = U(0xFFFFFFFF << 20)  # the 32 highest bits of a float's fraction


class Purpose(IntEnum):
    ACTIONS = 0
    WORLD = 1
    LEARNER = 2
    GREEDY_ACTIONS = 3
    GREEDY_WORLD = 4


@piece
def mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> U(30))) * U(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U(27))) * U(0x94D049BB133111EB)
    return z ^ (z >> U(31))


def start_streams(
    seed: np.ndarray, index: np.ndarray, fresh: np.ndarray, purpose: Purpose
) -> np.ndarray:
    """Where each run's stream begins. `fresh` streams are ones that no seed reaches."""
    state = np.zeros(len(index), np.uint64)
    for word in (2 * purpose + fresh, seed, index):
        state = mix(state + STRIDE * (word.astype(np.uint64) + U(1)))  # type: ignore[assignment]
    return state


@piece
def draw(streams: np.ndarray, i: int) -> tuple[float, float]:
    """Advance stream `i`, for two independent 32-bit fractions in [0, 1)."""
    streams[i] += STRIDE
    bits = mix(streams[i])
    low, high = (bits << U(20)) & _FRACTION, (bits >> U(12)) & _FRACTION
    return float_from_bits(low | _ONE) - 1.0, float_from_bits(high | _ONE) - 1.0


@piece
def normal(streams: np.ndarray, i: int) -> float:
    """A standard normal number, by Marsaglia's polar method."""
    while True:
        u, v = draw(streams, i)
        x, y = 2 * u - 1, 2 * v - 1
        radius = x * x + y * y
        if 0 < radius < 1:
            return x * math.sqrt(-2 * log(radius) / radius)
