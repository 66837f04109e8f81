# How coarse can a fixed grid be, in short runs? Under ten CPU-minutes.
#
#   critsweep run examples/grids.yaml --out results/grids

env: biped
episodes: 8000
learner: {cooling: 6000}

sweep:
  trials: 60
  seeds: 1
  holdout_seeds: 5
  space:
    grid.positions: {low: 2, high: 4}
    grid.velocities: [2, 3]
    grid.velocity_span: {low: 0.1, high: 0.8, log: true}
    learner.beta: {low: 0.2, high: 3, log: true}
    learner.sigma: {low: 0.6, high: 2.5, log: true}
