"""The car's speed upward and rightward runs from 0 to 4, and an action changes each by −1, 0 or 1.

A car that leaves the track goes back to the starting line, at rest. Each step costs 1.
"""

import math
from collections.abc import Iterator
from typing import Annotated, Any

from tdsweep.common.errors import UserError
from tdsweep.common.fields import Parse, Share
from tdsweep.tasks.maps import read_map
from tdsweep.tasks.task import Task

SPEEDS = 5
TRACK = """
###.............G
##..............G
##..............G
#...............G
................G
................G
..........#######
.........########
.........########
.........########
.........########
.........########
.........########
.........########
#........########
#........########
#........########
#........########
#........########
#........########
#........########
#........########
##.......########
##.......########
##.......########
##.......########
##.......########
##.......########
##.......########
###......########
###......########
###SSSSSS########
""".split()  # noqa: SIM905


class Racetrack(Task):
    """Drive round a right turn as fast as you can."""

    display_name = "Racetrack"
    family = "Control"
    source = "Sutton and Barto 2018, exercise 5.12"
    episodes = 20_000

    map: Annotated[list[str], Parse(lambda given: read_map(given, {"F": "G"}))] = TRACK
    noise: Share = 0.1  # the chance that an action changes nothing
    max_steps = 1000

    def setup(self) -> None:
        self.shape = SPEEDS, SPEEDS, len(self.map), len(self.map[0])
        self.states, self.actions = math.prod(self.shape), 9
        cells = "".join(self.map)
        self.line = [state for state, cell in enumerate(cells) if cell == "S"]
        if not (self.line and "G" in cells) or self.states * (len(self.line) + 1) > 10**6:
            raise UserError("env.map: give a track with S and G, and at most some 2,000 cells.")

    def state_axes(self) -> dict[str, Any]:
        names = "speed upward", "speed rightward", "row", "column"
        return {name: range(size) for name, size in zip(names, self.shape, strict=True)}

    def starts(self) -> Iterator[tuple[float, int]]:
        return ((1 / len(self.line), state) for state in self.line)

    def outcomes(self, state: int, action: int) -> Iterator[tuple[float, int, float, bool]]:
        (speeds, cell), width = divmod(state, self.states // SPEEDS**2), self.shape[3]
        (up, right), (row, column) = divmod(speeds, SPEEDS), divmod(cell, width)
        asked = up + action // 3 - 1, right + action % 3 - 1
        if self.map[row][column] not in "S." or min(asked) < 0 or not 0 < max(asked) < SPEEDS:
            return
        crashing = 0.0
        for chance, speed in ((1 - self.noise, asked), (self.noise, (up, right))):
            ending, there = self.driven(row, column, *speed)
            crashing += chance * (ending == "#")
            if ending != "#":
                yield chance, there, -1.0, ending == "G"
        for share, there in self.starts() if crashing else ():
            yield crashing * share, there, -1.0, False

    def driven(self, row: int, column: int, up: int, right: int) -> tuple[str, int]:
        """The first wall or goal on its way, or else the cell where it arrives; and that state."""
        (*_, height, width), cells = self.shape, max(up, right, 1)
        for k in range(1, cells + 1):
            y, x = row - int(up * k / cells + 0.5), column + int(right * k / cells + 0.5)
            if (cell := self.map[y][x] if y >= 0 and x < width else "#") not in "S.":
                break
        return cell if cell in "S.G" else "#", ((up * SPEEDS + right) * height + y) * width + x
