# What each part of the tuned learner is worth: every trial takes one out. About 10 CPU-minutes.
#
#   critsweep run examples/ablations.yaml --out results/ablations

env: biped
episodes: 10_000
seed: 2000

sweep:
  trials: 15
  seeds: 5
  holdout_seeds: 0
  first:
    - {}
    - {learner.credit_fresh_noise: false}
    - {learner.noise_memory: 0}
    - {learner.actor_decay: 0}
    - {learner.actor_trace: false}
    - {learner.actor_learns_from_end: false}
    - {learner.normalise: false, learner.alpha: 5, learner.beta: 10}
    - {learner.cooling: 0}
    - {learner.sigma: 0.5}
    - {learner.tau: 1}
    - {grid.velocity_span: 1}
    - {learner.restarts: 0.3}
    - {learner.kappa: 0.5}
    - {grid.positions: 7, grid.velocities: 5}
    - {learner.online: true}
  space:
    learner.credit_fresh_noise: [true, false]
    learner.noise_memory: [0.85, 0]
    learner.actor_decay: [0.035, 0]
    learner.actor_trace: [true, false]
    learner.actor_learns_from_end: [true, false]
    learner.normalise: [true, false]
    learner.alpha: [0.45, 5]
    learner.beta: [0.75, 10]
    learner.online: [false, true]
    learner.cooling: [12_000, 0]
    learner.sigma: [1.3, 0.5]
    learner.tau: [2.6, 1]
    grid.velocity_span: [0.3, 1]
    learner.restarts: [0, 0.3]
    learner.kappa: [0.3, 0.5]
    grid.positions: [5, 7]
    grid.velocities: [3, 5]
