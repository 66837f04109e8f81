#!/usr/bin/env bash
# What the cluster files run on each machine: `node.sh install`, then `node.sh ray start OPTION...`.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
venv=~/.critsweep/venv

if [[ $1 == install ]]; then
    if [[ ! -x $venv/bin/uv ]]; then
        python3 -m venv "$venv"
        "$venv/bin/pip" install --quiet uv
    fi
    # Without bytecode, Ray's agents may start too slowly for it.
    export UV_COMPILE_BYTECODE=${UV_COMPILE_BYTECODE:-1}
    "$venv/bin/uv" pip install --quiet --python "$venv" -c "$checkout/constraints.txt" -e "$checkout"

    # Ray calls plain `python` and `ray`, each in a new `bash -c`. Your own logins keep their PATH.
    # shellcheck disable=SC2016
    line='if [ -n "${BASH_EXECUTION_STRING-}" ]; then PATH=~/.critsweep/venv/bin:$PATH; fi # critsweep'
    grep -qsxF "$line" ~/.bashrc || printf '\n%s\n' "$line" >>~/.bashrc
else
    # With reports off, Ray still sends one to say so, unless it has nowhere to send it.
    export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=nowhere
    ulimit -n "$(ulimit -Hn)"
    # Ray would guess by the route to the internet. The autoscaler knows a node by the address that it dialled.
    read -r _ _ address _ <<<"$SSH_CONNECTION"
    exec "$@" --node-ip-address="$address"
fi
