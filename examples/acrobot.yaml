# A task of your own, in acrobot.py: how few units swing it up?
#
#   critsweep run acrobot.yaml --out results/acrobot

env: acrobot.py:ACROBOT   # looked for beside this file
episodes: 1000

sweep:
  sampler: grid
  seeds: 3
  holdout_seeds: 5
  space:
    grid.positions: [1, 2, 4]
    grid.velocities: [2, 3, 5]
