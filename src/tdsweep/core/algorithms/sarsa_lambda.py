"""SARSA(λ) (Sutton and Barto 2018, section 12.7); on a fixed policy, TD(λ) (12.2).

δ = R + γ Q(S′, A′) − Q(S, A);   Q += α δ z;   z *= γ λ
"""

from tdsweep.core.agent import Agent, Algorithm, Step, td_error
from tdsweep.core.jit import piece
from tdsweep.core.traces import CHECKS, memory, update_along_traces


@piece
def learn(agent: Agent, step: Step, lam: float, traces: float) -> None:
    future = agent.q[step.next_state, step.next_action]
    delta = td_error(step, future, agent.q[step.state, step.action])
    update_along_traces(agent, step, delta, step.gamma * lam, traces)


ALGORITHM = Algorithm(learn=learn, checks=CHECKS, memory=memory)
