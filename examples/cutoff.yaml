# Whether the default cutoff changes what is learned: beside it, one ten times finer. About 14 CPU-minutes.
#
#   critsweep run examples/cutoff.yaml --out results/cutoff

env: biped
episodes: 10_000
seed: 2000

sweep:
  trials: 2
  seeds: 40
  holdout_seeds: 0
  first:
    - {grid.cutoff: 2e-3}
    - {grid.cutoff: 2e-4}
  space:
    grid.cutoff: [2e-3, 2e-4]
