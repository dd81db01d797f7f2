#!/bin/sh
# boot.sh FOLDER COMMAND: runs a shell command on an emulated Neoverse N1, and ends with its exit status.
# FOLDER has what fetch.sh put there and the cross build. The command starts in a copy of the tests and the
# notebooks, with the program in build/.
set -eu

folder=$(cd "$1" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM

archive() {
    cpio --quiet -o -H newc -R 0:0
}

# Unpacking is slow under emulation, so what no test runs is left out.
system_files() {
    find . -path './usr/share/*' ! -path './usr/share/fonts*' -prune -o \
        \( -name gconv -o -name 'lto*' -o -name '*lto-dump*' -o -name 'lib*san.*' -o -name 'libgprofng*' \
        -o -name '*gold' -o -name '*dwp' -o -name '*.a' ! -name 'libgcc*' ! -name '*nonshared.a' \) -prune -o -print
}

mkdir -p "$stage/files/cyclebook/build"
cp -R tests experiments lua "$stage/files/cyclebook"
cp "$folder"/cyclebook* "$stage/files/cyclebook/build"
[ ! -d "$folder/tests" ] || cp -R "$folder/tests" "$stage/files/cyclebook/build"
cp tests/arm/init.sh "$stage/files/init"
printf '%s\n' "$2" >"$stage/files/job.sh"
chmod -R a+rX "$stage/files"
chmod +x "$stage/files/init"
{
    (cd "$folder/root" && system_files | archive)
    (cd "$stage/files" && find . | archive)
} >"$stage/initrd"

# -icount makes the PMU count instructions, and the clock follow them at 2 ns each.
timeout --foreground "${ARM_SECONDS:-900}" qemu-system-aarch64 -M virt -cpu neoverse-n1 -m 2G -accel tcg \
    -icount shift=1,sleep=off -nic none -display none -monitor none -serial stdio -no-reboot \
    -kernel "$folder/kernel" -initrd "$stage/initrd" \
    -append 'console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests' </dev/null |
    tee "$stage/console" | sed -u '/^job ended with status /,$d'

status=$(sed -n 's/^job ended with status \([0-9]*\).*/\1/p' "$stage/console")
[ -n "$status" ] || echo "cyclebook: the emulated machine stopped before its job ended" >&2
exit "${status:-1}"
