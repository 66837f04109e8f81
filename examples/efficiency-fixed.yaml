# Unit efficiency: how far do fixed grids get, uneven ones included? It has the budget of efficiency-critical.yaml.
#
#   critsweep run examples/efficiency-fixed.yaml --out results/fixed

env: biped
episodes: 20_000
grid:
  velocity_span: 0.33
  counts: {shin_a: 3, knee_a: 3, hip: 3, knee_b: 3, shin_a_rate: 2, knee_a_rate: 2, hip_rate: 2, knee_b_rate: 2}
  ranges: {shin_a.high: 3.14, knee_a.low: 1.58}
learner: {beta: 0.5, actor_decay: 0.011, tau: 2.8, cooling: 9000}

sweep:
  trials: 60
  seeds: 3
  early_stopping: true
  first:
    - {}
    - {grid.counts.shin_a_rate: 3, grid.counts.knee_a_rate: 3, grid.counts.hip_rate: 3, grid.counts.knee_b_rate: 3}
    - {grid.counts.shin_a: 4, grid.counts.knee_a: 4, grid.counts.hip: 4, grid.counts.knee_b: 4}
    - {grid.counts.shin_a_rate: 3, grid.counts.hip_rate: 3}
  space:
    grid.counts.shin_a: {low: 2, high: 5}
    grid.counts.knee_a: {low: 2, high: 4}
    grid.counts.hip: {low: 2, high: 4}
    grid.counts.knee_b: {low: 2, high: 4}
    grid.counts.shin_a_rate: {low: 2, high: 3}
    grid.counts.knee_a_rate: {low: 1, high: 3}
    grid.counts.hip_rate: {low: 2, high: 3}
    grid.counts.knee_b_rate: {low: 1, high: 3}
    grid.ranges.shin_a.high: {low: 2.4, high: 3.14}
    grid.ranges.knee_a.low: {low: 1.58, high: 2.3}
    grid.velocity_span: {low: 0.22, high: 0.5, log: true}
    learner.beta: {low: 0.3, high: 0.9, log: true}
    learner.actor_decay: {low: 0.005, high: 0.04, log: true}
