from typing import Annotated, Any

import numpy as np

from tdsweep.common.fields import Range
from tdsweep.tasks.grid import GridWorld
from tdsweep.tasks.maps import ARROWS
from tdsweep.tasks.model import Model
from tdsweep.tasks.solvers import value_iteration
from tdsweep.tasks.task import Task

TOP = "........G"


def maze(wall: str) -> Model:
    rows = [TOP, "." * 9, "." * 9, wall, "." * 9, "...S....."]
    grid = GridWorld(map=rows, step_reward=0.0, goal_reward=1.0)
    grid.setup()
    return grid.model()


class BlockingMaze(Task):
    """The short way is closed during the run, and a longer one opens."""

    display_name = "Blocking maze"
    family = "Grids"
    source = "Sutton and Barto 2018, example 8.2"
    gamma, steps, metric = 0.95, 3000, "mean_reward"
    action_names = ARROWS[:4]
    walls = "########.", ".########"  # before and after

    change_at: Annotated[int, Range(0)] = 1000  # steps

    def setup(self) -> None:
        models = [maze(wall) for wall in self.walls]
        self.states, self.actions, _ = models[0].chance.shape
        self.home = self.state = int(models[0].start.argmax())
        self.goal, self.greedy_steps, self.reward_range = TOP.index("G"), 4 * self.states, (0, 1)
        # An agent on whose cell a wall rises can still walk off it.
        before, later = (model.next_state for model in models)
        moves = np.array([before, np.where(models[1].terminal, before, later)])
        arrivals = moves == self.goal
        after = (
            Model.of(models[0].start, 1, *one)
            for one in zip(moves, arrivals, arrivals, strict=True)
        )
        self.following = moves[..., 0]
        self.gaps = np.array([value_iteration(model, self.gamma).gaps() for model in after])

    def state_axes(self) -> dict[str, Any]:
        return {"row": range(6), "column": range(9)}

    def reset(self) -> int:
        self.state = self.home
        return self.state

    def step(self, action: int) -> tuple[int, float, bool]:
        self.state = self.following[int(self.training_steps >= self.change_at), self.state, action]
        return self.state, 1.0 * (self.state == self.goal), self.state == self.goal

    def gap(self, state: int, action: int) -> float:
        return self.gaps[int(self.training_steps >= self.change_at), state, action]

    def length_direction(self, model: Model | None) -> int:
        return -1
