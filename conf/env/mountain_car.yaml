# Rock a weak car out of a valley
name: mountain_car
kind: mountain_car
bins: 42
bounds: [[-1.2, 0.6], [-0.07, 0.07]]  # position, speed
max_steps: 1000
suggested:
  gamma: 0.99
  episodes: 1000
