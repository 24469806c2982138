#!/usr/bin/env bash
# Installs the real programs that some tests run. With no argument, all of them.
set -euo pipefail
cd "$(dirname "$0")/.."

# Makes .cache/programs/$1 from the packages that follow. The stamp tells a finished install from an interrupted one.
from_conda_forge() {
  local name=$1 prefix="$PWD/.cache/programs/$1"
  shift
  [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$prefix $*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "Installing $name needs micromamba, which is not on PATH." >&2
    echo "Install micromamba, or install $* yourself and set UAT_TEST_$(tr a-z A-Z <<<"$name") to the program." >&2
    return 1
  fi
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@"
  echo "$prefix $*" >"$prefix/.installed"
}

from_apt() {
  if ! command -v apt-get >/dev/null; then
    echo "apt-get is not on PATH. Install $* with your system's package manager." >&2
    return 1
  fi
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

(($#)) || set -- gitea chromium python redis actionlint
gitea='' python='' actionlint='' debian=()
for name; do
  case $name in
    gitea) [[ ${UAT_TEST_GITEA:-} ]] || gitea=1 ;;
    python) [[ ${UAT_TEST_PYTHON:-} ]] || python=1 ;;
    actionlint) [[ ${UAT_TEST_ACTIONLINT:-} ]] || actionlint=1 ;;
    chromium)
      for program in chromium chromium-headless-shell; do
        command -v "${UAT_TEST_CHROMIUM:-$program}" >/dev/null || debian+=("$program")
      done
      ;;
    redis) command -v "${UAT_TEST_REDIS_SERVER:-redis-server}" >/dev/null || debian+=(redis-server) ;;
    *)
      echo "Unknown program \"$name\". Usage: bash scripts/programs.sh [gitea] [chromium] [python] [redis] [actionlint]" >&2
      exit 2
      ;;
  esac
done

# Each package manager locks its own cache, so the two run side by side and each does one thing at a time.
if ((${#debian[@]})); then from_apt "${debian[@]}"; fi &
apt_job=$!
{
  if [[ $gitea ]]; then from_conda_forge gitea gitea; fi
  if [[ $python ]]; then from_conda_forge python python=3.12 behave pytest-bdd playwright-python; fi
  if [[ $actionlint ]]; then from_conda_forge actionlint actionlint; fi
} &
conda_job=$!

status=0
wait "$apt_job" || status=$?
wait "$conda_job" || status=$?
((status == 0)) && echo "Ready: $*"
exit "$status"
