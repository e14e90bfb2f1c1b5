/* What an annotator may add in a `culture` task, and the item and the verdict that come of it.
 *
 * To merge an addition from a file: addition_tidy, then addition_item as the MergeItem's `theirs`, and a
 * verdict with addition_fields among its `given`; merge_pack_item does the rest. To add one as the screen
 * does: work_add. */
#pragma once

#include "assay/core/additions.h"

enum {
    ADDITION_ENTITY_CHARS = 200, /* these two bound the English too */
    ADDITION_CONTEXT_CHARS = 1000,
    MOST_ADDITIONS = 5000 /* of one person, the withdrawn included */
};

/* What is absent is NULL or "". */
typedef struct {
    ItemKind kind;                     /* ITEM_ENTITY or ITEM_CONTEXT */
    const char *lang, *target_culture; /* those of an item that the person was given */
    const char *type;                  /* one that the study has */
    const char *text, *english;        /* a context's have one mask each; the English is optional */
    const char *label, *sentiment;     /* the sentiment is optional */
} Addition;

/* The text as it is kept: in NFC, with single spaces, and a context's mask spelt [MASK]. NULL with an
 * ERROR_INPUT, worded for the annotator, if it is empty, too long or has the wrong number of masks. */
const char *addition_tidy_text(Arena *arena, ItemKind kind, const char *text, Error *error);
/* Does that to its texts. The label is checked with the verdict, by task_validate. */
bool addition_tidy(Arena *arena, Addition *addition, Error *error);

/* The identified item of a tidy addition, with its set and all of its metadata. */
Item addition_item(Arena *arena, const Addition *addition);
/* The fields of the adder's answered verdict. */
cJSON *addition_fields(Arena *arena, const Addition *addition);
/* What the item says of itself, with the corrections and the answer of the verdict, which may be NULL. */
Addition addition_read(const Item *item, const Verdict *verdict);
