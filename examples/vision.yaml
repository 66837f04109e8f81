# How few weights does the camera robot need? This searches how hard FIL forgets.
#
#   critsweep run vision.yaml --out results/vision
#   critsweep report results/vision

env: vision-search-reach  # or vision-search, vision-reach, vision-line

sweep:
  trials: 16
  seeds: 3
  holdout_seeds: 10
  baseline: {network.recurrent: false, learner.rule: backprop}
  first: [{network.hidden: 30}]   # the defaults, to begin with
  space:
    fil.j2_epsilon: {low: 3e-5, high: 2e-4, log: true}
    fil.j3_epsilon: {low: 1e-3, high: 1e-2, log: true}
    network.hidden: {low: 4, high: 30}
