"""The lane loop, the plain loop and uncompiled Python give the same bits."""

import re

import numpy as np
import pytest
from driving import assert_identical, train, write
from hypothesis import given, settings
from hypothesis import strategies as st

from tdsweep import Agent, Task
from tdsweep.agents.qlearning import QLearning
from tdsweep.config.notebooks import as_path
from tdsweep.engine import training
from tdsweep.numerics import compiling

CODES = [
    "algo=qlearning env=cliff",
    "algo=sarsa env=windy env.slip=0.3 epsilon_schedule=linear alpha_schedule=exponential",
    "algo=expected_sarsa env=maximization_bias epsilon_schedule=visits alpha_schedule=visits"
    " record.start_action=1 record.start_value=true",
    "algo=qlearning algo.choose_first=true env=cartpole env.bins=4",
]


def train_with(loop, line):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "FEWEST_RUNS", 1 if loop == "lanes" else 10**9)
        patch.setattr(compiling, "IS_OFF", loop == "python")
        return train(line)


def assert_all_loops_agree(line):
    plain = train_with("plain", line)
    assert_identical(train_with("lanes", line), plain)
    assert_identical(train_with("python", line), plain)
    return plain


@pytest.mark.parametrize("code", CODES)
@settings(max_examples=12)
@given(
    numbers=st.tuples(*[st.sampled_from([0, 0.3, 0.9, 1])] * 3),
    q_init=st.integers(-2, 2),
    budget=st.sampled_from(["episodes=1", "episodes=4", "steps=1", "steps=23"]),
    cutoff=st.sampled_from([1, 2, 9]),
    seeds=st.sampled_from([1, 7, 53]),
    seed=st.integers(0, 2**40),
)
def test_any_numbers(code, numbers, q_init, budget, cutoff, seeds, seed):
    alpha, epsilon, gamma = numbers
    rest = f"{q_init=} {budget} env.max_steps={cutoff} {seeds=} {seed=} eval.max_steps=5"
    assert_all_loops_agree(f"{code} {alpha=} {epsilon=} {gamma=} {rest} record=full")


class Counting(Task):
    """Pays the number of pulls so far, and uses each kind of chance."""

    def setup(self):
        self.states, self.actions = 3, 2
        self.pulls, self.luck = 0, np.zeros(2)

    def start(self):
        self.luck[:] = self.rng.normal(), self.rng.beta(0.5, 2.0)

    def reset(self):
        return self.rng.choice(3, p=np.array([0.2, 0.3, 0.5]))

    def step(self, action):
        self.pulls += 1
        self.luck[action] += self.rng.gamma(2.0)
        return self.rng.integers(1, 3) - (self.luck[0] > self.luck[1]), self.pulls, True


def test_a_task_with_state_sees_no_discarded_move():
    arrays = assert_all_loops_agree(f"env={as_path(Counting)} episodes=4 seeds=50 record=full")
    assert arrays["returns"].tolist() == [[1, 2, 3, 4]] * 50


class Homework(Agent):
    def learn(self, step):
        future = 0.0 if step.terminated else self.gamma * self.q[step.next_state].max()
        pair = step.state, step.action
        self.q[pair] += self.alpha * (step.reward + future - self.q[pair])


class Peeking(QLearning):
    """A one-step rule that keeps a count, and so must not be called for a step that is none."""

    def setup(self):
        self.calls = 0

    def target(self, q_next, pi_next, a_next):
        self.calls += 1
        return max(q_next) + self.calls % 2


def test_a_plain_class_is_q_learning_to_the_bit():
    line = "seeds=8 episodes=50"
    assert_identical(train(f"algo={as_path(Homework)} {line}"), train(line))


def test_a_rule_with_memory_keeps_out_of_the_lanes():
    assert_all_loops_agree(f"algo={as_path(Peeking)} seeds=8 episodes=3 env.max_steps=20")


@pytest.mark.parametrize(
    ("line", "long", "draws"),
    [
        ("algo=sarsa", 1, 1),
        ("env.slip=0.1 alpha_schedule=visits", 3, 2),
        ("env=cartpole", 2, 1),
        ("algo=mine.py", 1, 1),
    ],
)
def test_the_lane_passes_vectorise(line, long, draws, monkeypatch):
    """Read off the compiled code, since losing it halves the speed and changes no number."""
    write("mine.py", "\ndef target(q, pi, a, k=2.0):\n    return (q[a] + max(q)) / k")
    dispatchers = []

    def without_cache(function):
        dispatchers.append(compiling.dispatcher_for(function))
        return dispatchers[-1]

    def only_lanes(function, kernel=compiling.kernel):
        return (without_cache if function.__name__ == "train_in_lanes" else kernel)(function)

    monkeypatch.setattr(compiling, "kernel", only_lanes)
    train(f"{line} seeds=8 episodes=1 env.max_steps=5 eval.episodes=0")
    (code,) = dispatchers[0].inspect_llvm().values()
    bodies = re.findall(r"^vector\.body\d*:.*?\n\n", code, re.M | re.S)
    sizes = [body.count(" x double>") for body in bodies if " x double>" in body]
    assert sum(size > 20 for size in sizes) == long and len(sizes) >= long + draws
