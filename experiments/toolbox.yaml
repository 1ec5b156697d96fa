# Which control algorithm is least sensitive to tuning, over four tasks?
title: The toolbox under one step budget
steps: 20000
seeds: 30
gamma: 0.99
env.max_steps: 200
grid:
  env: [cliff, windy, dyna_maze, cartpole]
  algo:
    - sarsa
    - qlearning
    - expected_sarsa
    - double_q
    - maxmin_q
    - speedy_q
    - n_step_sarsa
    - sarsa_lambda
    - q_lambda
    - monte_carlo
    - dyna_q
  alpha: [0.05, 0.1, 0.2, 0.4, 0.8]
  epsilon: [0.01, 0.03, 0.1, 0.3]
figures:
  - {kind: environments, name: toolbox, title: Tuned performance and sensitivity to tuning}
