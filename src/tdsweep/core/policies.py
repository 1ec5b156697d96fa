"""How an agent picks its actions, given a state's values `q` and uniform numbers `u` and `v`."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from tdsweep.core.jit import piece
from tdsweep.core.maths import exp
from tdsweep.core.rows import Row, replace

UNAVAILABLE = -1e300  # the value of an action that a state does not have
_LOWEST = UNAVAILABLE / 2


class Policy(NamedTuple):
    choose: Callable[[Row, float, float, float, float], int]
    probabilities: Callable[[Row, float, float], Row]


@piece
def total(row: Row) -> float:
    result = row[0]
    for a in range(1, len(row)):
        result += row[a]
    return result


@piece
def sample(weights: Row, v: float) -> int:
    """An action with a chance in proportion to its weight."""
    wanted = v * total(weights)
    seen, action = weights[0], 0
    for a in range(1, len(weights)):  # never past the last action, even when weights are NaN
        action = a if seen <= wanted else action
        seen += weights[a]
    return action


@piece
def reaching(q: Row, bar: float) -> Row:
    """1 for each action whose value reaches the bar, 0 for the others."""
    marks = q
    for a in range(len(q)):
        marks = replace(marks, a, 1.0 if q[a] >= bar else 0.0)
    return marks


@piece
def choose_epsilon_greedy(q: Row, epsilon: float, temperature: float, u: float, v: float) -> int:
    """Uniform over the best actions or, with chance ε, over all."""
    return sample(reaching(q, _LOWEST if u < epsilon else max(q)), v)


@piece
def epsilon_greedy_probabilities(q: Row, epsilon: float, temperature: float) -> Row:
    pi, best, exploring = q, max(q), epsilon / len(q)
    greedy = exploring + (1.0 - epsilon) / total(reaching(q, best))
    for a in range(len(q)):
        pi = replace(pi, a, exploring if q[a] < best else greedy)
    return pi


@piece
def boltzmann_weights(q: Row, temperature: float) -> Row:
    weights, best, coldness = q, max(q), 1.0 / temperature
    for a in range(len(q)):
        weights = replace(weights, a, exp((q[a] - best) * coldness))
    return weights


@piece
def choose_softmax(q: Row, epsilon: float, temperature: float, u: float, v: float) -> int:
    """In proportion to exp(q / temperature)."""
    return sample(boltzmann_weights(q, temperature), v)


@piece
def softmax_probabilities(q: Row, epsilon: float, temperature: float) -> Row:
    pi = weights = boltzmann_weights(q, temperature)
    share = 1.0 / total(weights)
    for a in range(len(q)):
        pi = replace(pi, a, weights[a] * share)
    return pi


@cache
def among_available(policy: Policy) -> Policy:
    """The policy for a task in which some states lack some actions."""
    over_all = policy.probabilities

    @piece
    def probabilities(q: Row, epsilon: float, temperature: float) -> Row:
        pi, available, stray = over_all(q, epsilon, temperature), reaching(q, _LOWEST), 0.0
        for a in range(len(q)):
            stray += pi[a] * (1.0 - available[a])
        for a in range(len(q)):
            pi = replace(pi, a, (pi[a] + stray / total(available)) * available[a])
        return pi

    return Policy(policy.choose, probabilities)


POLICIES = {
    "epsilon_greedy": Policy(choose_epsilon_greedy, epsilon_greedy_probabilities),
    "softmax": Policy(choose_softmax, softmax_probabilities),
}
