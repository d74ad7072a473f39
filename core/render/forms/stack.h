/* The text of `tensor stack`. */
#pragma once

#include "render/page.h"

text_form form_stack;
