# Does Q-learning catch up on the cliff when exploration fades?
title: The cliff with fading exploration
env: cliff
alpha: 0.5
gamma: 1.0
epsilon: 0.1
epsilon_schedule: exponential
epsilon_schedule.decay: 0.99
epsilon_schedule.min: 0.0
episodes: 500
seeds: 1000
grid:
  algo: [sarsa, qlearning, expected_sarsa]
figures:
  - {kind: curves, name: cliff_decay, title: ε shrinks by 1% an episode, ylim: [-60, -10]}
