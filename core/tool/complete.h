/* The script that turns a shell's completion on. */
#pragma once

#include "tool/tool.h"

/* `completion`: prints it for bash, zsh or fish. */
tool_command tool_completion;
