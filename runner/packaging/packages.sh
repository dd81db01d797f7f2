#!/bin/sh
# The system packages that cyclebook needs, and their installation.
#
#   packages.sh check GROUP...     name what is missing, and fail if anything is
#   packages.sh install GROUP...   install what is missing, with sudo unless run as root
#   packages.sh list               print the table
#
# The groups are build, report, test, lint, bench, deb, fleet, arm and sshd. The last is for the fleet's
# test, and stands apart because installing it starts a server on most systems. `build` includes the
# group that is named after this machine's architecture.
set -eu

# Each row has a group, a test of whether the package is installed (see `present`), and the package's name for apt,
# dnf and pacman.
table() {
    cat <<'END'
build  program:cc               gcc               gcc                     gcc
build  program:as               binutils          binutils                binutils
build  program:pkg-config       pkg-config        pkgconf-pkg-config      pkgconf
build  header:stdio.h           libc6-dev         glibc-devel             glibc
build  lua:5.4                  liblua5.4-dev     lua-devel               lua54
build  header:perfmon/pfmlib.h  libpfm4-dev       libpfm-devel            libpfm
build  header:hpdf.h            libhpdf-dev       libharu-devel           libharu
build  header:csv.h             libcsv-dev        libcsv-devel            libcsv
build  header:gelf.h            libelf-dev        elfutils-libelf-devel   libelf
x86_64 header:Zydis/Zydis.h     libzydis-dev      zydis-devel             zydis
aarch64 header:capstone/arm64.h libcapstone-dev   capstone-devel          capstone
report font:LiberationSerif     fonts-liberation  liberation-fonts        ttf-liberation
report numbered:llvm-mca        llvm              llvm                    llvm
report program:pdftocairo       poppler-utils     poppler-utils           poppler
test   header:cmocka.h          libcmocka-dev     libcmocka-devel         cmocka
test   numbered:lua             lua5.4            lua                     lua54
test   program:pdftotext        poppler-utils     poppler-utils           poppler
test   program:qpdf             qpdf              qpdf                    qpdf
test   program:nasm             nasm              nasm                    nasm
test   archive:libz.a           zlib1g-dev        zlib-static             zlib-static
test   program:script           bsdutils          util-linux-script       util-linux
lint   program:clang-format     clang-format      clang-tools-extra       clang
lint   program:clang-tidy       clang-tidy        clang-tools-extra       clang
lint   program:luacheck         lua-check         luacheck                luacheck
lint   program:shellcheck       shellcheck        ShellCheck              shellcheck
bench  program:c++              g++               gcc-c++                 gcc
bench  library:benchmark        libbenchmark-dev  google-benchmark-devel  benchmark
bench  program:time             time              time                    time
deb    program:dpkg-shlibdeps   dpkg-dev          dpkg-dev                dpkg
fleet  program:env_parallel     parallel          parallel                parallel
fleet  program:ssh              openssh-client    openssh-clients         openssh
sshd   daemon:sshd              openssh-server    openssh-server          openssh
arm    program:aarch64-linux-gnu-gcc  gcc-aarch64-linux-gnu  gcc-aarch64-linux-gnu  aarch64-linux-gnu-gcc
arm    program:qemu-system-aarch64    qemu-system-arm        qemu-system-aarch64    qemu-system-aarch64
arm    program:cpio                   cpio                   cpio                   cpio
arm    program:pkg-config             pkg-config             pkgconf-pkg-config     pkgconf
END
}

on_path() {
    for directory in $(echo "$PATH" | tr ':' ' '); do
        for file in "$directory"/$1; do
            [ -x "$file" ] && return 0
        done
    done
    return 1
}

# Whether a test of the table, KIND:NAME, passes. A numbered program may have a version after its name, as lua5.4 does.
present() {
    name=${1#*:}
    case $1 in
    program:*) on_path "$name" ;;
    daemon:*) (PATH=$PATH:/usr/sbin && on_path "$name") ;;
    numbered:*) on_path "$name" || on_path "${name}[-5][.0-9]*" ;;
    header:*) echo "#if !__has_include(<$name>)
#error
#endif" | ${CC:-cc} -E - >/dev/null 2>&1 ;;
    archive:*) [ -f "$(${CC:-cc} -print-file-name="$name" 2>/dev/null)" ] ;;
    library:*) pkg-config --exists "$name" 2>/dev/null ;;
    lua:*) for library in lua5.4 lua-5.4 lua54 lua; do
        pkg-config --exists "$library >= $name" "$library < 5.5" 2>/dev/null && return 0
    done && false ;;
    font:*) find /usr/share/fonts /usr/local/share/fonts -name "$name-Regular.ttf" 2>/dev/null | grep -q . ;;
    esac
}

manager="apt-get"
on_path apt-get || { on_path dnf && manager=dnf; } || { on_path pacman && manager=pacman; } || manager=

# Prints the packages of the given groups that are not installed.
missing() {
    case " $* " in *" build "*) set -- "$@" "$(uname -m)" ;; esac
    table | while read -r group proof apt dnf pacman; do
        case " $* " in *" $group "*) ;; *) continue ;; esac
        present "$proof" || case $manager in dnf) echo "$dnf" ;; pacman) echo "$pacman" ;; *) echo "$apt" ;; esac
    done | sort -u | tr '\n' ' ' | sed 's/ $//'
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Debian's unnumbered llvm package is an old version, which has no model of recent cores.
newest_llvm() {
    apt-cache search --names-only '^llvm-[0-9]+$' | cut -d' ' -f1 | sort -V | tail -n 1 | grep . || echo llvm
}

install() {
    case $manager in
    apt-get)
        as_root apt-get update -qq || echo "cyclebook: apt-get update failed; trying with the lists at hand" >&2
        for package; do
            shift
            if [ "$package" = llvm ]; then set -- "$@" "$(newest_llvm)"; else set -- "$@" "$package"; fi
        done
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
        ;;
    dnf) as_root dnf install -y "$@" ;;
    pacman)
        case " $* " in *" libcsv "*)
            echo "cyclebook: Arch has libcsv only in the AUR; install it from there, then run this again" >&2
            exit 1
            ;;
        esac
        as_root pacman -S --needed --noconfirm "$@"
        ;;
    *) echo "cyclebook: found no apt-get, dnf or pacman; install their equivalents yourself" >&2 && exit 1 ;;
    esac
}

action=${1:-}
[ $# -eq 0 ] || shift
case $action in
list) table ;;
check | install)
    packages=$(missing "$@")
    [ -n "$packages" ] || exit 0
    if [ "$action" = check ]; then
        echo "cyclebook: missing packages: $packages" >&2
        echo "cyclebook: install them with ${manager:-your package manager}, or run \`make setup\`" >&2
        exit 1
    fi
    echo "cyclebook: installing $packages"
    # shellcheck disable=SC2086 # one word for each package
    install $packages
    ;;
*) sed -n '2,10s/^# \{0,1\}//p' "$0" >&2 && exit 2 ;;
esac
