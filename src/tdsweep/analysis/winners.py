"""Each algorithm's best setting under each condition."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tdsweep.analysis.settings import SavedSetting, best, group_by


@dataclass(frozen=True)
class Winner:
    setting: SavedSetting
    candidates: list[SavedSetting]  # all of its algorithm's settings under the condition
    fresh: SavedSetting | None  # the same config on streams that had no part in choosing it

    @property
    def is_flattered(self) -> bool:
        """Whether its score comes from the runs that chose it."""
        return len(self.candidates) > 1 and not self.fresh


@dataclass(frozen=True, eq=False)
class Contest:
    """The settings of one condition. Nothing is ever ranked across two contests."""

    settings: list[SavedSetting]
    winners: list[Winner]  # the best first: on fresh seeds, if all have them
    verdict: Mapping[str, Any] | None = None  # under confirm=auto

    @property
    def metric(self) -> str:
        return self.settings[0].metric

    @property
    def has_choice(self) -> bool:
        return len(self.settings) > 1 or self.settings[0].is_searched

    @property
    def is_confirmed(self) -> bool:
        return all(winner.fresh for winner in self.winners)

    @property
    def finalists(self) -> list[SavedSetting]:
        """The runs on which algorithms are compared: fresh ones, if all winners have them."""
        fresh = [winner.fresh for winner in self.winners if winner.fresh]
        return fresh if self.is_confirmed else [winner.setting for winner in self.winners]


def hold_contest(
    settings: Sequence[SavedSetting],
    fresh: Callable[[SavedSetting], SavedSetting | None],
    verdict: Mapping[str, Any] | None = None,
) -> Contest:
    winners = []
    for candidates in group_by(settings, ["algo"]).values():
        if (winner := best(candidates)).can_win:
            winners.append(Winner(winner, candidates, fresh(winner)))
    confirmed = all(winner.fresh for winner in winners)
    winners.sort(key=lambda w: -(w.fresh if w.fresh and confirmed else w.setting).merit)
    return Contest(list(settings), winners, verdict)
