# A losing gamble that Q-learning takes for a winning one
name: maximization_bias
kind: maximization_bias
actions: 10
mean: -0.1
std: 1.0
max_steps: 100000
suggested:
  gamma: 1.0
  episodes: 300
