/* Many slices of one text. Each is sought from the one before, so slices in order cost one walk together. */
#pragma once

#include "assay/text/offsets.h"

/* Starts as {.text = TEXT}, which it borrows and which may be NULL. */
typedef struct {
    const char *text;
    size_t offset_byte;
    int32_t offset_char;
} Slicer;

/* As text_slice. */
const char *slicer_cut(Slicer *slicer, Arena *arena, Range range);
