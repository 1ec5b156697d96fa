import numpy as np
from PIL import Image, ImageSequence
from synthetic import config_of

from tdsweep.report.replay import MOST_FRAMES, save_gif


def agent_places(file):
    """The mean (row, column) of the pixels in SARSA's blue, in each frame."""
    with Image.open(file) as gif:
        frames = [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    blue = (np.abs(frame - [0, 114, 178]).sum(axis=2) < 60 for frame in frames)
    return np.array([np.argwhere(mask).mean(axis=0) for mask in blue])


def test_the_agent_walks_its_states(tmp_path):
    save_gif(config_of({"algo": "sarsa"}), np.array([4, 0, 1]), tmp_path / "a.gif")
    up, right = np.diff(agent_places(tmp_path / "a.gif"), axis=0)
    assert up[0] < -50 and abs(up[1]) < 3 and right[1] > 50 and abs(right[0]) < 3


def test_a_long_cartpole_game_is_thinned_and_the_cart_moves(tmp_path):
    observations = np.zeros((MOST_FRAMES + 10, 4))
    observations[:, 0] = np.linspace(-2, 2, len(observations))
    config = config_of({"algo": "sarsa", "env.kind": "cartpole"})
    save_gif(config, observations, tmp_path / "a.gif")
    places = agent_places(tmp_path / "a.gif")
    assert len(places) <= MOST_FRAMES and (np.diff(places[:, 1]) > 0).all()
