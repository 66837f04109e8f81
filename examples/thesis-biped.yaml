# The thesis's biped: its conventional grid, its coarser grid alone, and that grid with boxes, which it proposes.
#
#   critsweep run examples/thesis-biped.yaml --out results/thesis-biped

env: biped
preset: thesis
episodes: 200_000
seed: 5000

sweep:
  trials: 3
  seeds: 10
  holdout_seeds: 0
  first:
    - {grid.positions: 8, grid.velocities: 6, boxes.placement: none}
    - {grid.positions: 7, grid.velocities: 5, boxes.placement: none}
    - {grid.positions: 7, grid.velocities: 5, boxes.placement: critical}
  space:
    grid.positions: [7, 8]
    grid.velocities: [5, 6]
    boxes.placement: [none, critical]
