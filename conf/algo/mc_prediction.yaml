# Monte Carlo: predicts the values of the random policy
name: mc_prediction
rule: monte_carlo
predict: true
suggested:
  metric: rms_error
