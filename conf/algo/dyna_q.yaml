# Dyna-Q: Q-learning that also replays a learnt model
name: dyna_q
rule: dyna_q
planning_steps: 5
