/* What the writer of a layout that holds only part of a study is given. */
#pragma once

#include "assay/base/map.h"
#include "assay/formats/io/reading.h"

typedef struct {
    Buffer *text;      /* appended to */
    Arena *arena;      /* lasts for the item */
    const char *ref;   /* whose answers are the layout's own */
    StringList raters; /* those asked for beside the reference */
    const Progress *progress;
    Notes notes; /* what the layout could not hold, to be said at the end */
    int64_t written;
    bool is_unguarded; /* no spreadsheet will open the table, so what looks like a formula stays as it is */
    Buffer *companion; /* the format's second file, or NULL if all must go into one */
    StringList meta_keys; /* of all the items, if the format needs them */
    Map seen;             /* the writer's own, in the notes' arena, which lasts for the export */
} Writing;

/* The item is not written, and is named at once. `why` completes "left out ID: ...". */
void writing_leave_out(const Writing *writing, const Item *item, const char *why);
/* Counts one more item for which this is so. */
void writing_note(Writing *writing, const Item *item, const char *message);
/* Says the notes. Fails if items were selected and none could be written. */
bool writing_finish(const Writing *writing, size_t selected, Error *error);
