/* Python's objects as text, with each tensor among them in its one-line form. Each text is
 * printable and in the request's arena. */
#pragma once

#include "python/python.h"
#include "render/options.h"

/* One line of about `room` bytes at most. */
const char *python_text_line(struct python *python, uint64_t object,
                             const struct print_options *options, size_t room);

/* What `tensor print` shows: a module's parameters and buffers, another instance's attributes, and
 * anything else as repr() would. `only_attributes` asks for the attributes of any object. */
const char *python_text_whole(struct python *python, uint64_t object, bool only_attributes,
                              const struct print_options *options);
