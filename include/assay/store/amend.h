/* Removals and renames in the study. The rest of the store reads and writes present forms
 * (core/amendments.h), and knows nothing of what was removed; what copies a study uses the written forms
 * here.
 *
 * An amendment is added with store_add_record, inside a batch. */
#pragma once

#include "assay/core/amendments.h"
#include "assay/store/store.h"

/* The renames, valid until the next call to the store; NULL for a study that has never had an amendment. */
const Amendments *store_amendments(Store *store);
/* What the study knew of them when it made something that is now coming back, such as a pack: a list of
 * opaque ids, or NULL. store_amendments_at reads it. */
const cJSON *store_mark_amendments(Store *store, Arena *arena);
bool store_amendments_at(Store *store, Arena *arena, const cJSON *mark, Amendments *amendments, Error *error);

/* What the open batch has done to the rows that were there before it. */
typedef struct {
    int64_t removed, restored, changed;
} AmendCounts;
typedef struct {
    AmendCounts items, verdicts;
    int64_t judged_items; /* that those verdicts are on */
    int64_t plans;
} AmendEffect;

/* Applies the batch's amendments, as publishing it would. Once a batch has changed older rows, it gives way
 * to no other writer until it ends. `effect` may be NULL. */
bool store_apply_amendments(Store *store, const Progress *progress, AmendEffect *effect, Error *error);
/* "SET/ID" for an id that two items have in one set, which only an amendment can bring about; or NULL. */
bool store_find_clash(Store *store, Arena *arena, const char **name, Error *error);

/* Adds the labels that any verdict of the task has had, on the item or on a span, unless they are listed. */
bool store_list_task_labels(Store *store, Arena *arena, const char *task, StringList *labels, Error *error);

/* --- Written forms --- */

/* All rows, those of removed items too, in order. */
bool store_list_written_rows(Store *store, Arena *arena, IntList *rows, Error *error);
/* store_find_item, which also finds a removed one. */
bool store_find_written_item(Store *store, const char *id, Uid uid, int64_t *row, Error *error);
bool store_item_is_removed(Store *store, int64_t row);
bool store_get_written_item(Store *store, Arena *arena, int64_t row, Item *item, Error *error);
/* The same with the memberships that others cover, and that so no longer count. */
bool store_get_written_history(Store *store, Arena *arena, int64_t row, Item *item, Error *error);
/* As store_get_verdicts_and_tags with words and history. Removed ones come last, and stand as replaced. */
bool store_get_written_verdicts(Store *store, Arena *arena, int64_t row, VerdictList *verdicts, Error *error);
bool store_verdict_is_removed(Store *store, int64_t row, Uid uid);
/* As store_list_records of all kinds. */
bool store_list_written_records(Store *store, Arena *arena, RecordList *records, Error *error);

/* As store_add_item and store_add_verdict; store_add_record takes a written form anyway. */
bool store_add_written_item(Store *store, Item *item, bool *added, Error *error);
bool store_add_written_verdict(Store *store, int64_t row, const Verdict *verdict, bool *added, Error *error);
/* verdict_identify, so that an answer given again after a removal or under a reused name is a new verdict. */
void store_identify_verdict(Store *store, Verdict *verdict, Uid item);
