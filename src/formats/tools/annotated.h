/* What the readers of other annotation tools' files share. */
#pragma once

#include "assay/formats/format.h"
#include "assay/text/counting.h"
#include "formats/generic/row_parts.h"

/* Stands for no label, in a tool that needs one on each span. */
#define LABEL_NONE "unlabelled"
/* In a span's `extra`: a list of objects with the "start" and "end" of another span, and perhaps a "label".
 */
#define SPAN_RELATIONS "relations"

/* The members that became an item's texts; either may be NULL. */
typedef struct {
    const char *output, *source;
} TextKeys;

/* Makes an item of an object's members, by their usual names and --map. `marked` names those that the file
 * has spans in, and may be NULL. With candidates the item is a question. `keys` may be NULL. ERROR_INPUT. */
bool annotated_read_item(const Reading *reading, Arena *arena, const cJSON *fields, const StringList *marked,
                         CandidateList candidates, Item *item, TextKeys *keys, Error *error);
/* Whether the one text that a tool shows is the item's, which --map can change. If not, that is noted. */
bool annotated_is_target(const Reading *reading, const Item *item, const char *text);
/* A copy of the object without the members named in `dropped` (" id text "). */
cJSON *annotated_without(Arena *arena, const cJSON *json, const char *dropped);

/* A span as a tool gives it. */
typedef struct {
    int32_t start, end;
    const char *quote; /* or NULL */
    Counting usual;    /* how the tool counts */
} Mark;
/* Reads the offsets from two members, and the quote from "text". ERROR_INPUT. */
bool mark_read(const cJSON *json, const char *start_key, const char *end_key, Counting usual, Mark *mark,
               Error *error);
/* Whether some way of counting puts the mark on its quote; then `range` is that place. */
bool mark_find(Arena *arena, const Mark *mark, const char *text, Range *range);
/* The mark in code points. A repair is noted, and so is a count that nothing verifies. ERROR_INPUT. */
bool mark_place(const Reading *reading, Arena *arena, const Mark *mark, const char *text, Range *range,
                Error *error);

/* NULL for LABEL_NONE. */
const char *annotated_label(const char *label);
/* Appends the value, which no tree may own yet, to a list in the span's `extra`, which must be its own. */
void annotated_append(Arena *arena, Span *span, const char *key, cJSON *value);
void annotated_relate(Arena *arena, Span *from, Range to, const char *label);

/* Appends an answer to a task of the type `label`. Several choices make one label, in byte order. */
Verdict *annotated_add_label(Arena *arena, ImportRow *row, const char *rater, const char *question,
                             const cJSON *choices);
/* `places` has an entry for each candidate: the less the better, and 0 for after all others. */
Verdict *annotated_add_ranks(Arena *arena, ImportRow *row, const char *rater, const char *question,
                             const int32_t *places);
/* Appends a skip of the item's ranking, or else of its spans. */
Verdict *annotated_add_skip(Arena *arena, ImportRow *row, const char *rater);
