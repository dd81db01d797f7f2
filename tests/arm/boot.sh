#!/bin/sh
# boot.sh FOLDER TREE COMMAND QEMU-OPTION...: runs a shell command on an emulated Neoverse N1, and ends with its
# exit status. FOLDER has what fetch.sh put there. The command starts in a copy of TREE.
set -eu

folder=$1 tree=$2 command=$3
shift 3
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM

archive() {
    cpio --quiet -o -H newc -R 0:0
}

# Unpacking is slow under emulation, so what no test runs is left out.
system_files() {
    find . \( -path ./usr/share/doc -o -path ./usr/share/man -o -name locale -o -name 'lto[1-]*' \
        -o -name '*lto-dump*' -o -name 'libgprofng*' -o -name '*gold' -o -name '*dwp' \
        -o -name '*.a' -size +100k ! -name 'libgcc*' \) -prune -o -print
}

mkdir "$stage/files"
cp -a "$tree" "$stage/files/cyclebook"
cp tests/arm/init.sh "$stage/files/init"
printf '%s\n' "$command" >"$stage/files/job.sh"
chmod -R a+rX "$stage/files"
chmod +x "$stage/files/init"
{
    (cd "$folder/root" && system_files | archive)
    (cd "$stage/files" && find . | archive)
} >"$stage/initrd"

timeout --foreground "${ARM_SECONDS:-900}" qemu-system-aarch64 -M virt -cpu neoverse-n1 -accel tcg "$@" \
    -nic none -display none -monitor none -serial stdio -no-reboot \
    -kernel "$folder/kernel" -initrd "$stage/initrd" \
    -append 'console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests' </dev/null |
    tee "$stage/console" | sed -u '/^job ended with status /,$d'

status=$(sed -n 's/^job ended with status \([0-9]*\).*/\1/p' "$stage/console")
[ -n "$status" ] || echo "cyclebook: the emulated machine stopped before its job ended" >&2
exit "${status:-1}"
