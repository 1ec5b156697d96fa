# SARSA(λ): SARSA with eligibility traces
name: sarsa_lambda
rule: sarsa_lambda
lam: 0.8
traces: replacing  # or accumulating
