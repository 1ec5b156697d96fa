# A Dask scheduler's workers; without an address, a cluster on this machine
name: dask
address: null
