/* The forms that show one tensor or item. */
#pragma once

#include "render/page.h"

/* An `item` in the options' style, after the options' message. If `with_header` is true, a tensor
 * gets its header first, and that ends with the `figures` or says `has_unreadable_values`. */
text_form form_values;

/* One pass of a trace: its `time`, `hit` and `expression`; the `figures` of a `tensor`, or else
 * what form_values shows; then any `trouble`, and `why_stop`. */
text_form form_trace_entry;

/* The sizes of `tensor`, as `[2,3]`. */
text_form form_shape;

/* That `tensor` was saved to `path`. */
text_form form_saved;

/* The `picture` of `tensor`; or if it has a `path`, that it was saved there. */
text_form form_plot;
