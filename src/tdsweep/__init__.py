"""Config-driven parameter sweeps for tabular reinforcement learning."""
