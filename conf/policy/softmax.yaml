# Each action in proportion to exp(value / temperature)
name: softmax
temperature: 1.0
