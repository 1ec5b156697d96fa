"""The small functions, on values worked by hand, both compiled and as plain Python."""

import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tdsweep.core import maths, policies, schedules, streams
from tdsweep.core.agent import Step, td_error
from tdsweep.core.algorithms import expected_sarsa, qlearning, sarsa
from tdsweep.core.schedules import Schedule

GRID = (np.arange(1200) + 0.5) / 1200
GREEDY = policies.POLICIES["epsilon_greedy"]


def shares(choose, q, epsilon, temperature=1.0):
    """How often each action is chosen, over an even grid of both uniform numbers."""
    actions = [choose(q, epsilon, temperature, u, v) for u in GRID[60::120] for v in GRID]
    return np.bincount(actions, minlength=len(q)) / len(actions)


@pytest.mark.parametrize(
    ("q", "epsilon", "expected"),
    [
        ((0.0, 0.0, 0.0, 0.0), 0.0, [0.25] * 4),
        ((1.0, 1.0, 0.0), 0.0, [0.5, 0.5, 0]),
        ((-1.0, -2.0, -3.0), 0.0, [1, 0, 0]),
        ((0.0, 5.0, 0.0, 0.0), 0.2, [0.05, 0.85, 0.05, 0.05]),
    ],
)
def test_epsilon_greedy(q, epsilon, expected):
    assert shares(GREEDY.choose, q, epsilon) == pytest.approx(expected)
    assert GREEDY.probabilities(q, epsilon, 1.0) == pytest.approx(expected)


def test_softmax_follows_the_odds_and_survives_large_values():
    softmax, q = policies.POLICIES["softmax"], (1e6, 1e6 + 2 * math.log(3), -1e6)
    assert softmax.probabilities(q, 0.0, 2.0) == pytest.approx([0.25, 0.75, 0])
    assert shares(softmax.choose, q, 0.0, 2.0) == pytest.approx([0.25, 0.75, 0])


def test_exploring_skips_actions_that_a_state_lacks():
    policy, q = policies.among_available(GREEDY), (1.0, 0.0, policies.UNAVAILABLE)
    assert shares(policy.choose, q, 0.2) == pytest.approx([0.9, 0.1, 0])
    assert policy.probabilities(q, 0.2, 1.0) == pytest.approx([0.9, 0.1, 0])


@given(st.lists(st.floats(), min_size=1, max_size=5), st.floats(0, 1, exclude_max=True))
def test_an_action_is_in_range_whatever_the_values(q, v):
    with np.errstate(all="ignore"):
        for policy in policies.POLICIES.values():
            assert 0 <= policy.choose(tuple(np.array(q)), 0.0, 1.0, 0.5, v) < len(q)


def test_the_three_targets():
    q = (4.0, 4.0, 0.0, 0.0)
    pi = GREEDY.probabilities(q, 0.2, 1.0)
    assert sarsa.target(q, pi, 2) == 0
    assert qlearning.target(q, pi, 2) == 4
    assert expected_sarsa.target(q, pi, 2) == pytest.approx(3.6)  # 0.45 × 4 twice


@pytest.mark.parametrize(("terminal", "target"), [(False, 10), (True, 1)])
def test_a_cut_off_bootstraps_and_termination_does_not(terminal, target):
    assert td_error(Step(0, 0, 1.0, 1, 0, terminal, True, 1.0, 0.9), 10.0, 0.0) == target


def test_schedules():
    assert schedules.next_level(1.0, 0.5, 0.0) == 0.5
    assert schedules.next_level(0.15, 0.5, 0.1) == 0.1
    line = Schedule(1.0, min=0.2, fraction=0.5)
    assert [schedules.linear(line, p, 1) for p in (0, 0.25, 0.5, 1)] == pytest.approx(
        [1, 0.6, 0.2, 0.2]
    )
    with np.errstate(over="ignore"):
        assert schedules.by_visits(Schedule(0.6, power=0.5), 0, np.log(1)) == 0.6
        assert schedules.by_visits(Schedule(0.6, power=0.5), 0, np.log(9)) == pytest.approx(0.2)


def test_exp_and_log_match_the_c_library_and_compile_to_the_same_bits():
    both = numba.njit(lambda x, y: (maths.exp(x), maths.log(y)))
    rng = np.random.default_rng(0)
    for x, y in zip(rng.uniform(-300, 300, 2000), 10 ** rng.uniform(-20, 20, 2000), strict=True):
        with np.errstate(over="ignore"):
            assert both(x, y) == (maths.exp(x), maths.log(y))
        assert both(x, y) == pytest.approx((math.exp(x), math.log(y)), rel=1e-15, abs=0)


def test_the_generator_is_splitmix64():
    # The first outputs for seed 1234567 of Vigna's reference implementation.
    states = np.uint64(1234567) + streams.STRIDE * np.arange(1, 4, dtype=np.uint64)
    assert streams.mix(states).tolist() == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_streams_differ_by_seed_run_purpose_and_freshness():
    seed, run, fresh = np.indices((20, 50, 2)).reshape(3, -1)
    starts = [streams.start_streams(seed, run, fresh, purpose) for purpose in streams.Purpose]
    assert len(np.unique(starts)) == 2000 * len(streams.Purpose)


def test_normal_numbers_are_normal():
    state = np.array([7], np.uint64)
    with np.errstate(over="ignore"):
        assert stats.kstest([streams.normal(state, 0) for _ in range(5000)], "norm").pvalue > 0.01
