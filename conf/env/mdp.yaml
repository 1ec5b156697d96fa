# Your own finite MDP: env.file=FILE.npz
name: mdp
kind: mdp
file: ???
max_steps: 1000
suggested:
  gamma: 0.99
  episodes: 500
