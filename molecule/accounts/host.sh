#!/bin/sh
# Runs a command beside an ssh host that has the accounts ops, ada and grace, and no setfacl.
# All of it lives in namespaces of its own, and goes when the command ends.
set -eu
[ "$$" = 1 ] || exec unshare --net --mount --pid --fork --mount-proc --kill-child sh "$0" "$@"

mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/sshd /run/etc /run/work /run/homes
mount -t overlay overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/work /etc
if setfacl=$(command -v setfacl); then mount --bind /bin/false "$setfacl"; fi
for account in ops ada grace; do
  useradd --no-log-init --create-home --home-dir "/run/homes/$account's home" --password '*' "$account"
done
echo 'ops ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/ops

# The system's Python need not have Hermes' parsers, and the accounts may not reach the checkout's.
/usr/bin/python3 -m venv --without-pip /run/hermes
for package in yaml dotenv; do
  cp -R "$(python -c "import $package; print($package.__path__[0])")" /run/hermes/lib/python*/site-packages
done

ip link set lo up
ssh-keygen -qt ed25519 -N '' -f /run/key
echo "* $(cat /run/key.pub)" >/etc/ssh/ssh_known_hosts
/usr/sbin/sshd -f /dev/null -h /run/key -o AuthorizedKeysFile=/run/key.pub -o StrictModes=no

cat >/run/hosts <<INVENTORY
shared ansible_host=127.0.0.1 ansible_user=ops ansible_python_interpreter=/usr/bin/python3
[all:vars]
ansible_ssh_private_key_file=/run/key
ansible_ssh_args=-F /dev/null -o ControlMaster=auto -o ControlPersist=60 -o ControlPath=/run/ssh-socket
hermes_adapter_hermes_python=/run/hermes/bin/python
ansible_become=true
ansible_become_user=root
INVENTORY
ACCOUNTS_INVENTORY=/run/hosts "$@"
