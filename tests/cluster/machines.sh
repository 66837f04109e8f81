#!/usr/bin/env bash
# Builds a laptop, a head and two workers on this machine, and runs a command on the laptop: by default,
# scenario.sh. Each has its own network, processes, /tmp and home, and no route out. Needs root.
set -euo pipefail

self=$(realpath "$0")
declare -A addresses=([head]=10.77.0.10 [worker-1]=10.77.0.11 [worker-2]=10.77.0.12)

# Outside the namespaces, where packages can still be fetched.
prepare() {
    if ! type -p ip ps rsync ssh sshd tmux >/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
            iproute2 openssh-client openssh-server procps rsync tmux
    fi
    mkdir -p "$WORK"/{laptop/critsweep,laptop/.ssh,head,worker-1,worker-2}
    git -C "$(dirname "$self")/../.." ls-files -z --cached --others --exclude-standard |
        rsync -a --from0 --files-from=- --ignore-missing-args "$(dirname "$self")/../.." "$WORK/laptop/critsweep"
    # This fills uv's cache, from which the nodes install.
    HOME=$WORK/laptop UV_COMPILE_BYTECODE=0 bash "$WORK/laptop/critsweep/sweep/node.sh" install
    "$WORK/laptop/.critsweep/venv/bin/pip" download --quiet --dest "$WORK/wheels" uv
    # The machines share the libraries' bytecode, which would take minutes to compile four times. Not that of
    # single modules: the one that finds critsweep holds each machine's own paths.
    for library in $(cd "$WORK/laptop" && echo .critsweep/venv/lib/*/site-packages/*/); do
        mkdir -p "$WORK/bytecode$WORK/laptop/$library"
        for name in "${!addresses[@]}"; do
            mkdir -p "$(dirname "$WORK/bytecode$WORK/$name/$library")"
            ln -s "$WORK/bytecode$WORK/laptop/$library" "$WORK/bytecode$WORK/$name/${library%/}"
        done
    done

    ssh-keygen -q -t ed25519 -N '' -f "$WORK/host-key"
    ssh-keygen -q -t ed25519 -N '' -f "$WORK/laptop/.ssh/critsweep"
    cp "$WORK/laptop/.ssh/critsweep.pub" "$WORK/authorized-keys"
    {
        echo 127.0.0.1 localhost
        echo 10.77.0.1 laptop
        for name in "${!addresses[@]}"; do echo "${addresses[$name]} $name.example $name"; done
    } >"$WORK/hosts"
}

# The root of each machine's namespaces calls this. Only that machine sees the mounts.
become() {
    local name=$1
    hostname "$name"
    ip link set lo up
    mount -t tmpfs tmpfs /tmp
    mount -t tmpfs tmpfs /run
    mount -t tmpfs tmpfs /dev/shm
    printf '%s\n' "researcher:*:0:0::$WORK/$name:/bin/bash" 'sshd:*:100:65534::/run/sshd:/bin/false' >/run/passwd
    mount --bind /run/passwd /etc/passwd
    mount --bind "$WORK/hosts" /etc/hosts
    echo "PATH=$PYTHON_FOLDER:/usr/sbin:/usr/bin:/sbin:/bin" >/run/profile
    mount --bind /run/profile /etc/profile
}

node() {
    local name=$1 cpus=1
    become "$name"
    for other in laptop "${!addresses[@]}"; do
        [[ $other == "$name" ]] || mount -t tmpfs tmpfs "$WORK/$other"
    done
    [[ $name == head ]] && cpus=0
    # The nodes share this machine's cores, and install without a network.
    cat >"$WORK/$name/.bashrc" <<END
export RAY_OVERRIDE_RESOURCES='{"CPU": $cpus}' RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES=200000000
export PIP_NO_INDEX=1 PIP_FIND_LINKS=$WORK/wheels UV_OFFLINE=1 UV_CACHE_DIR=$UV_CACHE_DIR
export UV_COMPILE_BYTECODE=0 PYTHONPYCACHEPREFIX=$WORK/bytecode
$(env | grep -E '^UV_(DEFAULT_INDEX|INDEX|INDEX_URL|EXTRA_INDEX_URL)=' | sed 's/^/export /')
END
    mkdir /run/sshd
    touch "$WORK/$name/.booted"
    "$(command -v sshd)" -D -e -f /dev/null -h "$WORK/host-key" -o "AuthorizedKeysFile $WORK/authorized-keys" \
        -o 'StrictModes no' -o 'PasswordAuthentication no' -o 'LogLevel ERROR' &
    wait
}

laptop() {
    ip link add name lan type bridge
    ip address add 10.77.0.1/24 dev lan
    ip link set lan up
    for name in "${!addresses[@]}"; do
        unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$self" --as node "$name" &
        echo $! >"$WORK/$name.pid"
        until [[ -e $WORK/$name/.booted ]]; do kill -0 $! && sleep 0.1 || exit; done
        ip link add name "$name" type veth peer name eth0 netns $!
        ip link set "$name" master lan up
        nsenter --target $! --net ip address add "${addresses[$name]}/24" dev eth0
        nsenter --target $! --net ip link set eth0 up
    done
    become laptop
    cd "$WORK/laptop/critsweep"
    env -i HOME="$WORK/laptop" WORK="$WORK" LANG=C.UTF-8 TERM=xterm PYTHONPYCACHEPREFIX="$WORK/bytecode" \
        PATH="$WORK/laptop/.critsweep/venv/bin:/usr/sbin:/usr/bin:/sbin:/bin" "$@"
}

if [[ ${1-} == --as ]]; then
    "${@:2}"
    exit
fi

WORK=$(mktemp -d -p /var/tmp critsweep-machines.XXXXXX)
PYTHON_FOLDER=$(python3 -c 'import os, sys; print(os.path.dirname(os.path.realpath(sys.executable)))')
export WORK PYTHON_FOLDER UV_CACHE_DIR=${UV_CACHE_DIR:-$HOME/.cache/uv} PATH=$PYTHON_FOLDER:$PATH:/usr/sbin
# Every process dies with the first of its namespace, and every link and mount with the last.
trap 'kill -KILL $(jobs -p) 2>/dev/null || true; wait; rm -rf "$WORK" || { sleep 2 && rm -rf "$WORK"; }' EXIT
trap 'exit 130' INT TERM
prepare
(($#)) || set -- timeout 900 tests/cluster/scenario.sh
unshare --net --mount --uts --pid --fork --kill-child --mount-proc \
    "$WORK/laptop/critsweep/tests/cluster/machines.sh" --as laptop "$@" &
wait $!
