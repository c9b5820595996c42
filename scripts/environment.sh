# shellcheck shell=sh
# Sourced by the other scripts, which set $root: keeps the checkout's .venv ready.

venv=${root:?}/.venv

find_python() {
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            return
        fi
    done
    echo "error: graphbench needs Python 3.11 or newer. Install it, or set PYTHON to it." >&2
    exit 2
}

# Install graphbench with these extras, such as "[test]", unless nothing has changed since.
set_up() {
    stamp=$venv/ready$1-$(echo "$root" | cat - "$root/pyproject.toml" "$root/constraints.txt" |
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
        --constraint "$root/constraints.txt" --editable "$root$1" >&2
    touch "$stamp"
}
