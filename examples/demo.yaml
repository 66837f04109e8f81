# A small but real sweep, which `make demo` runs: some three minutes on two cores.

env: biped
episodes: 6000
learner: {cooling: 4000}          # Cool early, since the runs are short.
boxes: {placement: critical, max: 6}

sweep:
  trials: 8
  seeds: 2
  holdout_seeds: 5
  parallel_trials: 4
  space:
    boxes.mu_match: {low: 0.01, high: 0.5, log: true}
    boxes.mu_critical: {low: 5.4, high: 6.1}
    boxes.size: {low: 0.4, high: 1.5, log: true}
    grid.positions: {low: 2, high: 5}
    grid.velocities: [2, 3]
