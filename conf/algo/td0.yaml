# TD(0): predicts the values of the random policy
name: td0
rule: sarsa
predict: true
suggested:
  metric: rms_error
