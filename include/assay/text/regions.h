/* Countries, which tables spell in several ways. */
#pragma once

#include "assay/base/memory.h"

/* The two capital letters of ISO 3166 for a code of two or three letters or an English name, in any case;
 * and for anything else the text itself. */
const char *region_code(const char *text);
