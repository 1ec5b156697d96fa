# Speedy Q-learning: Q-learning with momentum from its previous estimate
name: speedy_q
rule: speedy_q
