from tdsweep.tasks.grid import GridWorld


class DynaMaze(GridWorld):
    """A small maze that pays only at the goal."""

    display_name = "Dyna maze"
    source = "Sutton and Barto 2018, example 8.1"
    gamma, episodes = 0.95, 50

    map = [
        ".......#G",
        "..#....#.",
        "S.#....#.",
        "..#......",
        ".....#...",
        ".........",
    ]
    step_reward, goal_reward = 0.0, 1.0
