/* Putting things right: removing and renaming by records, listing those, and undoing them. */
#pragma once

#include "assay/store/amend.h"

typedef struct {
    /* A removal takes any of `set`, `rater` and `where`, and `task` with a rater. A rename takes one of
     * `set`, `rater` and `label`, and `task` with a label. */
    const char *set, *rater, *where, *label, *task;
    const char *ref; /* for `where`, or NULL */
    const char *to;  /* NULL for a removal */
    bool is_dry_run;
} AmendRequest;

typedef struct {
    const char *what; /* as Change.what */
    bool merges;
    AmendEffect effect;
    int64_t conflicts; /* items that have one now, beyond those before */
} AmendSummary;

/* Each fails, and changes nothing, if nothing matches. */
bool amend_remove(Store *store, Arena *arena, const AmendRequest *request, const Progress *progress,
                  AmendSummary *summary, Error *error);
bool amend_rename(Store *store, Arena *arena, const AmendRequest *request, const Progress *progress,
                  AmendSummary *summary, Error *error);
/* Undoes the latest removal, or rename, that was made with those names; without any, the latest of all. */
bool amend_undo(Store *store, Arena *arena, const AmendRequest *request, bool of_removal,
                const Progress *progress, AmendSummary *summary, Error *error);

typedef struct {
    AmendRequest request;
    const char *what; /* `the set "a"`, or `the rater "a" to "b"` */
    int32_t step;
    bool is_removal, is_undone;
    Record undoing;
} Change;
typedef LIST(Change) Changes;

/* The study's removals and renames, those of tags too, oldest first. */
bool amend_list(Store *store, Arena *arena, Changes *changes, Error *error);
/* For a name that was given up: what its last bearer is called now, or NULL; and whether they were removed
 * from a plan. */
bool amend_find_annotator(Store *store, Arena *arena, const char *name, const char **renamed,
                          bool *was_removed, Error *error);
/* "3 items and 7 verdicts removed, 2 verdicts changed"; NULL if nothing happened. */
const char *amend_describe_effect(Arena *arena, const AmendEffect *effect);
