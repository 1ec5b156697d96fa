# Planning shortens learning in a maze (Sutton and Barto, figure 8.2)
title: Dyna-Q in a maze
env: dyna_maze
algo: dyna_q
alpha: 0.1
gamma: 0.95
epsilon: 0.1
episodes: 50
seeds: 1000
metric: mean_length
grid:
  algo.planning_steps: [0, 5, 50]
figures:
  - {kind: curves, name: dyna_maze, curve: lengths, lines: algo.planning_steps, title: Dyna-Q in a maze}
