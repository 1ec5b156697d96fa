# A small maze that pays only at the goal
defaults: [grid, _self_]
name: dyna_maze
map:
  - ".......#G"
  - "..#....#."
  - "S.#....#."
  - "..#......"
  - ".....#..."
  - "........."
step_reward: 0.0
goal_reward: 1.0
suggested:
  gamma: 0.95
  episodes: 50
