# The thesis's four cart-pole grids. About a CPU-minute.
#
#   critsweep run examples/thesis-cartpole.yaml --out results/thesis-cartpole

env: cartpole
preset: thesis
episodes: 4000
seed: 4000

sweep:
  trials: 4
  seeds: 10
  holdout_seeds: 0
  first:
    - {grid.positions: 4, grid.velocities: 4, grid.narrow.angle: 0, grid.narrow.angle_rate: 0}
    - {grid.positions: 5, grid.velocities: 5, grid.narrow.angle: 0, grid.narrow.angle_rate: 0}
    - {grid.positions: 6, grid.velocities: 6, grid.narrow.angle: 0, grid.narrow.angle_rate: 0}
    - {grid.positions: 5, grid.velocities: 5, grid.narrow.angle: 0.2, grid.narrow.angle_rate: 0.2}
  space:
    grid.positions: [4, 5, 6]
    grid.velocities: [4, 5, 6]
    grid.narrow.angle: [0, 0.2]
    grid.narrow.angle_rate: [0, 0.2]
