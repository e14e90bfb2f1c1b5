/* Tagging: reading an item's tags and notes, changing and undoing them, and renaming a tag. */
#pragma once

#include "assay/store/tags.h"

/* What one person has put on an item, or on one span of it. */
typedef struct {
    const char *person;
    Range span; /* in item_target; {0} for the item */
    StringList tags, notes;
} Tagging;
typedef LIST(Tagging) Taggings;

/* From an item's verdicts, of any kind and standing: the item's own first, then its spans' in reading order.
 */
Taggings taggings_of(Arena *arena, const Renames *renames, const VerdictList *verdicts);
bool taggings_load(Store *store, Arena *arena, int64_t row, Taggings *taggings, Error *error);
/* "#date #wrong name · a note". */
const char *tagging_describe(Arena *arena, const Tagging *tagging);
/* The same after the span, if it is on one. */
const char *tagging_describe_in(Arena *arena, const Item *item, const Tagging *tagging);
/* The same for all of them, with each tag and note once. "" if there are none. */
const char *taggings_describe(Arena *arena, const Taggings *taggings);

/* For pages and tables, which know no renames: appends each of the item's taggings as one verdict. */
bool tags_for_reading(Store *store, Arena *arena, int64_t row, VerdictList *verdicts, Error *error);

/* Where a person tags. */
typedef struct {
    const char *person;
    IntList rows;
    Range span; /* of the one row; {0} for whole items */
} TagTarget;

/* The person's tags and notes that all of the target has. */
bool tags_in_common(Store *store, Arena *arena, const TagTarget *target, Tagging *common, Error *error);

/* Names are tidy. One that differs from a tag in use only by its case means that tag. */
typedef struct {
    StringList added, removed, removed_notes;
    const char *note;   /* to add, or NULL */
    bool reaches_spans; /* what is removed from an item goes from its spans too */
} TagChange;

/* One step, on disk whole or not at all. Only the person's own tags are removed. `changed` counts items. */
bool tags_change(Store *store, const TagTarget *target, const TagChange *change, const Progress *progress,
                 int64_t *changed, Error *error);

typedef struct {
    IntList rows;                 /* empty if there was nothing to undo */
    StringList removed, restored; /* tags */
} TagUndo;
/* Takes back the person's latest step that still stands, from any session. */
bool tags_undo(Store *store, Arena *arena, const char *person, TagUndo *undo, Error *error);

/* Renames a tag in use, for everyone. `merged` says whether the new name was in use too. */
bool tags_rename(Store *store, const char *from, const char *to, bool *merged, Error *error);
/* Cancels the latest rename of that name, and so parts the tags that it merged. `to` is what it was called.
 */
bool tags_undo_rename(Store *store, Arena *arena, const char *from, const char **to, Error *error);
