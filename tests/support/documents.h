/* Checks of a text that is laid out as a document. */
#pragma once

#include "assay/text/document.h"

/* Fails unless only markup is hidden, each other character is in one cluster, and no line is too wide. */
void documents_check(Arena *arena, const char *text, const char *lang, int32_t width_col,
                     DocumentOptions options);
