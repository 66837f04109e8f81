# A Ray cluster on machines of your own. Fill in the four marked lines, then, from the top of this checkout:
#
#   ray up cluster.yaml --yes
#   ray submit cluster.yaml --tmux sweep/submit.py -- examples/sweep.yaml --out results/sweep
#
# Each machine needs Linux, ssh, rsync and the same python3, 3.11 or later, with venv. The head needs tmux.
# docs/cluster.md has the rest.

cluster_name: critsweep

provider:
  type: local
  head_ip: head.example                               # yours
  worker_ips: [worker-1.example, worker-2.example]    # yours

auth:
  ssh_user: researcher                                # yours
  ssh_private_key: ~/.ssh/critsweep                   # yours. It is copied to the head, so make one for this

auth_mode: token

file_mounts:
  ~/critsweep: .
rsync_exclude: [.git]
rsync_filter: [.gitignore]

setup_commands:
  - bash ~/critsweep/sweep/node.sh install

head_start_ray_commands:
  - ray stop
  # The newer autoscaler never starts the workers of a list of machines.
  - RAY_enable_autoscaler_v2=0 bash ~/critsweep/sweep/node.sh ray start --head --port=6379
    --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - bash ~/critsweep/sweep/node.sh ray start --address=$RAY_HEAD_IP:6379
