# Q-learning takes a losing gamble, Double Q-learning does not (Sutton and Barto, figure 6.5)
title: Maximization bias
env: maximization_bias
alpha: 0.1
gamma: 1.0
epsilon: 0.1
episodes: 300
seeds: 10000
record.start_action: 0  # left, to the gamble
metric: start_action_share
grid:
  algo: [qlearning, double_q]
figures:
  - kind: curves
    name: maximization_bias
    title: How often the agent goes left, to the gamble
    source: the least that ε allows
    published:
      - {value: 0.05}
