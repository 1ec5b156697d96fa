# A 3×3 grid with very noisy rewards
name: double_q_grid
kind: double_q_grid
low_reward: -12.0
high_reward: 10.0
goal_reward: 5.0
max_steps: 100000
suggested:
  gamma: 0.95
  episodes: 500
