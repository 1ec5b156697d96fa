# TD(0) against Monte Carlo on five states (Sutton and Barto, example 6.2)
title: TD and Monte Carlo on a random walk
env: random_walk
q_init: 0.5
gamma: 1.0
episodes: 100
seeds: 1000
metric: rms_error
grid:
  algo: [td0, td0, td0, mc_prediction, mc_prediction, mc_prediction, mc_prediction]
  alpha: [0.05, 0.1, 0.15, 0.01, 0.02, 0.03, 0.04]
zip: [[algo, alpha]]
figures:
  - {kind: curves, name: random_walk, curve: rms_errors, lines: [algo, alpha], title: A walk on five states}
