# TD(λ): predicts the values of the random policy
name: td_lambda
rule: sarsa_lambda
lam: 0.8
traces: accumulating  # or replacing
predict: true
suggested:
  metric: rms_error
