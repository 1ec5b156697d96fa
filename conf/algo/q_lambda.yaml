# Watkins's Q(λ): Q-learning with traces that exploring cuts
name: q_lambda
rule: q_lambda
lam: 0.8
traces: replacing  # or accumulating
