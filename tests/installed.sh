#!/usr/bin/env bash
# Installs ushapelet outside the checkout with the newest dependencies (or within PIP_CONSTRAINT),
# makes the installation read-only, and then starts the app and runs a search.
#
#   tests/installed.sh [wheel|git] [PYTHON]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d)
trap 'chmod -R u+w "$place"; rm -rf "$place"' EXIT
cd "$place"

"${2:-python3}" -m venv env
if [ "${1:-wheel}" = wheel ]; then
  env/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
  env/bin/pip install --quiet dist/*.whl
else
  env/bin/pip install --quiet "git+file://$checkout"
fi
cp "$checkout/tests/installed_check.py" .
chmod -R a+rX,a-w .
HOME=$place env -u XDG_CACHE_HOME -u NUMBA_CACHE_DIR env/bin/python installed_check.py
