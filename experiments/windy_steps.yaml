# SARSA finishes ever more episodes on the windy grid (Sutton and Barto, example 6.5)
title: SARSA on the windy grid
env: windy
algo: sarsa
alpha: 0.5
gamma: 1.0
epsilon: 0.1
steps: 8000
seeds: 1000
figures:
  - {kind: curves, name: windy_steps, curve: episodes_done, title: SARSA on the windy grid}
