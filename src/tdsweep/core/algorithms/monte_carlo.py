"""Every-visit Monte Carlo with a step size (Sutton and Barto 2018, section 5.4 and equation 6.1).

After the episode, for each step in turn:  Q(Sₜ, Aₜ) += α (Gₜ − Q(Sₜ, Aₜ))

A cut-off episode's return ends with the value of the pair that would have come next.
"""

from tdsweep.core.agent import Agent, Algorithm, Memory, Step, remember
from tdsweep.core.jit import piece


@piece
def learn(agent: Agent, step: Step) -> None:
    q, now = agent.q_by_pair, agent.used[0]
    remember(agent, now, step, step.reward)
    agent.used[0] = 0 if step.last else now + 1
    if step.last:
        g = 0.0 if step.terminal else agent.q[step.next_state, step.next_action]
        for t in range(now, -1, -1):
            g = agent.visits[t].value + step.gamma * g
            agent.visits[t].value = g
        for t in range(now + 1):
            visit = agent.visits[t]
            q[visit.pair] += visit.alpha * (visit.value - q[visit.pair])


ALGORITHM = Algorithm(learn=learn, memory=lambda size: Memory(visits=size.max_steps))
