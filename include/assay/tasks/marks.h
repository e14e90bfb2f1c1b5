/* Editing a person's spans on one output: the rules of the `spans` task that need no screen. */
#pragma once

#include "assay/core/verdict.h"
#include "assay/text/segment.h"

typedef struct {
    Range range; /* as it was suggested */
    bool is_accepted;
} Decision;

/* An index into `spans` holds until the next edit; spans.count stands for none. */
typedef struct {
    Arena *arena;
    SpanList spans; /* in reading order; they may overlap, but no edit makes two the same */
    LIST(Decision) decisions;
} Marks;

typedef enum { EDGE_GROW_START, EDGE_SHRINK_START, EDGE_SHRINK_END, EDGE_GROW_END } EdgeMove;

/* Edits leave the verdict, which may be NULL, as it is. Its strings are borrowed. */
Marks marks_read(Arena *arena, const Verdict *verdict);
/* The spans, and under the field "suggestions" what was decided. `fields` is never NULL. */
Verdict marks_write(const Marks *marks);

/* Gives the fields a count of no decisions, unless they have one. */
void marks_open_tally(cJSON *fields);

/* The span under the cursor: the one with the preferred range if it is there, else the shortest. */
size_t marks_find(const Marks *marks, Range cursor, Range preferred);
/* Relabels the span with exactly that range, or adds one. Returns its index. */
size_t marks_label(Marks *marks, Range range, const char *label);
void marks_delete(Marks *marks, size_t index);
/* Moves one end by one of `steps`, the text's words or letters, and keeps the label, links and note. False
 * if the text ends, nothing would be left, or another span has that range. *index follows the span. */
bool marks_resize(Marks *marks, size_t *index, EdgeMove move, const SegmentList *steps);

/* Adds the place to the span's links. A link that it overlaps gives way to it. */
void marks_link(Marks *marks, size_t index, Range place);
/* Removes the span's links that overlap the place; false if there is none. */
bool marks_unlink(Marks *marks, size_t index, Range place);
bool marks_is_linked(const Span *span, Range place);

/* The suggestions that are neither decided nor touched by a span of the person's, in reading order. */
SpanList marks_pending(const Marks *marks, const SpanList *suggestions);
/* Accepting takes the range and the label, and none of the scorer's links, scores or reasons. */
void marks_decide(Marks *marks, const Span *suggestion, bool is_accepted);

/* The range without the white space at its ends; it may come out empty. */
Range marks_trim(const char *text, Range range);
