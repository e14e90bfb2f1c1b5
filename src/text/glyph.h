/* What is drawn for one cluster of a text. */
#pragma once

#include "icu.h"

typedef enum { GLYPH_TEXT, GLYPH_PLACEHOLDER, GLYPH_TAB, GLYPH_LINE_BREAK } GlyphKind;

typedef struct {
    const char *display; /* a space for a tab or a line break; empty for what is invisible by design */
    int32_t width_col;
    GlyphKind kind;
    bool is_complex;
} Glyph;

/* `display` is static or in the arena. */
Glyph glyph_of(Arena *arena, const char *text, Segment cluster);
/* wcwidth, whatever the locale of the process is. */
int32_t glyph_width_col(uint32_t code_point);
/* Whether the terminal gives it two cells where wcwidth says one. */
bool glyph_is_widened(uint32_t code_point);
/* An Indic cluster with a blank cell after each virama and at its end; any other as it is. */
Glyph glyph_spread(Arena *arena, Glyph glyph);
