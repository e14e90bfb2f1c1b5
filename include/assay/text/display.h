/* Text from data made safe for a terminal, and measured in cells. */
#pragma once

#include "assay/base/buffer.h"

/* The one sanitiser: cleans the text for display, and turns controls, ESC, bidi overrides, tag
 * characters, invalid bytes and all else without a width into a visible placeholder. */
const char *text_sanitize(Arena *arena, const char *text);
/* The same for a single line: tabs and line breaks become spaces. */
const char *text_sanitize_line(Arena *arena, const char *text);
/* The cells that text_sanitize_line's result takes. */
int32_t text_width_col(const char *text);
/* text_sanitize_line, cut between clusters and ended with an ellipsis if it is wider than that. */
const char *text_fit(Arena *arena, const char *text, int32_t width_col);
/* The same, but cut in the middle: ids and models' names often differ only at their ends. */
const char *text_fit_name(Arena *arena, const char *name, int32_t width_col);

/* For the whole process, like the locale: whether the terminal gives two cells to characters of ambiguous
 * width, such as é. Set it before any layout, and while no other thread measures text. */
void text_set_ambiguous_wide(bool wide);
/* What to send for a cluster's display string: itself, or on such a terminal ASCII for a one-cell sign. */
const char *text_for_cell(const char *display);
