#!/bin/sh
# portable_wheel.sh BUILD OUT: builds the manylinux wheel for this processor into OUT.
# `make dist` runs it, once BUILD has the packagers and the toolchain.
set -eu
cd "$(dirname "$0")/.."
build=$1/portable
toolchain=$1/toolchain
tree=$build/tree
private=$tree/libexec/tensorloupe
notices=$tree/share/doc/tensorloupe/third-party
tools=$toolchain/bin/$(uname -m)-conda-linux-gnu
PATH=$(realpath "$1")/packagers/bin:$PATH

compile() {
    # The toolchain lacks stb, and its elf.h is too old to name all processors and notes of a core.
    mkdir -p "$build/include"
    cp /usr/include/stb/stb_image_write.h "$build/include"
    echo '#include_next <elf.h>' >"$build/include/elf.h"
    awk '$1 == "#define" && $2 ~ /^(EM|NT)_/ { print $1, $2, $3 }' /usr/include/elf.h >>"$build/include/elf.h"
    archives=
    for name in json-c yaml archive lz4 lzma bz2 stdc++; do
        archives="$archives -l:lib$name.a"
    done
    make -s -j"$(nproc)" wheel-tree BUILD="$build" DESTDIR="$tree" CC="$tools-gcc" \
        HEADERS="-isystem $build/include -isystem $toolchain/include" CPPFLAGS= CFLAGS=-O2 \
        EXTRA_SOURCES="package/archive_charset.c package/archive_no_decryption.c" \
        LDFLAGS="-s -static-libgcc -L$toolchain/lib -Wl,--as-needed,-z,relro,-z,now" \
        LIBRARIES="$archives -lelf -lzstd -lz -lm -ldl -pthread -Wl,--wrap=nl_langinfo"
}

# A debugger may hold its own libelf, zlib and Zstandard, and a symbol goes to the first library
# that has its name. So our copies get other names, for their files and for each of their symbols.
add_libraries() {
    symbols=$private/renamed-symbols.txt
    cp "$toolchain/lib/libdwarf.so.2" "$private"
    for name in elf z zstd; do
        copy=lib$name-tensorloupe.so
        cp "$toolchain/lib/lib$name.so.1" "$private/$copy"
        patchelf --set-soname "$copy" "$private/$copy"
        "$tools-nm" -D --defined-only --without-symbol-versions "$private/$copy" |
            awk '$2 != "A" { print $3, "tensorloupe_" $3 }' >>"$symbols"
    done
    for file in "$private/tensorloupe" "$private"/*.so*; do
        patchelf --rename-dynamic-symbols "$symbols" "$file"
        for name in elf z zstd; do
            patchelf --replace-needed "lib$name.so.1" "lib$name-tensorloupe.so" "$file"
        done
        # Unlike a RUNPATH, this goes before LD_LIBRARY_PATH.
        # shellcheck disable=SC2016
        patchelf --force-rpath --set-rpath '$ORIGIN' "$file"
    done
    # The compiler has put the toolchain's folder there. Removing that alone would leave its text.
    patchelf --force-rpath --set-rpath '' "$tree/bin/tensorloupe"
    patchelf --remove-rpath "$tree/bin/tensorloupe"
}

add_notices() {
    cp -r "$toolchain/notices" "$notices"
    mkdir "$notices/gcc" "$notices/stb"
    cp "$toolchain/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION" "$notices/gcc"
    # That exception and the LGPL 3 are both additions to it.
    cp /usr/share/common-licenses/GPL-3 "$notices/gcc"
    cp /usr/share/common-licenses/GPL-3 "$notices/elfutils"
    sed -n '/^This software is available under/,/^\*\//p' "$build/include/stb_image_write.h" |
        sed '$d' >"$notices/stb/LICENSE"
}

# auditwheel gives the wheel its tag, and refuses if anything in it needs a newer system.
pack() {
    TENSORLOUPE_WHEEL_TREE=$(realpath "$tree") hatchling build -t wheel -d "$build/untagged" &&
        auditwheel repair --plat "manylinux_2_17_$(uname -m)" --only-plat -w "$1" "$build"/untagged/*.whl
}

rm -rf "$tree" "$build/untagged"
compile
add_libraries
add_notices
said=$(pack "$2" 2>&1) || { echo "$said" >&2 && exit 1; }
