# Q-learning: learns from the best next action
name: qlearning
rule: qlearning
choose_first: false  # true picks the next action before the update
