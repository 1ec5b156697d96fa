from tdsweep.tasks.grid import GridWorld


class Cliff(GridWorld):
    """The short way runs along a drop."""

    display_name = "Cliff walking"
    source = "Sutton and Barto 2018, example 6.6"

    map = ["." * 12] * 3 + ["SCCCCCCCCCCG"]
