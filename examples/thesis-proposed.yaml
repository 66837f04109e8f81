# The thesis's proposed method on the biped, on the seeds of thesis-grids.yaml. About 100 CPU-minutes.
#
#   critsweep run examples/thesis-proposed.yaml --out results/thesis-proposed

env: biped
preset: thesis
episodes: 200_000
seed: 5000

sweep:
  seeds: 10
  holdout_seeds: 0
