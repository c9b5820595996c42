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

# Prints the dependencies but for the two largest, which only files and plots need.
first_needs='
import sys, tomllib
listed = tomllib.load(open(sys.argv[1], "rb"))["project"]["dependencies"]
print(*(each for each in listed if not each.startswith(("pyarrow", "matplotlib"))))'

install() {
    # Most of the libraries' modules are never imported, so each is compiled when it first is.
    "$installer" -m pip --python "$venv/bin/python" install --quiet --disable-pip-version-check \
        --no-compile --constraint "$root/constraints.txt" "$@" >&2
}

# set_up FOLDER EXTRAS [first]: installs graphbench in $venv, unless nothing has changed since last
# time. With `first`, it installs only what a run on a generated graph needs.
set_up() {
    unset PYTHONDONTWRITEBYTECODE
    venv=$root/$1
    stamp=$venv/ready$2-$(echo "$root" | cat - "$root/pyproject.toml" "$root/constraints.txt" |
        cksum | cut -d' ' -f1)
    if [ -x "$venv/bin/python" ] && { [ -e "$stamp" ] || [ -e "$stamp${3:-}" ]; }; then
        return
    fi
    if [ -e "${stamp}first" ]; then
        echo "Adding the libraries for files and plots to $venv. This happens once." >&2
    else
        echo "Setting up $venv." >&2
    fi
    find_python
    [ -x "$venv/bin/python" ] || "$python" -m venv --clear --without-pip "$venv" >&2
    installer=$python
    if [ -z "${3:-}" ] || ! "$python" -m pip --python "$venv" --version >/dev/null 2>&1; then
        installer=$venv/bin/python
        "$installer" -m pip --version >/dev/null 2>&1 || "$installer" -m ensurepip >/dev/null
    fi
    if [ -n "${3:-}" ]; then
        install --no-deps --editable "$root" &
        itself=$!
        # shellcheck disable=SC2046
        install --no-warn-conflicts $("$venv/bin/python" -c "$first_needs" "$root/pyproject.toml")
        wait "$itself"
        # The libraries' own tests are a sixth of their size.
        find "$venv"/lib/*/site-packages -type d -name tests ! -path '*/numpy/*' -prune \
            -exec rm -rf {} +
    else
        install --editable "$root$2"
    fi
    # native's kernels compile side by side now, and not one by one in the first run.
    printf '%s\n' sssp,pagerank bfs,triangles | xargs -P 2 -I KERNELS \
        "$venv/bin/python" -P -c 'from graphbench_drivers.native import KERNELS'
    touch "$stamp${3:-}"
}
