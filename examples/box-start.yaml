# Should a new box keep the network's shape, or start at 0 as in the thesis? Should boxes go on moving?
# About 3 CPU-minutes.
#
#   critsweep run examples/box-start.yaml --out results/box-start

env: biped
episodes: 8000
seed: 3000
grid: {positions: 3, velocities: 2, velocity_span: 0.36}
learner: {beta: 0.6, actor_decay: 0.02, tau: 2.8, cooling: 5000}
boxes: {placement: critical}

sweep:
  trials: 3
  seeds: 10
  holdout_seeds: 0
  baseline: {boxes.placement: none}
  first:
    - {}
    - {boxes.keep_shape: true}
    - {boxes.settle: 8000}
  space:
    boxes.keep_shape: [false, true]
    boxes.settle: [3000, 8000]
