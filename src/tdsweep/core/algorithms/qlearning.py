"""Q-learning (Watkins 1989; Sutton and Barto 2018, section 6.5).

Q(S, A) += α (R + γ maxₐ Q(S′, a) − Q(S, A))
"""

from tdsweep.core.agent import Algorithm
from tdsweep.core.jit import piece
from tdsweep.core.rows import Row


@piece
def target(q_next: Row, pi_next: Row, a_next: int) -> float:
    return max(q_next)


ALGORITHM = Algorithm(target, choose_first=False, either_order=True)
