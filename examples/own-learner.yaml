# A sweep over a learner of your own.
#
#   critsweep run own-learner.yaml --out results/own-learner

experiment: own_learner.py:Climber    # FILE.py:NAME, beside this file
episodes: 200

sweep:
  trials: 20
  seeds: 2
  holdout_seeds: 5
  space:                              # the fields of its Settings
    centres: {low: 2, high: 40, log: true}
    step_size: {low: 0.01, high: 3, log: true}
