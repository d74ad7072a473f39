#!/bin/sh
# Builds demo.cpp against an installed PyTorch, lets it crash, and opens its core in GDB. Then lets
# the training run in demo.py die, and asks why.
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

python=$(scripts/deps.sh --python)
printf '\nTraining in Python until the run dies\n'
gdb -nx -batch -ex run -ex "gcore build/demo/run.core" --args "$python" scripts/demo.py \
    >>build/demo/log 2>&1
echo '$ tensorloupe core build/demo/run.core'
build/tensorloupe core build/demo/run.core

printf '\nRunning it again, to stop where the NaN is made\n(gdb) tensor catch nan\n(gdb) run\n'
build/tensorloupe gdb -nx -batch -ex "tensor catch nan" -ex run --args "$python" scripts/demo.py \
    >build/demo/caught 2>&1
grep -q '^Breakpoint 1: ' build/demo/caught
sed -n '/^Breakpoint 1: /,/^At / p' build/demo/caught
