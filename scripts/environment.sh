# shellcheck shell=sh
# Sourced by the other scripts, which set $root: keeps an environment in the checkout ready.

: "${root:?}"

find_python() {
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            return
        fi
    done
    echo "error: graphbench needs Python 3.11 or newer. Install it, or set PYTHON to it." >&2
    exit 2
}

# set_up FOLDER EXTRAS: installs graphbench in $venv, unless nothing has changed since last time.
set_up() {
    venv=$root/$1
    stamp=$venv/ready$2-$(echo "$root" | cat - "$root/pyproject.toml" "$root/constraints.txt" |
        cksum | cut -d' ' -f1)
    if [ -e "$stamp" ] && [ -x "$venv/bin/python" ]; then
        return
    fi
    echo "Setting up $venv. This happens once." >&2
    if ! [ -x "$venv/bin/python" ] || ! [ -x "$venv/bin/pip" ]; then
        find_python
        "$python" -m venv --clear "$venv" >&2
    fi
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --constraint "$root/constraints.txt" --editable "$root$2" >&2
    # Compile native's kernels now, and not in the first run.
    "$venv/bin/python" -P -c 'from graphbench_drivers.native import bfs, pagerank, sssp, triangles'
    touch "$stamp"
}
