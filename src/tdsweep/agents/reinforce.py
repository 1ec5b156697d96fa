"""After the episode, for each step:  δ = Gₜ − V(Sₜ);   V(Sₜ) += β δ;   h += α γᵗ δ ∇ ln π(Aₜ | Sₜ)

Without the baseline Gₜ takes the place of δ in the last. V then only ends a cut-off return.
"""

from typing import Annotated

from tdsweep.agents.agent import Step
from tdsweep.agents.monte_carlo import MonteCarlo
from tdsweep.agents.preferences import Preferences
from tdsweep.common.fields import Range


class Reinforce(Preferences, MonteCarlo):
    """The Monte Carlo policy gradient."""

    display_name = "REINFORCE"
    family = "Policy gradients"
    source = "Williams 1992; Sutton and Barto 2018, sections 13.3 and 13.4"
    suggests = {"alpha": 0.01}

    baseline: bool = True
    beta: Annotated[float, Range(0, 1, search=(0.001, 1), log=True)] = 0.1

    def rest(self, step: Step) -> float:
        return self.v[step.next_state]

    def update(self) -> None:
        discount = 1.0
        for t in range(self.T):
            s, G = self.S[t], self.G[t]
            delta = G - self.v[s]
            self.v[s] += self.beta * delta
            self.ascend(s, self.A[t], self.alphas[t] * discount * (delta if self.baseline else G))
            discount = self.discounted(discount)
