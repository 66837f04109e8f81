# The sweep behind sample/: how few units balance the cart-pole within 600 episodes?
env: cartpole
episodes: 600
learner: {cooling: 600}
boxes: {placement: critical, every: 60, samples: 50, size: 1, per_round: 1, max: 4, keep_shape: true}
sweep:
  trials: 24
  seeds: 2
  holdout_seeds: 10
  baseline: {grid.positions: 6, grid.velocities: 6, boxes.placement: none}
  space:
    grid.positions: {low: 2, high: 6}
    grid.velocities: {low: 2, high: 5}
    boxes.mu_match: {low: 0.1, high: 30, log: true}
    boxes.mu_critical: {low: 4.5, high: 6.0}
