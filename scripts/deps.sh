#!/bin/sh
# deps.sh GROUP...: installs with apt what those groups lack, or names it on other systems.
# The groups are build, dist, demo, test, matrix, arm, fuzz and lint. With --python, --pytest, --pip or --lldb,
# prints the program to use. With --check before the groups, it installs nothing, and fails if any is missing.
set -eu

missing=
only_checks=
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}
has() { command -v "$1"; }
has_library() { ls /usr/lib*/"$1" || ls /usr/lib/*/"$1"; }
# shellcheck disable=SC2086
has_header() { echo "#include <$1>" | ${CC:-cc} ${CPPFLAGS:-} -E -I/usr/include/libdwarf-0 -I/usr/include/libdwarf-2 -I/usr/include/libdwarf -; }

# The first Python that has the module, which is not imported because that takes seconds.
python_with() {
    for python in ${PYTHON:-} python3 /usr/bin/python3; do
        if "$python" -c "import importlib.util as u; assert u.find_spec('$1')" 2>/dev/null; then
            command -v "$python"
            return
        fi
    done
    return 1
}
has_torch_headers() {
    "$(python_with torch)" -c "import importlib.util as u, os
assert os.path.exists(u.find_spec('torch').submodule_search_locations[0] + '/include/c10/core')"
}
has_symbols_of_libc() {
    id=$(readelf -n "$(${CC:-cc} -print-file-name=libc.so.6)" | sed -n 's/.*Build ID: \(..\)/\1\//p')
    test -e "/usr/lib/debug/.build-id/$id.debug"
}
recent_lldb() {
    for lldb in lldb lldb-22 lldb-21 lldb-20 lldb-19; do
        version=$("$lldb" --version 2>/dev/null | sed -n 's/.*version \([0-9]*\).*/\1/p')
        if [ "${version:-0}" -ge 19 ]; then
            echo "$lldb"
            return
        fi
    done
    return 1
}

for group in "$@"; do
    case $group in
    --python) python_with torch && exit ;;
    --pytest) python_with xdist && exit ;;
    --pip) python_with pip && exit ;;
    --lldb) recent_lldb && exit ;;
    --check) only_checks=yes ;;
    build)
        need make has make
        # shellcheck disable=SC2086
        need gcc ${CC:-cc} --version
        need g++ has c++
        need libelf-dev has_header gelf.h
        need libdwarf-dev has_header libdwarf.h
        need libstb-dev has_header stb/stb_image_write.h
        need libjson-c-dev has_header json-c/json.h
        need libyaml-dev has_header yaml.h
        need libarchive-dev has_header archive.h
        need libxxhash-dev has_header xxhash.h
        ;;
    demo)
        need gdb has gdb
        need python3-torch python_with torch
        need libtorch-dev has_torch_headers
        ;;
    test)
        need check has_header check.h
        need pkg-config has pkg-config
        need clang has clang++
        need gdbserver has gdbserver
        need openmpi-bin has mpirun
        need procps has pgrep
        need zstd has zstd
        need lz4 has lz4
        need xz-utils has xz
        need git has git
        need zsh has zsh
        need fish has fish
        need man-db has man
        need "lldb-19 python3-lldb-19" recent_lldb
        need libeigen3-dev has_header eigen3/signature_of_eigen3_matrix_library
        need libxtensor-dev test -e /usr/include/xtensor/xtensor.hpp
        need libdlpack-dev has_header dlpack/dlpack.h
        need libopencv-core-dev has_header opencv4/opencv2/core/version.hpp
        need python3-dev sh -c 'ls /usr/include/python3*/Python.h'
        need libjemalloc2 has_library libjemalloc.so.2
        need libtcmalloc-minimal4 has_library libtcmalloc_minimal.so.4
        need libmimalloc-dev has_library libmimalloc.so
        need libc6-dbg has_symbols_of_libc
        need locales test -e /usr/share/i18n/locales/de_DE
        need python3-pip python_with pip
        need "python3-pytest python3-pytest-xdist" python_with xdist
        need python3-numpy "$(python_with torch || echo /usr/bin/python3)" -c "import numpy"
        ;;
    matrix)
        need python3-venv "$(python_with xdist || echo /usr/bin/python3)" -c "import ensurepip"
        ;;
    arm)
        need qemu-system-arm has qemu-system-aarch64
        need g++-aarch64-linux-gnu has aarch64-linux-gnu-g++
        need gdb-multiarch has gdb-multiarch
        need mmdebstrap has mmdebstrap
        need linux-source-6.1 test -e /usr/src/linux-source-6.1.tar.xz
        need flex has flex
        need bison has bison
        need bc has bc
        ;;
    dist)
        need dpkg-dev has dpkg-shlibdeps
        need python3-venv python3 -c "import ensurepip"
        ;;
    fuzz)
        need clang has clang
        need libclang-rt-dev sh -c 'ls "$(clang -print-resource-dir)"/lib/*/libclang_rt.fuzzer*'
        ;;
    lint)
        need clang-format has clang-format
        need clang-tidy has clang-tidy
        need clang has clang
        need check has_header check.h
        need python3-venv python3 -c "import ensurepip"
        ;;
    *)
        echo "deps.sh: there is no group $group" >&2
        exit 2
        ;;
    esac
done

[ -n "$missing" ] || exit 0
if ! has apt-get >/dev/null; then
    echo "Install your system's equivalents of these Debian packages:$missing" >&2
    exit 1
fi
if [ -n "$only_checks" ]; then
    echo "Install these packages:$missing" >&2
    exit 1
fi
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Installing$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
