"""Watkins's Q(λ) (Watkins 1989; Sutton and Barto 2018, section 12.10).

δ = R + γ maxₐ Q(S′, a) − Q(S, A);   Q += α δ z;   z *= γ λ if A′ is greedy, else z = 0
"""

from tdsweep.core.agent import Agent, Algorithm, Step, best, td_error
from tdsweep.core.jit import piece
from tdsweep.core.traces import CHECKS, memory, update_along_traces


@piece
def learn(agent: Agent, step: Step, lam: float, traces: float) -> None:
    future = best(agent.q, step.next_state)
    greedy = agent.q[step.next_state, step.next_action] == future
    delta = td_error(step, future, agent.q[step.state, step.action])
    update_along_traces(agent, step, delta, step.gamma * lam if greedy else 0.0, traces)


ALGORITHM = Algorithm(learn=learn, checks=CHECKS, memory=memory)
