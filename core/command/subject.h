/* What a command's EXPR stands for, raw pointers included. */
#pragma once

#include "command/command.h"

bool subject_item(struct request *request, const char *expression, struct item *item);

/* It is an error, and null, unless it is a tensor with a dtype and a shape. */
struct tensor *subject_tensor(struct request *request, const char *expression);

/* For a command with two sides: --dtype and --shape describe each side that is not a tensor
 * already. */
struct tensor *subject_side(struct request *request, const char *expression);
bool subject_check_sides(struct request *request);
