#!/bin/sh
# Installed by dkg.fleet. It runs the account's current release.
# It serves the home that it lies in, whatever HOME says, but only for that home's owner: sudo would leave root's files.
home=$(CDPATH='' cd -- "${0%/*}/../.." 2>/dev/null && pwd)
# shellcheck disable=SC3067 # every sh has -O
for home in "$home" "$HOME"; do
  for data in "$home/.dkg-fleet" "$home/.local/share/dkg-fleet"; do
    [ -O "$data/current" ] && read -r name <"$data/current" && release=$data/releases/$name && [ -d "$release" ] &&
      HOME=$home exec /bin/sh "$release/run-python.sh" "$release/main.py" "$@"
  done
done
echo "This account has no release in ~/.local/share/dkg-fleet. Run dkg-fleet without sudo, or ask whoever manages this machine to set it up again." >&2
exit 1
