# Unit efficiency: does the big grid catch up in longer runs? It is the baseline, with the setting that won its search.
# Against it stand the default grid and the 3,888 units of efficiency-fixed.yaml. These 20 seeds are used for nothing else.
#
#   critsweep run examples/efficiency-longer.yaml --out results/longer

env: biped
episodes: 50_000
seed: 6000
learner: {cooling: 9000}

sweep:
  trials: 2
  seeds: 20
  holdout_seeds: 0
  baseline:
    grid: {positions: 8, velocities: 6, velocity_span: 1}
    learner: {tau: 2.8, beta: 2, actor_decay: 0.011}
  first:
    - {}
    - grid:
        positions: 3
        counts: {knee_a: 4, knee_b: 2, knee_b_rate: 2}
        ranges: {shin_a.high: 2.802, knee_a.low: 1.802}
        velocity_span: 0.334
      learner: {tau: 2.8, beta: 0.633, actor_decay: 0.0127}
  space:
    grid.positions: [5, 3]
    grid.counts.knee_a: [4]
    grid.counts.knee_b: [2]
    grid.counts.knee_b_rate: [2]
    grid.ranges.shin_a.high: [2.802]
    grid.ranges.knee_a.low: [1.802]
    grid.velocity_span: [0.3, 0.334]
    learner.tau: [2.6, 2.8]
    learner.beta: [0.75, 0.633]
    learner.actor_decay: [0.035, 0.0127]
