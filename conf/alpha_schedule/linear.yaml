# Falls in a line to min, over this fraction of the budget
name: linear
min: 0.0
fraction: 1.0
