#!/usr/bin/env bash
# Builds the environment if needed, then:
#   ./run_all.sh             runs both studies, builds the site, and saves the outputs in notebooks/
#   ./run_all.sh ARGS        `cred run ARGS`, on the bundled study unless they name another
#   ./run_all.sh test        lint, types and tests
#   ./run_all.sh lab         JupyterLab
#   ./run_all.sh exec CMD    any command, in the caller's folder
set -euo pipefail

root="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)"
# R's launcher breaks on a path with a space or an accent, so such a checkout keeps its environment elsewhere.
if LC_ALL=C grep -q '[^A-Za-z0-9_./+-]' <<<"$root"; then
  home="${XDG_CACHE_HOME:-$HOME/.cache}/cred/$(cksum <<<"$root" | cut -d' ' -f1)"
else
  home="$root/build"
fi
env="$home/env"

fetch_micromamba() {
  echo "No conda found. Fetching micromamba from conda-forge."
  python3 -m pip install --quiet --upgrade --target "$home/rattler" py-rattler
  # Python may crash on exit after a good install, so the program itself is the test.
  PYTHONPATH="$home/rattler" python3 - "$home/micromamba" <<'PY' || true
import asyncio, sys, rattler

async def main():
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, sys.argv[1], show_progress=False)

asyncio.run(main())
PY
  [ -x "$home/micromamba/bin/micromamba" ] || { echo "Could not fetch micromamba. Install it or conda, and try again."; exit 2; }
}

wanted() { cat "$root/environment.yml" "$root/pyproject.toml" - <<<"$root" | cksum; }
is_current() { [ "$(cat "$env/.built-from" 2>/dev/null)" = "$(wanted)" ]; }

build_environment() {
  mkdir -p "$home"
  if command -v flock >/dev/null; then
    exec 9>"$home/env.lock"
    flock 9
    is_current && return
  fi
  local conda
  conda="$(type -P micromamba || type -P mamba || type -P conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}")"
  if [ ! -x "$conda" ]; then
    conda="$home/micromamba/bin/micromamba"
    [ -x "$conda" ] || fetch_micromamba
  fi
  echo "Building the environment. This takes a few minutes, once."
  # The sandbox's programs exist only for Linux.
  awk -v system_name="$(uname -s)" '{ print } /^dependencies:/ && system_name == "Linux" { print "  - bubblewrap\n  - socat" }' \
    "$root/environment.yml" >"$home/environment.yml"
  rm -rf "$env"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create --quiet --prefix "$env" --file "$home/environment.yml"
  PYTHONNOUSERSITE=1 "$env/bin/python" -m pip install --quiet --root-user-action ignore --editable "${root}[test]"
  wanted >"$env/.built-from"
}

is_current || (build_environment >&2 </dev/null)
unset PYTHONPATH PYTHONHOME R_HOME R_LIBS
export PATH="$env/bin:$PATH" PYTHONNOUSERSITE=1

case "${1:-}" in
  test)
    cd "$root"
    ruff check .
    ruff format --check .
    mypy
    lint-imports
    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 exec pytest --numprocesses auto --maxprocesses 4 "${@:2}"
    ;;
  lab) cd "$root" && exec jupyter lab "${@:2}" ;;
  exec)
    [ $# -ge 2 ] || { echo "Usage: ./run_all.sh exec CMD [ARGS]" >&2; exit 2; }
    exec "${@:2}"
    ;;
  "") exec cred run --study "$root/data/study.yml" --save ;;
  *) exec cred run --study "$root/data/study.yml" "$@" ;;
esac
