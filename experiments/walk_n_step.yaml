# n-step TD on a walk of 19 states (Sutton and Barto, figure 7.2)
title: n-step TD on a random walk
env: random_walk
env.states: 19
env.left_reward: -1
algo: n_step_td
gamma: 1.0
episodes: 10
seeds: 1000
metric: rms_error
grid:
  algo.n: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512]
  alpha: [0, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
figures:
  - kind: sensitivity
    name: walk_n_step
    title: "n-step TD: the first 10 episodes on 19 states"
    x: alpha
    xscale: linear
    lines: algo.n
    ylim: [0.25, 0.55]
