# Monte Carlo: learns from whole episodes, at every visit
name: monte_carlo
rule: monte_carlo
