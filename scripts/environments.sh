# Sourced by the other scripts, from the repository's root.

# venv_with EXTRAS: make .venv, with $PYTHON if that is set, and install this checkout in it.
venv_with() {
    [ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --editable ".[$1]"
}

# conda_environment FILE: make .envs/NAME from NAME.yml, unless that same file already made it.
conda_environment() {
    prefix="$PWD/.envs/$(basename "$1" .yml)"
    if ! cmp -s "$1" "$prefix/made-from.yml"; then
        echo "Creating $prefix"
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --file "$1"
        cp "$1" "$prefix/made-from.yml"
    fi
}

# r_environment NAME: make the R environment NAME, and install this checkout in it.
r_environment() {
    conda_environment "reference_r/environments/$1.yml"
    "$prefix/bin/python" -m pip install --quiet --root-user-action ignore \
        --editable ".[reference,examples,formula,rdata]"
}

# lowest_environment PACKAGES: install these in .envs/lowest, from the oldest series declared.
lowest_environment() {
    conda_environment .ci/lowest.yml
    grep -oE '"[a-z0-9-]+(\[[a-z,]+\])?>=[0-9.]+' pyproject.toml | grep -v hatchling |
        sed -E 's/"([a-z0-9-]+).*>=(.*)/\1==\2.*/' >"$prefix/constraints.txt"
    "$prefix/bin/python" -m pip install --quiet --root-user-action ignore \
        --constraint "$prefix/constraints.txt" --editable "$@"
}

# python_in NAME ARGUMENTS: run Python in .envs/NAME, activated so that rpy2 finds its R.
python_in() {
    prefix="$PWD/.envs/$1"
    shift
    micromamba run --prefix "$prefix" python "$@"
}
