# Expected SARSA: learns from the policy's mean over next actions
name: expected_sarsa
rule: expected_sarsa
choose_first: false  # true picks the next action before the update
