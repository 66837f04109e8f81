# A Ray cluster on AWS: one small head that keeps the results, and spot workers that come and go with the work.
# It needs boto3 and AWS credentials on your machine. From the top of the checkout:
#
#   ray up examples/cluster-aws.yaml --yes
#
# This file has been checked against Ray's schema, and has never been launched.
# `ray down` deletes the head's disk, so fetch the results first. docs/cluster.md has the rest.

cluster_name: critsweep

max_workers: 16           # 512 cores, and the limit on what it costs
upscaling_speed: 4
idle_timeout_minutes: 2

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

auth_mode: token

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}   # It only drives, so no run competes with the writing of results.
    node_config:
      InstanceType: m7a.xlarge
      ImageId: ami-UBUNTU-24-04                       # yours: Ubuntu 24.04 for x86-64, in your region
      BlockDeviceMappings:
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 500, VolumeType: gp3, Throughput: 500}}
  spot:
    min_workers: 0
    max_workers: 16
    resources: {}
    node_config:
      InstanceType: c7a.8xlarge                       # One kind of CPU, so that runs repeat to the last bit.
      ImageId: ami-UBUNTU-24-04                       # yours: the same
      InstanceMarketOptions: {MarketType: spot}
      BlockDeviceMappings:
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 50, VolumeType: gp3}}

file_mounts:
  ~/critsweep: .
rsync_exclude: [.git]
rsync_filter: [.gitignore]

setup_commands:
  - cloud-init status --wait || true
  - sudo apt-get update && sudo apt-get -o DPkg::Lock::Timeout=300 install --yes python3-venv tmux
  - bash ~/critsweep/sweep/node.sh install

head_setup_commands:
  - uv pip install --python ~/.critsweep/venv boto3

head_start_ray_commands:
  - ray stop
  - bash ~/critsweep/sweep/node.sh ray start --head --port=6379
    --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - bash ~/critsweep/sweep/node.sh ray start --address=$RAY_HEAD_IP:6379
