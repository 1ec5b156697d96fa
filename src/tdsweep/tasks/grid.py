"""Grid worlds drawn as text. The cliff, the windy grid and the mazes only change its defaults."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from tdsweep.common.errors import UserError
from tdsweep.common.fields import Hint, Parse, Range, Share
from tdsweep.common.validation import checked
from tdsweep.numerics.maths import best_actions
from tdsweep.tasks.maps import ARROWS, MOVES, read_legend, read_map, with_cell
from tdsweep.tasks.model import Model
from tdsweep.tasks.solvers import Unsettled, value_iteration
from tdsweep.tasks.task import Task

MOST_OUTCOMES = 10_000_000
Cell = Annotated[list[Annotated[int, Range(0)]], Hint("[row,column], such as [0,3]")]


def moved(state: int, down: int, right: int, height: int, width: int) -> int:
    row, column = divmod(state, width)
    return min(max(row + down, 0), height - 1) * width + min(max(column + right, 0), width - 1)


class GridWorld(Task):
    """Your own map: env.map=FILE, drawn with S start, G goal, . floor, # wall, C cliff, H hole."""

    display_name = "Grid"
    family = "Grids"
    action_names = ARROWS

    map: list[str]
    legend: dict[Any, Any] = {}  # for the map's other symbols
    start_cell: Cell | None = None  # like the next, in place of the map's
    goal_cell: Cell | None = None
    step_reward: float = -1.0
    goal_reward: float | None = None  # like the next two, in place of the step's; None is that
    cliff_reward: float = -100.0
    hole_reward: float | None = None  # None is low enough that the best policy goes to the goal
    wind: list[Annotated[int, Range(-1000, 1000)]] = []  # upward, for each column
    moves: Literal[4, 8, 9] = 4
    gusts: bool = False
    slip: Share = 0.0

    @classmethod
    def given(cls, values: dict[str, Any]) -> dict[str, Any]:
        """The map is read, and then says all."""

        def read(key: str, function: Callable[[Any], Any]) -> Any:
            return checked(f"env.{key}", values[key], Annotated[Any, Parse(function)])

        def drawn(given: Any) -> list[str]:
            rows = read_map(given, legend)
            for letter, key in (("S", "start_cell"), ("G", "goal_cell")):
                if values[key] is not None:
                    cell = checked(f"env.{key}", values[key], Cell)
                    rows = read(key, lambda _, r=rows, k=letter, c=cell: with_cell(r, k, c))  # type: ignore[misc]
            for letter, word in (("G", "goal"), ("S", "start")):
                if letter not in "".join(rows):
                    raise ValueError(
                        f"the map has no {word}. Mark a cell with {letter},"
                        f" or give env.{word}_cell=[ROW,COLUMN]."
                    )
            return rows

        legend = read("legend", read_legend)
        return values | {"map": read("map", drawn), "legend": {}}

    def saved(self, values: dict[str, Any]) -> dict[str, Any]:
        idle = ["legend", *(key for key in ("start_cell", "goal_cell") if not values[key])]
        idle += ["hole_reward"] * ("H" not in "".join(self.map))
        return {key: value for key, value in values.items() if key not in idle}

    def setup(self) -> None:
        self.cells, self.height, self.width = "".join(self.map), len(self.map), len(self.map[0])
        self.states, self.actions = len(self.cells), self.moves
        self.homes = [state for state, cell in enumerate(self.cells) if cell == "S"]
        self.greedy_steps = 4 * self.states
        self.gust_sizes = (-1, 0, 1) if self.gusts and any(self.wind) else (0,)
        goal = self.step_reward if self.goal_reward is None else self.goal_reward
        self.rewards = {"G": goal, "C": self.cliff_reward}
        if self.wind and len(self.wind) != self.width:
            raise UserError(
                f"env.wind={self.wind}: give one number for each of the {self.width} columns."
            )
        count = self.states * self.moves ** (1 + bool(self.slip)) * len(self.gust_sizes)
        count *= len(self.homes) if "C" in self.cells else 1
        if count > MOST_OUTCOMES:
            raise UserError(
                f"env.moves={self.moves} with env.slip={self.slip} makes {count:,} outcomes on this"
                f" map. Use a smaller map or fewer moves: the limit is {MOST_OUTCOMES:,}."
            )

    def starts(self) -> Iterator[tuple[float, int]]:
        return ((1 / len(self.homes), home) for home in self.homes)

    def outcomes(self, state: int, action: int) -> Iterator[tuple[float, int, float, bool]]:
        if self.cells[state] not in "S.":  # no agent acts here; ending keeps exact values at rest
            yield 1.0, state, 0.0, True
            return
        wind = self.wind[state % self.width] if self.wind else 0
        for move in range(self.moves) if self.slip else [action]:
            chance = ((1 - self.slip) * (move == action) + self.slip / self.moves) / len(
                self.gust_sizes
            )
            down, right = MOVES[move]
            for gust in self.gust_sizes:
                there = moved(
                    state, down - wind - (gust if wind else 0), right, self.height, self.width
                )
                cell = self.cells[there]
                reward = self.rewards.get(cell, self.step_reward)
                places = self.homes if cell == "C" else [state if cell == "#" else there]
                yield from ((chance / len(places), one, reward, cell in "GH") for one in places)

    def model(self) -> Model:
        """Ending early must not be the way out, so by default holes cost what it takes."""
        plain = self.model_of_outcomes()
        entered = np.array(list(self.cells))[plain.next_state]
        step, has_holes = self.step_reward, "H" in self.cells
        costs = [step * 10**k for k in range(2, 8)] if step < 0 and has_holes else [step]
        costs = costs if self.hole_reward is None else [self.hole_reward]
        falls = (entered == "H") & np.isin(list(self.cells), ["S", "."])[:, None, None]

        def costing(cost: float) -> Model:
            return replace(plain, reward=np.where(falls, cost, plain.reward))

        if not ((entered == "G") & (plain.chance > 0))[plain.reachable].any():
            self.notes.append("G cannot be reached from S, so no episode ends there.")
        elif has_holes and costs[0] == self.rewards["G"] and step == 0:
            self.notes.append("A hole pays as much as a goal. Set env.goal_reward above it.")
        elif has_holes or max(step, self.cliff_reward) > 0 or self.rewards["G"] < step:
            for model in map(costing, costs):
                if self.best_policy_arrives(model, entered == "G"):
                    return model
            self.notes.append(
                "With these rewards the best policy avoids every goal, and so does the optimum."
                " Raise env.goal_reward, or lower the other rewards."
            )
        return costing(costs[0])

    def best_policy_arrives(self, model: Model, arrivals: np.ndarray) -> bool:
        """Whether a best policy reaches a goal at least half as often as any policy can."""
        counting = replace(model, reward=1.0 * arrivals)
        try:
            best = best_actions(value_iteration(model, 1.0, self.max_steps).q)
            chance = value_iteration(counting.restricted(best), 1.0, self.max_steps).start
            return (
                chance >= 0.5 or chance >= value_iteration(counting, 1.0, self.max_steps).start / 2
            )
        except Unsettled:
            return True

    def length_direction(self, model: Model | None) -> int | None:
        if "H" in self.cells and self.step_reward <= 0:
            return 0
        return super().length_direction(model)

    def saved_arrays(self) -> dict[str, np.ndarray]:
        return {"moves": np.array(MOVES[: self.moves])}
