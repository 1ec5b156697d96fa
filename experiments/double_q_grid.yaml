# Q-learning overestimates under noisy rewards, Double Q-learning does not (van Hasselt 2010)
title: Overestimation on a noisy grid
env: double_q_grid
gamma: 0.95
epsilon: 1.0
epsilon_schedule: visits
epsilon_schedule.power: 0.5
alpha: 1.0
alpha_schedule: visits
steps: 10000
seeds: 1000
record.start_value: true
grid:
  algo: [qlearning, double_q]
  alpha_schedule.power: [1.0, 0.8]
figures:
  - kind: curves
    name: double_q_grid
    title: The estimated value of the start
    curve: start_values
    panels: alpha_schedule.power
