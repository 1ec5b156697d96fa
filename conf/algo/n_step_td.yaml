# n-step TD: predicts the values of the random policy
name: n_step_td
rule: n_step_sarsa
n: 4
predict: true
suggested:
  metric: rms_error
