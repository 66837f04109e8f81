# Does the fork in the line need a recurrent network? Both networks, both rules, and each rule's default rate.
#
#   critsweep run examples/vision-fork.yaml --out results/vision-fork

env: vision-line
seed: 2_000_000           # seeds that no default was tuned on

sweep:
  sampler: grid
  seeds: 20
  holdout_seeds: 0
  space:
    network.recurrent: [true, false]
    learner.rule: [fil, backprop]
    learner.rate: [0.2, 0.8]
