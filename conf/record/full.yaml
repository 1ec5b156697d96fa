# Every episode and the table of every run
defaults: [thin, _self_]
runs: all
points: all
fine_points: all
tables: all
