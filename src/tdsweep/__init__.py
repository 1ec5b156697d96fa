"""Config-driven parameter sweeps for tabular reinforcement learning.

sweep = tdsweep.run("algo=sarsa,qlearning", "alpha=0.1,0.5")  # or tdsweep.load("outputs/latest")
"""

import importlib
from typing import TYPE_CHECKING, Any

from tdsweep.common.errors import Unfit, UserError

if TYPE_CHECKING:
    from tdsweep.agents.agent import Agent, Step, argmax
    from tdsweep.agents.policies.policy import Policy
    from tdsweep.agents.queue import Queue
    from tdsweep.agents.schedules.schedule import Schedule
    from tdsweep.analysis.loading import load
    from tdsweep.analysis.sweep import Sweep
    from tdsweep.cli import run, tune
    from tdsweep.commands.solve import solve
    from tdsweep.common.fields import Range
    from tdsweep.report import figures
    from tdsweep.tasks.task import Task

_HOMES = {
    **dict.fromkeys(("Agent", "Step", "argmax"), "agents.agent"),
    "Sweep": "analysis.sweep",
    "load": "analysis.loading",
    "Policy": "agents.policies.policy",
    "Queue": "agents.queue",
    "solve": "commands.solve",
    "Range": "common.fields",
    "Schedule": "agents.schedules.schedule",
    "Task": "tasks.task",
    **dict.fromkeys(("run", "tune"), "cli"),
}
__all__ = [
    "Agent",
    "Policy",
    "Queue",
    "Range",
    "Schedule",
    "Step",
    "Sweep",
    "Task",
    "Unfit",
    "UserError",
    "argmax",
    "figures",
    "load",
    "run",
    "solve",
    "tune",
]


def __getattr__(name: str) -> Any:
    """Each name brings in only the libraries that it needs."""
    if name == "figures":
        return importlib.import_module("tdsweep.report.figures")
    if name in _HOMES:
        return getattr(importlib.import_module(f"tdsweep.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'tdsweep' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
