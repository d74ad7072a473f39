/* The executable's own commands. Each gets the arguments from its name on. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum exit_status { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_PARTIAL, STATUS_SIGNALLED = 128 };

#define CANNOT_START "cannot start: it needs the C.UTF-8 locale, and some memory"

/* An error that is left set is printed. */
typedef int tool_command(int count, char **arguments, struct arena *arena, struct error *error);

tool_command tool_generate, tool_inspect, tool_launch, tool_setup;

#define tool_usage(error, ...) (error_set(error, ERROR_REFUSED, __VA_ARGS__), STATUS_USAGE)
