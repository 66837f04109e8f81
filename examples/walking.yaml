# Does the default learner walk on every seed? About 30 CPU-minutes.
#
#   critsweep run examples/walking.yaml --out results/walking

env: biped
episodes: 50_000
seed: 1000                # Tuning used seeds below 100.

sweep:
  seeds: 30
  holdout_seeds: 0        # Nothing is searched, so no seed is picked for its luck.
