# The thesis's biped without boxes: its conventional grid, and the coarser one that it adds boxes to. About 15 CPU-minutes.
#
#   critsweep run examples/thesis-grids.yaml --out results/thesis-grids

env: biped
preset: thesis
episodes: 200_000
seed: 5000
boxes: {placement: none}

sweep:
  trials: 2
  seeds: 10
  holdout_seeds: 0
  first:
    - {grid.positions: 8, grid.velocities: 6}
    - {grid.positions: 7, grid.velocities: 5}
  space:
    grid.positions: [7, 8]
    grid.velocities: [5, 6]
