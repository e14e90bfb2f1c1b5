/* Texts for the tests of the text layer. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/base/random.h"
#include "assay/text/layout.h"
#include "support/unit.h"

/* The code points in "5317 4EAC" as UTF-8. */
const char *texts_from_hex(Arena *arena, const char *hex);
/* Up to `most` of the pieces, drawn with replacement. */
const char *texts_random(Arena *arena, Random *random, const char *const *pieces, size_t count, size_t most);
/* Random text in many scripts, with controls, joiners and stray marks. */
const char *texts_mixed(Arena *arena, Random *random, size_t most);
const char *texts_repeat(Arena *arena, const char *piece, size_t times);
/* The sum of the C library's widths. Fails on a character that has none. */
int32_t texts_cells(const char *text);
/* Fails unless each cluster is placed once and no line is too wide. */
void texts_check_layout(Arena *arena, const char *text, const char *lang, int32_t width_col,
                        LayoutOptions options);
