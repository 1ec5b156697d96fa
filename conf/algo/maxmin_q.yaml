# Maxmin Q-learning: learns from the lowest of several tables
name: maxmin_q
rule: maxmin_q
tables: 2
