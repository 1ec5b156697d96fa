# The cliff again, when a fall costs only 20
title: A mild cliff
env: cliff
env.cliff_reward: -20
alpha: 0.5
gamma: 1.0
epsilon: 0.1
episodes: 500
seeds: 1000
grid:
  algo: [sarsa, qlearning, expected_sarsa]
figures:
  - {kind: curves, name: cliff_mild, title: "A fall costs 20", ylim: [-50, -10]}
