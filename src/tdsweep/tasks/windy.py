from tdsweep.tasks.grid import GridWorld


class Windy(GridWorld):
    """An upward wind blows between start and goal."""

    display_name = "Windy grid"
    source = "Sutton and Barto 2018, example 6.5"

    map = ["." * 10] * 3 + ["S......G.."] + ["." * 10] * 3
    wind = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
