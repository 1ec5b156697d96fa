# Mellowmax: a soft maximum in place of Q-learning's hard one
rule: mellow.py
omega: 5.0
choose_first: false
