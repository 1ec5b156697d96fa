"""Double Q-learning (van Hasselt 2010; Sutton and Barto 2018, section 6.7).

Q₁(S, A) += α (R + γ Q₂(S′, argmaxₐ Q₁(S′, a)) − Q₁(S, A)),  or, half the time, 1 and 2 swapped

The agent acts on the mean of the two tables. Each table counts its own visits.
"""

import numpy as np

from tdsweep.core.agent import (
    Agent,
    Algorithm,
    Memory,
    Size,
    Step,
    best_action,
    step_size,
    td_error,
)
from tdsweep.core.jit import piece
from tdsweep.core.streams import draw


@piece
def learn(agent: Agent, step: Step) -> None:
    u, v = draw(agent.stream, 0)
    s, a, k = step.state, step.action, int(u >= 0.5)
    chooser, judge = agent.tables[k], agent.tables[1 - k]
    favourite, _ = best_action(chooser, step.next_state, v)
    future = judge[step.next_state, favourite]
    updates = agent.notes[s].updates
    updates[k, a] += 1
    chooser[s, a] += step_size(agent, step, updates[k, a]) * td_error(step, future, chooser[s, a])
    agent.q[s, a] = (chooser[s, a] + judge[s, a]) / 2


def memory(size: Size) -> Memory:
    return Memory(tables=2, notes=np.dtype([("updates", "f8", (2, size.actions))]))


ALGORITHM = Algorithm(learn=learn, choose_first=False, memory=memory)
