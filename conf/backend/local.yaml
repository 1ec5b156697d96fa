# This machine's cores
name: local
address: null
