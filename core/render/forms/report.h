/* The form of `tensor report`, which keeps to about one screen. */
#pragma once

#include "render/page.h"

text_form form_report;
