#!/bin/sh
# Installed by dkg.fleet. An upgrade writes a new release and then replaces this file.
release="$HOME/.local/share/dkg-fleet/releases/__RELEASE__"
exec /bin/sh "$release/run-python.sh" "$release/main.py" "$@"
