# Q-learning hugs the cliff and falls; SARSA goes round
title: Three ways along the cliff
env: cliff
alpha: 0.5
gamma: 1.0
epsilon: 0.1
episodes: 500
seeds: 1000
grid:
  algo: [sarsa, qlearning, expected_sarsa]
figures:
  - {kind: maps, name: cliff_paths, title: Values and greedy paths after 500 episodes}
  - {kind: curves, name: cliff_paths_returns, ylim: [-100, 0]}
