# A row of states with an exit at either end, for prediction
name: random_walk
kind: random_walk
states: 5
left_reward: 0.0
right_reward: 1.0
max_steps: 100000
suggested:
  gamma: 1.0
  episodes: 100
