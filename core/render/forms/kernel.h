/* The text of `tensor kernel`. */
#pragma once

#include "render/page.h"

text_form form_kernel;
