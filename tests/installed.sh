#!/usr/bin/env bash
# Installs ushapelet outside the checkout, makes the installation read-only, and checks it as a user
# who is not root and has no home to write to. "git" installs the last commit.
#
#   tests/installed.sh [wheel|git] [pinned|newest] [PYTHON]
set -euo pipefail
source=${1:-wheel} versions=${2:-pinned} python=${3:-python3}
checkout=$(cd "$(dirname "$0")/.." && pwd)
case $versions in
  pinned) constraints=$checkout/requirements.txt ;;
  newest) constraints=/dev/null ;;
  *) echo "The versions are pinned or newest, not $versions." >&2; exit 2 ;;
esac

place=$(mktemp -d)
trap 'chmod -R u+w "$place"; rm -rf "$place"' EXIT
"$python" -m venv "$place/env"
cd "$place"
case $source in
  wheel)
    env/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
    package=$(echo dist/*.whl) ;;
  git) package=git+file://$checkout ;;
  *) echo "The source is wheel or git, not $source." >&2; exit 2 ;;
esac
env/bin/pip install --quiet --constraint "$constraints" "$package"

cp "$checkout"/tests/{installed_check,dashboard_driver,light_tab}.py .
chmod -R a+rX,a-w .
env -i HOME="$place" PATH=/usr/bin:/bin env/bin/python installed_check.py
