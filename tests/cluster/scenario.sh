#!/usr/bin/env bash
# The commands of docs/cluster.md, on the laptop that machines.sh builds, with cluster.yaml as it stands.
set -euo pipefail

log=$WORK/scenario.log
exec </dev/null
trap '(($? == 0)) || explain' EXIT

explain() {
    tail -n 40 "$log"
    on head 'tmux capture-pane -p -S -50; tail -n 40 /tmp/ray/session_latest/logs/monitor.{out,log}'
}

say() { printf '%4d s  %s\n' "$SECONDS" "$*"; }
fail() { say "FAILED: $*" && exit 1; }
on() { ssh -q -i ~/.ssh/critsweep -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null "researcher@$1" "${@:2}"; }

documented() {
    grep -qxF -- "$1" docs/cluster.md || fail "docs/cluster.md has no line: $1"
    say "\$ $1"
    bash -c "$1" >"$log" 2>&1
}

await() {
    local deadline=$((SECONDS + 300))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "it never happened: $1"
        sleep 1
    done
    say "$1"
}

joined() { on head grep '"Resized to 2 CPUs"' /tmp/ray/session_latest/logs/monitor.log; }
stopped() { on "$1" '! pgrep -x raylet'; }
training() { on "$1" pgrep -f '^ray::Worker.carry_out'; }
both_saved() { on head 'ls results/mine/networks/*.npz' | sed -n 2p | grep .; }
finished() { on head grep finished results/mine/progress.json; }
kernels() { on worker-2 'find .cache/critsweep -name "*.nbc" -printf "%p %T@\n" | sort'; }

documented 'ray up cluster.yaml --yes'
await 'both workers have joined' joined
documented "ray exec cluster.yaml 'ray status'"

# Written only now, so that no worker has them.
cp examples/acrobot.py my_task.py
cat >my-sweep.yaml <<END
env: my_task.py:ACROBOT
episodes: 6000  # Seconds a run, so that a worker can be killed in the middle of one.
sweep:
  trials: 4
  seeds: 2
  holdout_seeds: 0
  checkpoint_seconds: 0.5
  space: {grid.positions: {low: 2, high: 4}, learner.sigma: {low: 0.5, high: 1.0}}
END
documented 'ray rsync-up cluster.yaml'
documented 'ray submit cluster.yaml --tmux sweep/submit.py -- my-sweep.yaml --out results/mine'
await 'worker-1 is training' training worker-1
await 'worker-2 is training' training worker-2
await 'two runs have checkpoints on the head' both_saved
await 'worker-1 is in the middle of a run' training worker-1
ip link set worker-1 down
kill -KILL "$(<"$WORK/worker-1.pid")"
! finished >/dev/null || fail 'the sweep ended before the worker did'
say 'worker-1 is cut off and killed'

critsweep run my-sweep.yaml --workers 1 --out results/local >"$log" 2>&1
say 'the laptop has run the same sweep'
await 'the sweep has finished' finished
documented "ray exec cluster.yaml 'critsweep status results/mine'"
grep -q Finished "$log" || fail 'status does not say so'

compiled=$(kernels)
documented 'ray dashboard cluster.yaml' &
await 'the tunnel is open' bash -c ': </dev/tcp/127.0.0.1/8265'
documented 'ray job submit --address http://127.0.0.1:8265 --working-dir . -- python sweep/submit.py my-sweep.yaml --out results/job'
documented "ray exec cluster.yaml 'critsweep run critsweep/my-sweep.yaml --backend ray --address auto --out results/direct'"
[[ $compiled && $compiled == "$(kernels)" ]] || fail 'worker-2 compiled again'

documented 'mkdir -p results && ray rsync-down cluster.yaml results/ results/cluster/'
documented 'critsweep report results/cluster/mine'
PYTHONPATH=tests/sweep python - <<END
from sweep_support import assert_same_tables, tables

local = tables("results/local")
assert set(local["runs"]["status"]) == {"complete"}
for name in ("mine", "job", "direct"):
    assert_same_tables(tables(f"results/cluster/{name}"), local)
END
say "the tables of all three equal the laptop's"

[[ $(on head ss -Hltn sport = :8265 | awk '{print $4}') == 127.0.0.1:8265 ]] || fail 'the dashboard faces the network'
! RAY_AUTH_TOKEN=wrong ray job list --address http://127.0.0.1:8265 >"$log" 2>&1 || fail 'a wrong token was let in'
grep -qi authentication "$log" || fail 'the wrong token failed for another reason'
on head grep -q '"Usage reporting is disabled"' /tmp/ray/session_latest/logs/dashboard.log || fail 'usage reports are on'
for node in head worker-2; do
    on "$node" 'mkdir -p results; grep -rlFf .ray/auth_token results /tmp/ray/session_latest/logs; (($? == 1))' ||
        fail "the token is written down on $node"
done
say 'the dashboard is private, the token is needed and not logged, and usage reports are off'

documented 'ray down cluster.yaml --yes'
await 'Ray has ended on the head' stopped head
await 'Ray has ended on worker-2' stopped worker-2
