"""Mellowmax (Asadi and Littman 2017): the mean for a small ω, and the maximum for a large one."""

import math


def target(q_next, pi_next, a_next, omega):
    best, total = max(q_next), 0.0
    for value in q_next:
        total += math.exp(omega * (value - best))
    return best + math.log(total / len(q_next)) / omega
