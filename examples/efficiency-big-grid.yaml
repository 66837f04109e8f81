# Unit efficiency: the thesis's 5,308,416 units with the tuned learner, and a search of their own.
#
#   critsweep run examples/efficiency-big-grid.yaml --out results/big-grid

env: biped
episodes: 20_000
grid: {positions: 8, velocities: 6}
learner: {tau: 2.8, cooling: 9000}

sweep:
  sampler: grid
  seeds: 4
  objectives: {score: max}
  space:
    grid.velocity_span: [0.33, 1]
    learner.beta: [0.75, 2]
    learner.actor_decay: [0.011, 0.035]
