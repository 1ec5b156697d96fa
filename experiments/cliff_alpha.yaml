# Interim and asymptotic performance against α on the cliff (Sutton and Barto, figure 6.3)
title: Step sizes on the cliff
env: cliff
gamma: 1.0
epsilon: 0.1
grid:
  algo: [sarsa, qlearning, expected_sarsa]
  alpha: linspace(0.1,1,19)
grids:
  asymptotic: {episodes: 100000, seeds: 10}
  interim: {episodes: 100, seeds: 50000}
eval.episodes: 0
figures:
  - kind: sensitivity
    name: cliff_alpha
    title: Interim and asymptotic performance on the cliff
    x: alpha
    lines: [algo, grid]
    panels: []
    ylim: [-160, 0]
