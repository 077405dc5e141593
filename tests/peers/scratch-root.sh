#!/bin/sh
# usage: scratch-root.sh SYSTEM CHECKOUT PEERS
# The first process of new namespaces. It lays memory over the /etc, /usr and /var of SYSTEM, and makes
# that the root. ./mnt and ./tmp are its /mnt and /tmp; nothing else that it writes is kept.
# SIGUSR1 makes it become /sbin/init.
set -eu
system=${1%/} checkout=$2 peers=$3 outside=$PWD

mkdir -p layers mnt tmp
chmod 1777 tmp
mount -t tmpfs -o mode=755 scratch layers
cd layers
mkdir root
mount -t tmpfs -o mode=755 scratch root
for folder in etc usr var; do
    mkdir "root/$folder" "upper.$folder" "work.$folder"
    mount -t overlay -o "lowerdir=$system/$folder,upperdir=upper.$folder,workdir=work.$folder" \
        scratch "root/$folder"
done
cd root
for link in "$system"/*; do [ ! -L "$link" ] || cp -P "$link" .; done
mkdir -p dev home mnt opt/peers/usr proc root run srv sys tmp .old
for folder in dev run usr/local ".$checkout"; do
    [ ! -d "$folder" ] || mount -t tmpfs -o mode=755 scratch "$folder"
done
mount --bind "$outside/mnt" mnt
mount --bind "$outside/tmp" tmp
[ ! -d "$peers/usr" ] || mount --bind -o ro "$peers/usr" opt/peers/usr

for device in full null random tty urandom zero; do
    touch "dev/$device" && mount --bind "/dev/$device" "dev/$device"
done
mkdir -m 1777 dev/pts dev/shm run/lock
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 scratch dev/pts
ln -s pts/ptmx /proc/self/fd dev
ln -s fd/0 dev/stdin && ln -s fd/1 dev/stdout && ln -s fd/2 dev/stderr

# The kernel's settings are those of the real machine, so neither a package nor systemd may touch them.
mount -t proc scratch proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro scratch sys

hostname scratch
ip link set lo up
rm -f etc/hosts etc/hostname
echo '127.0.0.1 localhost scratch' >etc/hosts
pivot_root . .old
cd /
umount -l /.old
exec env -i container=scratch /bin/sh -c '
    trap "exec /sbin/init" USR1
    : >/mnt/ready
    while :; do /bin/sleep 3600 & wait; done'
