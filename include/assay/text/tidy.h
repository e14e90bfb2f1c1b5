/* Text that is gathered to make new items, in one plain form. */
#pragma once

#include "assay/base/memory.h"

/* Composed (NFC), with one space for each run of white space and controls, and none at either end. */
const char *text_tidy(Arena *arena, const char *text);
