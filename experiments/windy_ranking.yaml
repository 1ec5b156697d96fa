# Which algorithm comes first on the windy grid, and in how many seeds?
title: Ranking three algorithms on the windy grid
env: windy
env.goal_reward: 10
env.max_steps: 3000
alpha: 0.6
gamma: 0.99
epsilon: 1.0
epsilon_schedule: exponential
epsilon_schedule.decay: 0.9
epsilon_schedule.min: 0.1
episodes: 100
seeds: 1000
grid:
  algo: [sarsa, qlearning, expected_sarsa]
figures:
  - {kind: curves, name: windy_ranking, title: The windy grid, ylim: [-150, 5]}
