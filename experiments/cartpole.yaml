# SARSA, Q-learning and blends of their tables on CartPole
title: SARSA, Q-learning and their blend on CartPole
env: cartpole
env.max_steps: 200
env.bins: 11
env.bounds: [[-4.8, 4.8], [-4, 4], [-0.4, 0.4], [-4, 4]]
alpha: 0.1
gamma: 0.9
epsilon: 1.0
epsilon_schedule: exponential
epsilon_schedule.decay: 0.99999
epsilon_schedule.min: 0.0
episodes: 100000
seeds: 20
eval.episodes: 1000
blend: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
metric: greedy_return
grid:
  algo: [sarsa, qlearning]
figures:
  - kind: blend
    name: cartpole
    title: Greedy play on β·Q(Q-learning) + (1 − β)·Q(SARSA)
    source: the article's single run
    published:
      - {at: 0, value: 200}
      - {at: 0.1, value: 200}
      - {at: 1, value: 170}
  - {kind: games, name: cartpole_games, title: "1,000 greedy games for each seed"}
