# n-step SARSA: looks n rewards ahead
name: n_step_sarsa
rule: n_step_sarsa
n: 4
