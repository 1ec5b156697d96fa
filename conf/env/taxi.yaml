# Gymnasium's Taxi: fetch a passenger and drop them off
defaults: [gym, _self_]
name: taxi
id: Taxi-v4
suggested:
  episodes: 2000
