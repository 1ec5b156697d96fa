# Expected SARSA against SARSA on the windy grid, at each α (van Seijen et al. 2009)
title: Step sizes on the windy grid
env: windy
algo.choose_first: true
gamma: 1.0
episodes: 100
seeds: 10000
grid:
  algo: [sarsa, expected_sarsa]
  alpha: linspace(0.1,1,19)
grids:
  calm: {env.slip: 0.0, epsilon: 0.1}
  slippery: {env.slip: 0.2, epsilon: 0.1}
  slippery_exploring: {env.slip: 0.2, epsilon: 0.3}
figures:
  - kind: sensitivity
    name: windy_alpha
    title: The first 100 episodes on the windy grid
    x: alpha
    ylim: [-200, -30]
    exact: false
    source: van Seijen et al. 2009
    published:
      - {grid: calm, algo: expected_sarsa, at: 1.0, value: -45.0}
      - {grid: calm, algo: sarsa, at: 0.75, value: -58.3}
      - {grid: slippery, algo: expected_sarsa, at: 0.6, value: -93.7}
      - {grid: slippery, algo: sarsa, at: 0.55, value: -98.3}
      - {grid: slippery_exploring, algo: expected_sarsa, at: 0.6, value: -121.0}
      - {grid: slippery_exploring, algo: sarsa, at: 0.45, value: -136.4}
