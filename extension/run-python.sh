# shellcheck shell=sh
# Runs the Python that setup ran on or, if that is gone, another that will do. The arguments are Python's.
# The runtime needs only the standard library, so the developer's packages and PYTHON* variables are kept out.
IFS= read -r python <"${0%/*}/python.path"
[ -x "$python" ] && exec "$python" -EsS "$@"

for python in python3 /opt/homebrew/bin/python3 /usr/local/bin/python3 /usr/bin/python3; do
  "$python" -EsS -c 'import sys; sys.exit(sys.version_info < (3, 9))' </dev/null >/dev/null 2>&1 &&
    exec "$python" -EsS "$@"
done
echo "No Python 3.9 or later was found. Install one as python3." >&2
exit 127
