# Unit efficiency, the primary comparison: do boxes at critical states beat boxes at random ones, on 1,392 units?
# Each has the size that won on the search seeds of efficiency-controls.yaml. These 30 seeds are used for nothing else.
#
#   critsweep run examples/efficiency-primary.yaml --out results/primary

env: biped
episodes: 20_000
seed: 9000
grid: {positions: 3, velocities: 2, velocity_span: 0.36}
learner: {beta: 0.6, actor_decay: 0.02, tau: 2.8, cooling: 9000}
boxes: {placement: critical, size: 0.5, mu_match: 0.02, mu_critical: 5.8, velocities: 1, max: 6,
        every: 250, samples: 100, per_round: 1}

sweep:
  seeds: 30
  holdout_seeds: 0
  baseline: {boxes.placement: random, boxes.size: 0.7}
