"""Redraw the figures under docs/figures/ from experiments/. Names as arguments pick some."""

import shutil
import sys
import tempfile
from pathlib import Path

import tdsweep

ROOT = Path(__file__).resolve().parents[1]
FIGURES = ROOT / "docs" / "figures"


def draw(name: str, out: str) -> None:
    if name == "demo":
        sweep = tdsweep.run("algo=sarsa,qlearning", "alpha=0.1,0.5", f"out={out}")
        figure = "sensitivity_alpha"
    else:
        sweep, figure = tdsweep.run(f"experiment={name}", "formats=png", f"out={out}"), name
    shutil.copyfile(sweep.path / "figures" / f"{figure}.png", FIGURES / f"{name}.png")


if __name__ == "__main__":
    FIGURES.mkdir(exist_ok=True)
    for name in sys.argv[1:] or ["demo", *sorted(f.stem for f in ROOT.glob("experiments/*.yaml"))]:
        with tempfile.TemporaryDirectory() as out:
            draw(name, out)
