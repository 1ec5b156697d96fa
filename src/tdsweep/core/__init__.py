"""Learning: algorithms, policies, schedules and the one compiled loop that runs them."""
