# Unit efficiency: how far does a coarse grid get with boxes at critical states?
#
#   critsweep run examples/efficiency-critical.yaml --out results/critical

env: biped
episodes: 20_000
grid: {positions: 3, velocities: 2, velocity_span: 0.33}
learner: {beta: 0.5, actor_decay: 0.011, tau: 2.8, cooling: 9000}
boxes: {placement: critical, mu_match: 0.05, mu_critical: 5.8, size: 1, velocities: 2, max: 3,
        every: 250, samples: 100, per_round: 1}

sweep:
  trials: 60
  seeds: 3
  early_stopping: true
  first:
    - {}
    - {boxes.max: 1}
    - {boxes.max: 6}
    - {grid.positions: 2, boxes.size: 0.6, boxes.max: 2}
  space:
    boxes.mu_match: {low: 0.01, high: 0.5, log: true}
    boxes.mu_critical: {low: 5.0, high: 6.1}
    boxes.size: {low: 0.5, high: 1.8, log: true}
    boxes.positions: [2, 3]
    boxes.velocities: [1, 2]
    boxes.max: {low: 1, high: 6}
    grid.positions: [2, 3]
    grid.velocity_span: {low: 0.22, high: 0.5, log: true}
    learner.beta: {low: 0.3, high: 0.9, log: true}
    learner.actor_decay: {low: 0.005, high: 0.04, log: true}
