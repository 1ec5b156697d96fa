# Stays at its starting value
name: constant
