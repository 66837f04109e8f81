# A Gymnasium environment, by its id. It observes x0 = cos θ, x1 = sin θ and x2 = dθ/dt.
#
#   critsweep run pendulum.yaml --out results/pendulum

env: Pendulum-v1
episodes: 400

sweep:
  sampler: grid
  seeds: 2
  holdout_seeds: 0
  space:
    grid.positions: [3, 5, 7]   # units along every observation
