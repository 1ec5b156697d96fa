"""Expected SARSA (van Seijen et al. 2009; Sutton and Barto 2018, section 6.6).

Q(S, A) += α (R + γ Σₐ π(a | S′) Q(S′, a) − Q(S, A))
"""

from tdsweep.core.agent import Algorithm
from tdsweep.core.jit import piece
from tdsweep.core.rows import Row


@piece
def target(q_next: Row, pi_next: Row, a_next: int) -> float:
    # Summing shortfalls from the best value makes a greedy policy give exactly Q-learning.
    best, shortfall = max(q_next), 0.0
    for a in range(len(q_next)):
        shortfall += (pi_next[a] if q_next[a] < best else 0.0) * (q_next[a] - best)
    return best + shortfall


ALGORITHM = Algorithm(target, choose_first=False, either_order=True)
