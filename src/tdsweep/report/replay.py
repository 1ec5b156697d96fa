"""A game as a GIF."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from tdsweep.analysis.names import Names
from tdsweep.report.drawing.style import INK, MUTED, algorithm_pens
from tdsweep.report.drawing.terrain import draw_terrain
from tdsweep.report.drawing.text import plain
from tdsweep.report.gallery import house_style
from tdsweep.tasks.cartpole import TRACK

MOST_FRAMES = 250  # a longer game is shown at every second step, or third ...
POLE = 1.0
Mover = Callable[[int], list[Artist]]  # puts the moving parts where they are at a step


def save_gif(config: Mapping[str, Any], frames: np.ndarray, file: Path) -> None:
    """Draw `frames`: states [step] on a grid, or observations [step, 4] on CartPole."""
    env, algo = config["env"], config["algo"]["name"]
    scene, milliseconds = _SCENES[env["kind"]]
    stride = math.ceil(len(frames) / MOST_FRAMES)
    steps = sorted({*range(0, len(frames), stride), len(frames) - 1})
    with house_style():
        figure = Figure(figsize=(6, 3.6), dpi=160)
        canvas, ax = FigureCanvasAgg(figure), figure.add_axes((0.04, 0.09, 0.92, 0.78))
        move = scene(ax, env, frames, algorithm_pens([algo])[algo].color)
        figure.text(
            0.04,
            0.92,
            plain(Names([algo]).translated(f"{algo} on env={env['name']}")),
            size=12,
            weight="bold",
        )
        counter = figure.text(0.96, 0.92, "", ha="right", color=MUTED, animated=True)
        canvas.draw()
        background, images = canvas.copy_from_bbox(figure.bbox), []
        for step in steps:
            canvas.restore_region(background)
            counter.set_text(f"step {step:,} of {len(frames) - 1:,}")
            for artist in (*move(step), counter):
                figure.draw_artist(artist)
            images.append(Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB"))
    # One palette for all frames keeps the colours from flickering.
    palette = images[-1].quantize(64, Image.Quantize.MAXCOVERAGE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    durations = [milliseconds] * len(rest) + [1200]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _grid(ax: Axes, env: Mapping[str, Any], states: np.ndarray, color: Any) -> Mover:
    draw_terrain(ax, env)
    rows, columns = np.divmod(states, len(env["map"][0]))
    size = min(14, 200 / len(env["map"][0]), 120 / len(env["map"]))
    (trail,) = ax.plot([], [], color=color, alpha=0.45, linewidth=2.5, animated=True)
    (agent,) = ax.plot([], [], "o", color=color, markersize=max(size, 3), animated=True)

    def move(step: int) -> list[Artist]:
        trail.set_data(columns[: step + 1], rows[: step + 1])
        agent.set_data([columns[step]], [rows[step]])
        return [trail, agent]

    return move


def _cartpole(ax: Axes, env: Mapping[str, Any], observations: np.ndarray, color: Any) -> Mover:
    ax.set(xlim=(-TRACK - 0.3, TRACK + 0.3), ylim=(-0.5, 1.6), aspect="equal")
    ax.set_axis_off()
    ax.plot([-TRACK, TRACK], [0, 0], "|-", color=MUTED, markersize=14)
    cart = ax.add_patch(Rectangle((0, -0.13), 0.5, 0.26, color=INK, animated=True))
    (pole,) = ax.plot([], [], color=color, linewidth=6, solid_capstyle="round", animated=True)

    def move(step: int) -> list[Artist]:
        x, _, angle, _ = observations[step]
        cart.set(x=x - 0.25)
        pole.set_data([x, x + POLE * math.sin(angle)], [0.1, 0.1 + POLE * math.cos(angle)])
        return [cart, pole]

    return move


_SCENES = {"grid": (_grid, 200), "cartpole": (_cartpole, 20)}
