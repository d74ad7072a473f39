/* The text of `tensor whose`. */
#pragma once

#include "render/page.h"

text_form form_owners;
