/* One spelling for text that keyboards encode in several ways. */
#pragma once

#include "assay/base/memory.h"

/* The text in NFC. */
const char *text_compose(Arena *arena, const char *text);
