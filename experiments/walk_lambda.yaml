# TD(λ) on a walk of 19 states (Sutton and Barto, figure 12.6)
title: TD(λ) on a random walk
env: random_walk
env.states: 19
env.left_reward: -1
algo: td_lambda
gamma: 1.0
episodes: 10
seeds: 1000
metric: rms_error
grid:
  algo.lam: [0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1]
  alpha: [0, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
figures:
  - kind: sensitivity
    name: walk_lambda
    title: "TD(λ): the first 10 episodes on 19 states"
    x: alpha
    xscale: linear
    lines: algo.lam
    ylim: [0.25, 0.55]
