# SARSA: learns from the action that it takes next
name: sarsa
rule: sarsa
