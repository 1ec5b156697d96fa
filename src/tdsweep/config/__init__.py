"""The edge where Hydra lives: from what the user typed to a plan of checked settings."""
