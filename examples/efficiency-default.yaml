# Unit efficiency: the default grid, for as many episodes and on the same hold-out seeds as the others.
#
#   critsweep run examples/efficiency-default.yaml --out results/default-grid

env: biped
episodes: 20_000
learner: {cooling: 9000}

sweep:
  seeds: 1
