# make              builds the library and the executable
# make deps         installs what building needs
# make demo         crashes a small PyTorch program and prints its tensors from the core
# make test         unit tests, then real PyTorch in GDB and LLDB
# make test-matrix  the same scenarios on many releases; MATRIX="name..." picks some
# make lint         formatting, clang-tidy, ruff and mypy

BUILD ?= build
CFLAGS ?= -O2 -g
TABLES ?= $(sort $(wildcard core/layout/tables/*.json))

LANGUAGE := -std=c11 -D_GNU_SOURCE -Icore -Icore/include \
	-isystem /usr/include/libdwarf -isystem /usr/include/libdwarf-0 -isystem /usr/include/libdwarf-2
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Werror
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -MMD -MP $(CPPFLAGS) $(CFLAGS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# json-c is linked in and hidden, so that it cannot meet a debugger's own copy. libdwarf shares
# function names with the libdw inside GDB, so only the executable has it.
LIBRARIES := -l:libjson-c.a -lelf -lstdc++ -lm -ldl -pthread

TOOL_SOURCES := $(wildcard core/tool/*.c)
CORE_SOURCES := $(filter-out $(TOOL_SOURCES),$(wildcard core/*/*.c core/*/*/*.c))
UNIT_SOURCES := $(wildcard tests/unit/*.c)
CORE_OBJECTS := $(CORE_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/tables.o
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/%.o)
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/sanitized/%.o,$(CORE_SOURCES) $(UNIT_SOURCES))

.PHONY: all deps demo test test-unit test-debuggers test-matrix lint format clean FORCE
all: $(BUILD)/libtensorloupe.so $(BUILD)/tensorloupe

$(BUILD)/libtensorloupe.so: $(CORE_OBJECTS)
	$(CC) -shared $(LDFLAGS) -Wl,--exclude-libs,ALL -Wl,-z,defs -o $@ $^ $(LIBRARIES)

$(BUILD)/tensorloupe: $(TOOL_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $^ -ldwarf $(LIBRARIES)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/tables.o
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $$(pkg-config --libs check) $(LIBRARIES)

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
	   echo '.byte 0'; } > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/tables.o: $(BUILD)/tables.s $(TABLES)
	$(CC) -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include $(CORE_OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
