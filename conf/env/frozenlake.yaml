# Gymnasium's FrozenLake: cross slippery ice between holes
defaults: [gym, _self_]
name: frozenlake
id: FrozenLake-v1
suggested:
  episodes: 5000
