/* The forms of answers about several ranks. Each lists as many rows as the detail `limit` says. */
#pragma once

#include "render/page.h"

text_form form_comparison; /* which tensors differ */
text_form form_job;        /* where the ranks are, and the same if there were digests */
