from collections.abc import Iterator
from typing import Any

from tdsweep.tasks.grid import moved
from tdsweep.tasks.maps import ARROWS, MOVES
from tdsweep.tasks.task import Task

SIDE, START, GOAL = 3, 6, 2  # from the bottom left corner to the top right


class DoubleQGrid(Task):
    """A 3×3 grid with very noisy rewards."""

    display_name = "Noisy grid"
    family = "Small problems"
    source = "van Hasselt 2010"
    gamma = 0.95
    action_names = ARROWS[:4]

    low_reward: float = -12.0
    high_reward: float = 10.0
    goal_reward: float = 5.0

    def setup(self) -> None:
        self.states, self.actions = SIDE * SIDE, 4
        self.greedy_steps = 4 * self.states

    def state_axes(self) -> dict[str, Any]:
        return {"row": range(SIDE), "column": range(SIDE)}

    def reset(self) -> int:
        return START

    def outcomes(self, state: int, action: int) -> Iterator[tuple[float, int, float, bool]]:
        """A step pays the low or the high reward, evenly. Any action in the goal pays, and ends."""
        there = moved(state, *MOVES[action], SIDE, SIDE)
        for reward in (self.low_reward, self.high_reward):
            yield 0.5, there, self.goal_reward if state == GOAL else reward, state == GOAL
