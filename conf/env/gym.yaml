# Any Gymnasium task with discrete actions: env.id=ID
name: gym
kind: gym
id: ???
kwargs: {}
bins: 8  # for Box observations
bounds: null  # null is the Box's own
compile: true  # false steps the real environment even where its table is exact
max_steps: null  # null is the environment's own
suggested:
  gamma: 0.99
  episodes: 500
