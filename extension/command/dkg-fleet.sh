#!/bin/sh
# Installed by dkg.fleet. An upgrade writes a new release and then replaces this file.
release=.local/share/dkg-fleet/releases/__RELEASE__

# It serves the home that it lies in, whatever HOME says, but only for that home's owner: sudo would leave root's files.
home=$(CDPATH='' cd -- "${0%/*}/../.." 2>/dev/null && pwd)
# shellcheck disable=SC3067 # every sh has -O
for home in "$home" "$HOME"; do
  [ -O "$home/$release" ] && HOME=$home exec /bin/sh "$home/$release/run-python.sh" "$home/$release/main.py" "$@"
done
echo "This account has no ~/$release. Run dkg-fleet without sudo, or ask whoever manages this machine to set it up again." >&2
exit 1
