# Double Q-learning: one table picks the best action, the other values it
name: double_q
rule: double_q
