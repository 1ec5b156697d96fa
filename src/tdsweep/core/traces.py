"""Eligibility traces as a list of the live ones, so that a step costs nothing for the others."""

from tdsweep.checks import SHARE, Check, OneOf
from tdsweep.core.agent import Agent, Memory, Size, Step, remember
from tdsweep.core.jit import piece

CHECKS: dict[str, Check] = {"lam": SHARE, "traces": OneOf("accumulating", "replacing")}
REPLACING = 1.0  # an option reaches the algorithm as its position
FADED = 1e-9  # a trace below this is dropped


@piece
def update_along_traces(agent: Agent, step: Step, delta: float, fade: float, kind: float) -> None:
    """Mark the step's pair; then, for every pair, Q += α δ z and z *= fade."""
    kept, own = 0, 1.0
    for k in range(agent.used[0]):
        trace = agent.visits[k]
        s, a, z, alpha = trace.state, trace.action, trace.value, trace.alpha
        if (s == step.state) & (a == step.action):
            own = 1.0 if kind == REPLACING else z + 1.0
            continue
        agent.q[s, a] += (alpha if agent.alpha_schedule.power else step.alpha) * delta * z
        trace = agent.visits[kept]
        trace.state, trace.action, trace.value, trace.alpha = s, a, z * fade, alpha
        kept += z * fade > FADED
    agent.q[step.state, step.action] += step.alpha * delta * own
    remember(agent, kept, step, own * fade)
    agent.used[0] = 0 if step.last or fade == 0 else kept + 1


def memory(size: Size, lam: float, traces: float) -> Memory:
    return Memory(visits=min(size.states * size.actions, size.max_steps))
