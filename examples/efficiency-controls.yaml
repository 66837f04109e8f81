# Unit efficiency: does it matter where the boxes go? Six boxes of 16 units make 352 or 1,392 units on these grids.
# Each placement is one sweep, which tunes the boxes' size on each grid. Incremental boxes are single units.
#
#   for placement in critical random visited td_error; do
#     critsweep run examples/efficiency-controls.yaml boxes.placement=$placement --out results/controls/$placement
#   done
#   critsweep run examples/efficiency-controls.yaml boxes.placement=incremental boxes.max=96 boxes.per_round=16 \
#     --out results/controls/incremental

env: biped
episodes: 12_000
grid: {positions: 3, velocities: 2, velocity_span: 0.36}
learner: {beta: 0.6, actor_decay: 0.02, tau: 2.8, cooling: 6000}
boxes: {placement: critical, mu_match: 0.02, mu_critical: 5.8, velocities: 1, max: 6, every: 250, samples: 100, per_round: 1}

sweep:
  sampler: grid
  seeds: 3
  space:
    grid.positions: [2, 3]
    boxes.size: [0.35, 0.5, 0.7]
