#!/bin/sh
# Builds demo.cpp against an installed PyTorch, lets it crash, and opens its core in GDB.
set -eu
cd "$(dirname "$0")/.."
ask() { "$(scripts/deps.sh --python)" -c "import os, torch; print($1)"; }
facts=$(ask "int(torch._C._GLIBCXX_USE_CXX11_ABI), torch.__path__[0]")
abi=${facts%% *}
package=${facts#* }
headers=$(dirname "$(realpath "$package/include/c10")")
libraries=$(dirname "$(realpath "$package/lib/libc10.so")")

mkdir -p build/demo
echo "Building against the PyTorch in $package"
c++ -std=c++20 -g -w -DAT_PER_OPERATOR_HEADERS -D_GLIBCXX_USE_CXX11_ABI="$abi" -I"$headers" \
    scripts/demo.cpp -o build/demo/demo -L"$libraries" -Wl,-rpath,"$libraries" \
    -Wl,--allow-shlib-undefined -ltorch_cpu -lc10

# GDB writes the core, because many systems send the kernel's elsewhere.
echo "Running it until it crashes"
gdb -nx -batch -ex run -ex "gcore build/demo/core" build/demo/demo >build/demo/log 2>&1

cat >build/demo/commands <<'COMMANDS'
source plugin/tensorloupe_gdb.py
set trace-commands on
backtrace
print labels
print logits
tensor find labels >= 4
tensor graph logits
COMMANDS
echo "Opening build/demo/core"
gdb -nx -batch -x build/demo/commands build/demo/demo build/demo/core 2>&1 |
    sed -n '/^+backtrace/,$ { s/^+/(gdb) /; p; }'
rm build/demo/commands
