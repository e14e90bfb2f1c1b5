/* What the store's files share about applying amendments. Failures are left for db_check. */
#pragma once

#include "assay/store/amend.h"
#include "store/memberships.h"

#define IS_PRESENT(row) " " row " NOT IN (SELECT item FROM removed_item) "
/* A verdict's JSON under the present names. */
#define PRESENT_BODY(v)                                                                                      \
    " coalesce((SELECT n.body FROM renamed_verdict n WHERE n.verdict = " v ".id), " v ".body) "

struct Amending {
    Arena arena;
    Amendments all;
    Amendments known; /* to this handle's user, who names things as they were when the study was opened */
    int64_t last_record, last_known_record; /* rows of the latest amendments among those */
    bool has_keys;                          /* any removal lists some */

    /* Of the open batch. */
    bool is_loaded;
    bool items_are_stale, verdicts_are_stale; /* an amendment has not been applied to them yet */
    bool totals_are_stale;                    /* the raters, the facets in use and the records */
    AmendEffect effect;
};

/* --- state.c --- */

/* On opening a study, and at both ends of a batch. */
void amending_reset(Store *store);
void amending_free(Store *store);
/* NULL for a study without amendments. */
Amending *amending_get(Store *store);
/* For a new amendment. */
void amending_note_record(Store *store, const Record *record);
/* Call it before changing a row of that batch in place. True if the row is older than the open batch. */
bool amending_touch(Store *store, int64_t batch);
bool amending_has_key(Store *store, Uid key);

/* --- amended_items.c, amended_verdicts.c and amended_records.c: each brings the present forms up to date ---
 */

void amend_item_row(Store *store, int64_t row);
/* store_add_item in a study with amendments. */
bool amended_add_item(Store *store, Item *item, bool is_written, bool *added, Error *error);
void amend_facets(Store *store);

void amend_verdict_rows(Store *store, int64_t row);
bool amended_add_verdict(Store *store, int64_t row, const Verdict *verdict, bool is_written, bool *added,
                         Error *error);
void amend_raters(Store *store);

/* One, or (NULL) all. */
void amend_records(Store *store, const Record *written);

/* --- What these need of the store's other files --- */

/* items.c */
void items_insert(Store *store, Item *item);
/* Fails if one of the item's sets has another with its id. */
bool items_check_id(Store *store, const Item *item, Error *error);
/* facets.c: an item's facets in its first membership. */
IntList facets_of_item(Store *store, Arena *arena, const Item *item);
/* verdicts.c: appends `written`, indexed as its present form `verdict`, and returns its row. */
int64_t verdicts_insert(Store *store, int64_t row, const Verdict *written, const Verdict *verdict);
/* Its entries among the spans, notes and tags. */
void verdicts_index(Store *store, int64_t row, int64_t id, const Verdict *verdict);
void verdicts_index_rater(Store *store, const Verdict *verdict);
/* From the columns of its JSON and its words. */
bool verdicts_read(Store *store, Arena *arena, sqlite3_stmt *row, int body, int words, Verdict *verdict);
/* batch.c: drops all that batch_recall knows. */
void batch_forget(Store *store);
