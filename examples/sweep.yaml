# A sweep to start from. Every key is optional, and any of them can be given as KEY=VALUE on the command line.
#
#   critsweep run sweep.yaml --dry-run
#   critsweep run sweep.yaml --out results/sweep
#   critsweep report results/sweep

env: biped                # or cartpole, a vision task, a Gymnasium id, or FILE.py:NAME
preset: tuned             # or thesis. The keys below override it
episodes: 20_000          # of each run
seed: 0                   # of the search, and of each trial's first run

boxes:
  placement: critical     # or none, or a control: random, visited, td_error, incremental

sweep:
  trials: 60              # settings to try. Raise it later, and the sweep goes on
  seeds: 3                # runs of each trial. All trials share them
  holdout_seeds: 10       # fresh seeds for the trials on the front, and for the baseline
  parallel_trials: 8      # at most so many trials × seeds run at once. Raise it for a cluster
  objectives: {score: max, units: min}

  # What the front is compared with: these keys in place of those above.
  baseline: {grid.positions: 5, grid.velocities: 3, boxes.placement: none}

  # Any setting can be searched: over a range with both ends included, or a list of choices.
  space:
    boxes.mu_match: {low: 1e-2, high: 0.5, log: true}
    boxes.mu_critical: {low: 5.4, high: 6.1}
    boxes.size: {low: 0.25, high: 1.5, log: true}
    boxes.positions: [2, 3]
    grid.positions: {low: 2, high: 4}
    grid.velocities: [2, 3]
