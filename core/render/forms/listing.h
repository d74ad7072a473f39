/* The text of `tensor list`. */
#pragma once

#include "render/page.h"

text_form form_listing;
