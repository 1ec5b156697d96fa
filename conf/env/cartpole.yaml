# Balance a pole on a cart
name: cartpole
kind: cartpole
# Position, speed, angle and spin. The pole needs finer cells than the cart.
bins: [3, 4, 14, 14]
bounds: [[-2.4, 2.4], [-2, 2], [-0.2, 0.2], [-2, 2]]
max_steps: 200
suggested:
  gamma: 0.99
  episodes: 2000
