/* Reports: JSON objects that can also be shown as text. */
#pragma once

#include "base/json.h"
#include "tensor/tensor.h"

/* What `tensor info` says. The caller releases it. */
json_object *report_tensor(const struct tensor *tensor);

/* Null for a stale shape, with null for each size that is not known. */
json_object *report_shape(const struct tensor *tensor);

/* Integers are exact, and a complex number is a pair. */
json_object *report_number(struct arena *arena, enum number_kind kind, union number number);

/* A line for each key, with the values lined up. */
void report_render(json_object *report, struct text *text);
void report_add_value(json_object *value, struct text *text);
