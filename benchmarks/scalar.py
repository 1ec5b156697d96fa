"""Careful Numba loops on the cliff, one run at a time: no slices, and nothing allocated in a step.

α 0.5, γ 1, ε 0.1, and tdsweep's defaults for each algorithm's own parameters.
"""

import numpy as np
from numba import njit
from peers import cliff

START, GOAL = 36, 47
inline = njit(inline="always")


@inline
def best(q, s):
    return max(q[s, 0], q[s, 1], q[s, 2], q[s, 3])


@inline
def greedy(q, s, rng):
    top, ties, action = best(q, s), 0, 0
    for a in range(4):
        if q[s, a] == top:
            ties += 1
            if ties == 1 or rng.random() * ties < 1:
                action = a
    return action


@inline
def choose(q, s, rng):
    return int(4 * rng.random()) if rng.random() < 0.1 else greedy(q, s, rng)


@njit
def qlearning(following, reward, episodes, rng):
    q, total, steps = np.zeros((48, 4)), 0.0, 0
    for _ in range(episodes):
        s = START
        while s != GOAL:
            a = choose(q, s, rng)
            s2, r = following[s, a], reward[s, a]
            q[s, a] += 0.5 * (r + best(q, s2) - q[s, a])
            s, total, steps = s2, total + r, steps + 1
    return steps, total


@njit
def double_q(following, reward, episodes, rng):
    q, one, two, total, steps = np.zeros((48, 4)), np.zeros((48, 4)), np.zeros((48, 4)), 0.0, 0
    for _ in range(episodes):
        s = START
        while s != GOAL:
            a = choose(q, s, rng)
            s2, r = following[s, a], reward[s, a]
            if rng.random() < 0.5:
                one[s, a] += 0.5 * (r + two[s2, greedy(one, s2, rng)] - one[s, a])
            else:
                two[s, a] += 0.5 * (r + one[s2, greedy(two, s2, rng)] - two[s, a])
            q[s, a] = one[s, a] + two[s, a]
            s, total, steps = s2, total + r, steps + 1
    return steps, total


@njit
def n_step_sarsa(following, reward, episodes, rng):
    q, total, steps, n = np.zeros((48, 4)), 0.0, 0, 4
    states, actions, rewards = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n)
    for _ in range(episodes):
        s, t = START, 0
        a = choose(q, s, rng)
        while s != GOAL:
            states[t % n], actions[t % n], rewards[t % n] = s, a, reward[s, a]
            total, s, t = total + reward[s, a], following[s, a], t + 1
            a = choose(q, s, rng)
            for tau in range(max(t - n, 0), t if s == GOAL else t - n + 1):
                g = q[s, a]
                for k in range(tau, t):
                    g += rewards[k % n]
                q[states[tau % n], actions[tau % n]] += 0.5 * (
                    g - q[states[tau % n], actions[tau % n]]
                )
        steps += t
    return steps, total


@njit
def sarsa_lambda(following, reward, episodes, rng):
    q, total, steps = np.zeros((48, 4)), 0.0, 0
    flat, pairs, traces = q.reshape(-1), np.zeros(192, np.int64), np.zeros(192)
    for _ in range(episodes):
        s, live = START, 0
        a = choose(q, s, rng)
        while s != GOAL:
            s2, r = following[s, a], reward[s, a]
            a2 = choose(q, s2, rng)
            change, kept = 0.5 * (r + q[s2, a2] - q[s, a]), 0
            for k in range(live):
                if pairs[k] != 4 * s + a and traces[k] > 1e-9:
                    flat[pairs[k]] += change * traces[k]
                    pairs[kept], traces[kept], kept = pairs[k], 0.8 * traces[k], kept + 1
            q[s, a] += change
            pairs[kept], traces[kept], live = 4 * s + a, 0.8, kept + 1
            s, a, total, steps = s2, a2, total + r, steps + 1
    return steps, total


@njit
def dyna_q(following, reward, episodes, rng):
    q, total, steps, visited = np.zeros((48, 4)), 0.0, 0, 0
    states, options, tried = (
        np.zeros(48, np.int64),
        np.zeros(48, np.int64),
        np.zeros((48, 4), np.int64),
    )
    model_state, model_reward = np.full((48, 4), -1), np.zeros((48, 4))
    for _ in range(episodes):
        s = START
        while s != GOAL:
            a = choose(q, s, rng)
            s2, r = following[s, a], reward[s, a]
            q[s, a] += 0.5 * (r + best(q, s2) - q[s, a])
            if options[s] == 0:
                states[visited], visited = s, visited + 1
            if model_state[s, a] < 0:
                tried[s, options[s]], options[s] = a, options[s] + 1
            model_state[s, a], model_reward[s, a] = s2, r
            for _ in range(5):
                x = states[int(rng.random() * visited)]
                b = tried[x, int(rng.random() * options[x])]
                q[x, b] += 0.5 * (model_reward[x, b] + best(q, model_state[x, b]) - q[x, b])
            s, total, steps = s2, total + r, steps + 1
    return steps, total


_CLIFF = cliff()


def run(name, runs, episodes=500):
    rng = np.random.default_rng(0)
    steps, totals = np.array([globals()[name](*_CLIFF, episodes, rng) for _ in range(runs)]).T
    return steps.sum(), totals / episodes
