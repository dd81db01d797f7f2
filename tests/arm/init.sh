#!/bin/busybox sh
# shellcheck shell=sh
# The emulated machine's first process: runs /job.sh in /cyclebook, prints its exit status, and powers off.
/bin/busybox --install -s /bin
export PATH=/usr/bin:/usr/sbin HOME=/tmp
mkdir -p /proc /sys /dev /tmp /etc
chmod 1777 /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts
mount -t devpts devpts /dev/pts
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
ln -s gcc /usr/bin/cc
echo 'root:x:0:0::/tmp:/bin/sh
sshd:x:100:65534::/run/sshd:/bin/false
user:x:1000:1000::/tmp:/bin/sh' >/etc/passwd
ip link set lo up
stty -onlcr

cd /cyclebook && sh /job.sh
echo "job ended with status $?"
poweroff -f
