# The windy grid: an upward wind blows between start and goal
defaults: [grid, _self_]
name: windy
map:
  - ".........."
  - ".........."
  - ".........."
  - "S......G.."
  - ".........."
  - ".........."
  - ".........."
wind: [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
