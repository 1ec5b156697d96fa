# Mellowmax against two baselines, each tuned on three tasks
title: Is mellowmax worth it?
steps: 10000
gamma: 0.99
env.max_steps: 500
grid:
  algo: [mellow, sarsa, qlearning]
  env: [cliff, windy, cartpole]
  alpha: [0.1, 0.3, 1.0]
  algo.omega: [1, 10, 100]
