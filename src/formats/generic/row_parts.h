/* Pieces that several readers build their rows from. */
#pragma once

#include "assay/formats/io/reading.h"

/* Copies the object's members into the item's metadata, but for those named in `taken` (" id text "). */
void row_keep_metadata(Arena *arena, const cJSON *json, const char *taken, Item *item);
/* Appends an answer to the spans task. `rater` is NULL to leave the name to the import. */
Verdict *row_add_spans(Arena *arena, ImportRow *row, const char *rater, SpanList spans);
/* The same for an answer that lost spans on the way in. If none is left it is no answer, since it would pass
 * for clean: that is noted, and the result is NULL. */
Verdict *row_add_kept_spans(const Reading *reading, Arena *arena, ImportRow *row, const char *rater,
                            SpanList spans, bool has_lost);
/* Reads two members as whole numbers. Their order, and where the text ends, are not checked. ERROR_INPUT. */
bool row_read_range(const cJSON *json, const char *start_key, const char *end_key, Range *range,
                    Error *error);
/* Has the import verify that the span covers this text, unless it is NULL. */
void row_quote_span(Arena *arena, Span *span, const char *text);
/* Hands over a model's likelihood for each candidate of a probe's item that the study has. The import names
 * the rater. */
bool row_take_likelihoods(Reading *reading, Arena *arena, const Item *item, const double *likelihoods,
                          Error *error);
