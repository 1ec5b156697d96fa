# Episode k uses max(min, start × decay^k)
name: exponential
decay: 0.99
min: 0.0
