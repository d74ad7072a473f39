# make              builds the library and the executable
# make deps         installs what building needs
# make install      into PREFIX (/usr/local), under DESTDIR if that is set; make uninstall undoes it
# make dist         a source tarball, a .deb and a manylinux wheel, in build/dist
# make demo         crashes a small PyTorch program and a training run, and says why from their cores
# make test         unit tests, then real PyTorch in GDB and LLDB, less the tests marked slow
# make test-all     those too, the demo, the short fuzz pass, the oldest and newest PyTorch, and aarch64
# make test-debugger  only the debugger tests, slow ones too; TESTS="file or -k words" picks some
# make test-matrix  the same scenarios on many releases; MATRIX="name..." picks some
# make test-arm     aarch64 under QEMU, natively and from its cores; ARM=folder keeps the machine
# make test-gpu     real CUDA tensors, live and dumped: it needs a GPU, nvcc, cuda-gdb, PyTorch and pytest
# make fuzz         five minutes on each parser; FUZZ="--seconds 0" is the short, seeded pass
# make lint         both compilers' warnings, clang-format, clang-tidy, ruff and mypy; make format fixes the layout
# make bench        speed, as ratios to PyTorch, plain reading and other tools; PYTHON=... picks the PyTorch
# make docs         regenerates the command reference and the man page

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
TABLES ?= $(sort $(wildcard core/layout/tables/*.json))
DESCRIPTIONS := $(sort $(wildcard core/adapters/described/libraries/*.yaml))

HEADERS := -isystem /usr/include/stb \
	-isystem /usr/include/libdwarf -isystem /usr/include/libdwarf-0 -isystem /usr/include/libdwarf-2
LANGUAGE := -std=c11 -ffp-contract=off -D_GNU_SOURCE -Icore -Icore/include $(HEADERS)
# A new compiler's warning must not stop a user's build. `make lint` makes warnings errors.
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -MMD -MP $(CPPFLAGS) $(CFLAGS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# json-c and libyaml are linked in and hidden, so that they cannot meet a debugger's own copies.
# Some systems have no such archives, and there they are shared.
# libdwarf shares function names with the libdw inside GDB, so only the executable has it.
archive_or_shared = $(or $(filter /%,$(shell $(CC) $(LDFLAGS) -print-file-name=lib$(1).a)),-l$(1))
LIBRARIES := $(call archive_or_shared,json-c) $(call archive_or_shared,yaml) \
	-larchive -lelf -lstdc++ -lm -ldl -pthread

TOOL_SOURCES := $(wildcard core/tool/*.c)
CORE_SOURCES := $(filter-out $(TOOL_SOURCES),$(wildcard core/*/*.c core/*/*/*.c))
UNIT_SOURCES := core/tool/hold.c core/tool/plain_host.c $(wildcard tests/unit/*.c)
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(CORE_SOURCES) $(EXTRA_SOURCES)) $(BUILD)/tables.o
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/%.o)
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/sanitized/%.o,$(CORE_SOURCES) $(UNIT_SOURCES))

FUZZ_SOURCES := $(CORE_SOURCES) core/tool/plain_host.c $(wildcard tests/fuzz/*.c)
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=$(BUILD)/fuzz/%.o)
FUZZ_WRAPPED := open child_run output_file_open catalog_find space_read space_read_unsigned
FUZZ ?= --seconds 300

C_FILES = $(wildcard core/*/*.[ch] core/*/*/*.[ch] package/*.c tests/*/*.[ch])
CPP_FILES = $(wildcard scripts/*.cpp tests/*/*.cpp tests/*/*.cu)
LINTERS := $(BUILD)/linters/bin
TIDIED = $(patsubst %.c,$(BUILD)/tidy/%.passed,$(filter %.c,$(C_FILES)))
TESTS ?= tests/debugger
WHEELS := $(BUILD)/safetensors $(BUILD)/nvrtc $(BUILD)/cccl-12 $(BUILD)/cccl-13
JOBS := $(shell nproc)
export PYTHONDONTWRITEBYTECODE := 1

.PHONY: all deps install install-shared uninstall wheel-tree dist demo test test-all test-unit test-debugger test-matrix
.PHONY: test-arm test-gpu fuzz bench lint tidy format docs clean FORCE
all: $(BUILD)/libtensorloupe.so $(BUILD)/tensorloupe

$(BUILD)/libtensorloupe.so: $(CORE_OBJECTS)
	$(CC) -shared $(LDFLAGS) -Wl,--exclude-libs,ALL -Wl,-z,defs -o $@ $^ $(LIBRARIES)

$(BUILD)/tensorloupe: $(TOOL_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $^ -ldwarf -lresolv $(LIBRARIES)

$(BUILD)/launcher: $(BUILD)/package/launcher.o
	$(CC) $(LDFLAGS) -o $@ $^

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/tables.o
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $$(pkg-config --libs check) $(LIBRARIES)

$(BUILD)/fuzz/fuzzer: $(FUZZ_OBJECTS) $(BUILD)/tables.o
	clang $(SANITIZE) -fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(LIBRARIES)

# Tracing the PNG compressor would take nine tenths of the fuzzer's time.
$(BUILD)/fuzz/%.o: COVERAGE := -fsanitize=fuzzer-no-link
$(BUILD)/fuzz/core/render/stb.o: COVERAGE := -O2 -fno-sanitize=all
$(BUILD)/fuzz/%.o: %.c
	@mkdir -p $(@D)
	clang $(LANGUAGE) -MMD -MP -O1 -g $(SANITIZE) $(COVERAGE) -c -o $@ $<

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/sanitized/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -O1 $(SANITIZE) -c -o $@ $<

# Rewritten only when the list changes, so that removing a table rebuilds too.
$(BUILD)/tables.s: FORCE
	@mkdir -p $(@D)
	@{ printf '.section .note.GNU-stack,""\n.section .rodata\n'; \
	   printf '.global embedded_tables\n.hidden embedded_tables\nembedded_tables:\n'; \
	   for table in $(TABLES); do printf '.incbin "%s"\n.byte 0\n' $$table; done; \
	   printf '.byte 0\n.global embedded_descriptions\n.hidden embedded_descriptions\nembedded_descriptions:\n'; \
	   for file in $(DESCRIPTIONS); do printf '.asciz "%s"\n.incbin "%s"\n.byte 0\n' $$(basename $$file .yaml) $$file; done; \
	   printf '.byte 0\n'; } > $@.$$$$; \
	if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

$(BUILD)/tables.o: $(BUILD)/tables.s $(TABLES) $(DESCRIPTIONS)
	$(CC) -c -o $@ $<

deps:
	@scripts/deps.sh build

# Everything finds its parts beside itself, so the installed tree can be moved.
ROOT = $(DESTDIR)$(PREFIX)
PRIVATE = $(ROOT)/lib/tensorloupe
MAN_PAGE := docs/tensorloupe.1
install: install-shared
	ln -sf ../lib/tensorloupe/tensorloupe "$(ROOT)/bin/tensorloupe"

# What a wheel has too.
install-shared: all
	install -D -t "$(PRIVATE)" $(BUILD)/tensorloupe $(BUILD)/libtensorloupe.so
	install -D -m 644 -t "$(PRIVATE)/plugin" plugin/*.py
	install -D -m 644 -t "$(PRIVATE)/scripts" scripts/completion.*
	install -D -m 644 -t "$(ROOT)/include" core/include/tensorloupe.h
	install -D -m 644 -t "$(ROOT)/share/doc/tensorloupe" README.md
	install -D -m 644 -t "$(ROOT)/share/doc/tensorloupe/docs" $(filter-out $(MAN_PAGE),$(wildcard docs/*))
	install -D -m 644 -t "$(ROOT)/share/man/man1" $(MAN_PAGE)
	install -D -m 644 scripts/completion.bash "$(ROOT)/share/bash-completion/completions/tensorloupe"
	install -D -m 644 scripts/completion.zsh "$(ROOT)/share/zsh/site-functions/_tensorloupe"
	install -D -m 644 scripts/completion.fish "$(ROOT)/share/fish/vendor_completions.d/tensorloupe.fish"
	test -d "$(ROOT)/bin" || install -d "$(ROOT)/bin"

uninstall:
	rm -rf "$(PRIVATE)" "$(ROOT)/share/doc/tensorloupe"
	rm -f "$(ROOT)/bin/tensorloupe" "$(ROOT)/include/tensorloupe.h" "$(ROOT)/share/man/man1/tensorloupe.1"
	rm -f "$(ROOT)/share/bash-completion/completions/tensorloupe" "$(ROOT)/share/zsh/site-functions/_tensorloupe"
	rm -f "$(ROOT)/share/fish/vendor_completions.d/tensorloupe.fish"

# What pip puts into an environment, in DESTDIR. A wheel can hold no link, so bin has a launcher, and
# `pip install --target` drops a folder that is called lib. pip would not uninstall the bytecode that
# a debugger's Python writes, so a file takes the name of the folder for it.
wheel-tree: ROOT = $(DESTDIR)
wheel-tree: PRIVATE = $(ROOT)/libexec/tensorloupe
wheel-tree: install-shared $(BUILD)/launcher
	install $(BUILD)/launcher "$(ROOT)/bin/tensorloupe"
	touch "$(PRIVATE)/plugin/__pycache__"

$(BUILD)/packagers/installed: package/requirements.txt
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install -q --disable-pip-version-check -r $<
	touch $@

$(BUILD)/toolchain/installed: $(BUILD)/packagers/installed package/toolchain.py package/notices.md
	rm -rf $(@D) $(BUILD)/portable
	$(BUILD)/packagers/bin/python package/toolchain.py $(@D)
	touch $@

dist:
	@scripts/deps.sh build dist
	@$(MAKE) -s -j$(JOBS) all $(BUILD)/toolchain/installed
	@scripts/dist.sh $(BUILD)

demo:
	@scripts/deps.sh build demo
	@$(MAKE) -s -j$(JOBS) all
	@scripts/demo.sh

# Debian has no safetensors. Its one wheel serves every Python, and goes into no installation.
$(BUILD)/safetensors:
	"$$(scripts/deps.sh --pip)" -m pip install -q --root-user-action ignore --no-deps --target $@ safetensors==0.8.0

# NVIDIA's compiler, which needs no GPU, makes the kernels for the tests' GPU dumps.
$(BUILD)/nvrtc:
	"$$(scripts/deps.sh --pip)" -m pip install -q --root-user-action ignore --no-deps --target $@ nvidia-cuda-nvrtc==13.0.88

# The headers of CUDA 12 and 13 have different implementations of mdspan, which g++ compiles.
$(BUILD)/cccl-12:
	"$$(scripts/deps.sh --pip)" -m pip install -q --root-user-action ignore --no-deps --target $@ nvidia-cuda-cccl-cu12==12.9.27

$(BUILD)/cccl-13:
	"$$(scripts/deps.sh --pip)" -m pip install -q --root-user-action ignore --no-deps --target $@ nvidia-cuda-cccl==13.3.5.0.6

test:
	@scripts/deps.sh build demo test dist
	@$(MAKE) -s -j$(JOBS) test-unit all $(WHEELS)
	@$(MAKE) -s test-debugger TESTS='tests/debugger -m "not slow"'
	@echo "The tests marked slow were left out. make test-all runs them."

# The rows are the oldest layout, with the other libraries; and the newest, as a pip wheel in
# GDB 18 and LLDB 21; every Python; cuda-gdb; and aarch64. A step that fails does not hide the later ones.
test-all:
	@scripts/deps.sh build demo test dist matrix fuzz
	@$(MAKE) -s -j$(JOBS) all $(BUILD)/unit-tests $(BUILD)/fuzz/fuzzer $(WHEELS)
	@$(MAKE) -s -k -j1 test-unit demo test-debugger fuzz test-matrix test-arm \
		TESTS=tests/debugger FUZZ="--seconds 0" MATRIX="conda-1.13.1 pip-2.16.0 pythons onnxruntime cuda-gdb"

test-unit: $(BUILD)/unit-tests
	$<

test-debugger:
	@scripts/deps.sh build demo test dist
	@$(MAKE) -s -j$(JOBS) all $(WHEELS)
	"$$(scripts/deps.sh --pytest)" -m pytest -q -n $(JOBS) $(TESTS) \
		--python="$$(scripts/deps.sh --python)" --lldb="$$(scripts/deps.sh --lldb)"

test-matrix:
	@scripts/deps.sh build demo test matrix
	@$(MAKE) -s -j$(JOBS) all $(WHEELS)
	"$$(scripts/deps.sh --pytest)" scripts/matrix.py $(MATRIX) \
		--python="$$(scripts/deps.sh --python)" --lldb="$$(scripts/deps.sh --lldb)"

ARM ?= $(BUILD)/arm-machine
test-arm:
	@scripts/deps.sh build demo test arm
	@$(MAKE) -s -j$(JOBS) all
	"$$(scripts/deps.sh --pytest)" scripts/arm_machine.py $(ARM)
	TENSORLOUPE_TEST_TIMEOUT=900 "$$(scripts/deps.sh --pytest)" -m pytest -q -n $(JOBS) tests/debugger/test_aarch64.py --arm=$(ARM) \
		--python="$$(scripts/deps.sh --python)" --lldb="$$(scripts/deps.sh --lldb)"

# It installs nothing, since such machines are often closed. For a build that was made elsewhere, use
# `make -o all test-gpu`. It leaves a small real dump in GPU_SAMPLES.
CUDA_GDB ?= cuda-gdb
GPU_SAMPLES ?= $(BUILD)/gpu-samples
test-gpu: all
	@nvidia-smi -L || { echo "make test-gpu needs an NVIDIA GPU and its driver" >&2; exit 1; }
	"$$(scripts/deps.sh --python)" -m pytest -q tests/debugger/test_real_gpu.py \
		--cuda-gdb="$(CUDA_GDB)" --real-gpu="$(GPU_SAMPLES)"

fuzz:
	@scripts/deps.sh build demo test fuzz
	@$(MAKE) -s -j$(JOBS) all $(BUILD)/fuzz/fuzzer $(WHEELS)
	PYTHONPATH=tests/debugger python3 tests/fuzz/fuzz.py --python="$$(scripts/deps.sh --python)" $(FUZZ)

BENCHMARK := PYTHONPATH=tests/debugger python3 tests/benchmark
NEWEST_PYTHON := --python="$$("$$(scripts/deps.sh --pytest)" scripts/matrix.py --python-for-benchmark)"
RECENT_LLDB := --lldb="$$(scripts/deps.sh --lldb)"
bench:
	@scripts/deps.sh build demo test matrix
	@$(MAKE) -s -j$(JOBS) all
	$(BENCHMARK)/scans.py $(NEWEST_PYTHON) $(RECENT_LLDB)
	$(BENCHMARK)/search.py $(NEWEST_PYTHON) $(RECENT_LLDB)
	$(BENCHMARK)/bench.py $(NEWEST_PYTHON) $(RECENT_LLDB)
	$(BENCHMARK)/gpu_dump.py
	$(BENCHMARK)/names.py $(NEWEST_PYTHON)
	$(BENCHMARK)/ranks.py $(NEWEST_PYTHON)
	$(BENCHMARK)/catching.py $(NEWEST_PYTHON) $(RECENT_LLDB)

$(LINTERS)/ruff:
	@scripts/deps.sh build lint
	python3 -m venv $(BUILD)/linters
	$(LINTERS)/pip install -q ruff==0.17.8 mypy==2.5.0 types-gdb==16.3.0.20260712

lint: $(LINTERS)/ruff
	@clang-format --dry-run -Werror $(C_FILES) $(CPP_FILES)
	$(LINTERS)/ruff check -q .
	$(LINTERS)/ruff format -q --check .
	$(LINTERS)/mypy
	@$(MAKE) -s -k -j$(JOBS) tidy

# clang-tidy takes minutes over everything, so a file is checked again only when it has changed.
tidy: $(TIDIED)
$(BUILD)/tidy/%.passed: %.c .clang-tidy
	@mkdir -p $(@D)
	@found=$$(clang-tidy --quiet $< -- $(LANGUAGE) 2>&1) || { echo "$$found"; exit 1; }
	@clang $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only $<
	@gcc $(LANGUAGE) $(WARNINGS) -Werror -O2 -MMD -MP -MT $@ -MF $(@:.passed=.d) -S -o /dev/null $<
	@touch $@

format: $(LINTERS)/ruff
	@clang-format -i $(C_FILES) $(CPP_FILES)
	$(LINTERS)/ruff format -q .

docs: $(BUILD)/tensorloupe
	$< reference > docs/commands.md
	$< manual > $(MAN_PAGE)

clean:
	rm -rf $(BUILD)

-include $(CORE_OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d) $(FUZZ_OBJECTS:.o=.d)
-include $(TIDIED:.passed=.d)
