# The best action or, with chance ε, any
name: epsilon_greedy
