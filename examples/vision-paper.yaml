# Inoue and Hattori's comparison on one target task. The search finds the best learning rate and noise of
# the feed-forward network with backpropagation. That then meets the recurrent one with FIL on 20 fresh seeds.
#
#   critsweep run examples/vision-paper.yaml env=vision-search       --out results/vision-search
#   critsweep run examples/vision-paper.yaml env=vision-reach        --out results/vision-reach
#   critsweep run examples/vision-paper.yaml env=vision-search-reach --out results/vision-search-reach

env: vision-search-reach
network: {recurrent: false}
learner: {rule: backprop}

sweep:
  sampler: grid
  seeds: 20
  holdout_seeds: 20
  objectives: {episodes_to_completion: min}
  baseline: {network.recurrent: true, learner.rule: fil}
  space:
    learner.rate: [0.2, 0.4, 0.8, 1.6, 3.2, 6.4]
    learner.noise: [0.8, 1.6]
