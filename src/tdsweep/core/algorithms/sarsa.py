"""SARSA (Rummery and Niranjan 1994; Sutton and Barto 2018, section 6.4).

Q(S, A) += α (R + γ Q(S′, A′) − Q(S, A))
"""

from tdsweep.core.agent import Algorithm
from tdsweep.core.jit import piece
from tdsweep.core.rows import Row


@piece
def target(q_next: Row, pi_next: Row, a_next: int) -> float:
    return q_next[a_next]


ALGORITHM = Algorithm(target)
