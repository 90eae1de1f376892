#!/usr/bin/env bash
# Builds a Debian guest with systemd in the new folder $1. Needs root, an amd64 Debian host after `apt-get update`, and
# mmdebstrap, e2fsprogs and openssh-client. The guest has the accounts dev and ops; ops may use sudo.
set -euo pipefail

mkdir "$1"
cd "$1"
ssh-keygen -qt ed25519 -N '' -f id
codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $codename" | sed -n 1p)
unshare --mount mmdebstrap --variant=essential --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
  --include=linux-image-cloud-amd64,tiny-initramfs,systemd-sysv,udev,dbus-user-session,libpam-systemd \
  --include=polkitd,openssh-server,sudo,acl,python3 "$codename" root "$mirror"

for user in dev ops; do chroot root useradd -m -s /bin/bash -p '*' "$user"; done
chroot root systemctl enable systemd-networkd
echo 'ops ALL=(ALL) NOPASSWD: ALL' >root/etc/sudoers.d/ops
echo vm >root/etc/hostname
echo '127.0.0.1 localhost vm' >root/etc/hosts
: >root/etc/resolv.conf
printf '[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\n' >root/etc/systemd/network/vm.network
cp id.pub root/etc/ssh/keys
echo 'AuthorizedKeysFile /etc/ssh/keys' >root/etc/ssh/sshd_config.d/vm.conf
echo "vm $(cat root/etc/ssh/ssh_host_ed25519_key.pub)" >known_hosts

mv root/boot/vmlinuz-* vmlinuz
mke2fs -qt ext4 -d root disk.img 2G
rm -r --one-file-system root
