"""δ = R + γ V(S′) − V(S);   V(S) += β δ;   h += α γᵗ δ ∇ ln π(A | S)

On a continuing task  δ = R − R̄ + V(S′) − V(S)  and  R̄ += η δ,  with no γ.
"""

from typing import Annotated

from tdsweep.agents.agent import Step
from tdsweep.agents.preferences import Preferences
from tdsweep.common.fields import Range


class ActorCritic(Preferences):
    """A softmax policy that learns from a critic's TD error."""

    display_name = "Actor-critic"
    family = "Policy gradients"
    source = "Sutton and Barto 2018, sections 13.5 and 13.6"
    suggests = {"alpha": 0.1}

    beta: Annotated[float, Range(0, 1, search=(0.001, 1), log=True)] = 0.1
    eta: Annotated[float, Range(0, 1, search=(0.0001, 0.1), log=True)] = 0.01

    def setup(self) -> None:
        super().setup()
        self.discount, self.average_reward = 1.0, 0.0

    def learn(self, step: Step) -> None:
        s, future = step.state, self.v[step.next_state]
        if self.continuing:
            delta = step.reward - self.average_reward + future - self.v[s]
            self.average_reward += self.eta * delta
        else:
            delta = self.error(step, future, self.v[s])
        self.v[s] += self.beta * delta
        self.ascend(s, step.action, self.alpha * self.discount * delta)
        if step.terminated or step.truncated:
            self.discount = 1.0
        elif not self.continuing:
            self.discount = self.discounted(self.discount)
