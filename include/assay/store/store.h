/* The study file. Items, verdicts and records are only ever appended.
 *
 * A write outside a transaction or batch is on disk when it returns, and on failure nothing is written.
 * What is read is copied into the arena given. A process opens a study once at a time, since closing
 * a second descriptor would drop the first one's locks. */
#pragma once

#include "assay/base/progress.h"
#include "assay/core/membership.h"
#include "assay/core/record.h"
#include "assay/core/verdict.h"

typedef struct Store Store;

typedef enum { STORE_READ, STORE_WRITE, STORE_CREATE /* write, and create the file if need be */ } StoreMode;

/* Migrates an older study, except to read it. A newer, foreign or tampered file is refused untouched. NULL on
 * failure. */
Store *store_open(const char *path, StoreMode mode, Error *error);
/* Abandons an open batch or transaction. A study that this handle created is removed again if the handle
 * published nothing and the study is still empty. Takes NULL. */
void store_close(Store *store);
/* Gives the study a rollback journal for good, so that at rest it is one file. It must be open only here. */
bool store_drop_log(Store *store, Error *error);
const char *store_path(const Store *store);
/* Whether the file starts as a study does, of any version. */
bool store_is_study(const char *path);
/* A number that changes when another process has written. */
int64_t store_generation(Store *store);

/* Makes a few reads and writes one step. It holds the write lock, so keep it to milliseconds. */
bool store_begin(Store *store, Error *error);
/* Commits if `ok`, else rolls back. True when it was ok and is on disk. */
bool store_end(Store *store, bool ok, Error *error);

/* Until store_end_snapshot, reads see one state of the study. Never makes a writer wait. */
void store_begin_snapshot(Store *store);
void store_end_snapshot(Store *store);

/* A batch is long work: written in slices that give way to other writers, and seen only by this handle
 * until it is published. One runs at a time; this waits for another's, and sweeps an abandoned one. */
bool store_begin_batch(Store *store, const Progress *progress, Error *error);
/* Call it between rows, and do nothing slow between calls: it commits the slice when someone waits. */
bool store_yield(Store *store, Error *error);
/* Publishes the batch if `ok`, else removes all of it. True when it was ok and is on disk. */
bool store_end_batch(Store *store, bool ok, Error *error);

/* --- Items --- */

/* Adds an identified item that has a set, inside a batch, and sets its row. A known item is not added
 * again, though it gets the memberships that are new to it. A known id with other text in one of its sets is
 * an ERROR_INPUT that suggests --set; after any ERROR_INPUT from the store nothing was written. */
bool store_add_item(Store *store, Item *item, bool *added, Error *error);

typedef enum { ITEM_BRIEF /* no source and no prompt */, ITEM_WHOLE } ItemDetail;
bool store_get_item(Store *store, Arena *arena, int64_t row, ItemDetail detail, Item *item, Error *error);
/* item_cluster_keys without reading any text. */
bool store_get_cluster_keys(Store *store, int64_t row, ClusterKeys *keys, Error *error);
/* The rows of the items with that id, in the set or (if it is NULL) in any. */
bool store_find_items(Store *store, Arena *arena, const char *set, const char *id, IntList *rows,
                      Error *error);
/* The row of exactly that item, or 0. */
bool store_find_item(Store *store, const char *id, Uid uid, int64_t *row, Error *error);
/* The row for "ID" or "SET/ID" as a user writes it. Unknown and ambiguous names are ERROR_INPUT. */
bool store_resolve_item(Store *store, const char *name, int64_t *row, Error *error);

/* The little of an entity or a context that tells its kin. Absent texts are "". */
typedef struct {
    int64_t row;
    Uid uid;
    ItemKind kind;
    const char *lang, *text, *type, *target_culture;
} Headword;
typedef LIST(Headword) Headwords;
/* All of them, in the order of their rows. */
bool store_list_headwords(Store *store, Arena *arena, Headwords *words, Error *error);

/* --- Verdicts --- */

/* Appends a validated verdict that has a uid to the item in that row, unless the item has it already.
 * `added` may be NULL. */
bool store_add_verdict(Store *store, int64_t row, const Verdict *verdict, bool *added, Error *error);

/* {0} asks for every current verdict, without words. */
typedef struct {
    const char *task, *rater; /* NULL for any */
    bool with_words;
    bool with_history; /* also those that are cleared, replaced or from an old run */
} VerdictRequest;
/* The item's verdicts in the order that they were appended, each with its standing. */
bool store_get_verdicts(Store *store, Arena *arena, int64_t row, VerdictRequest request,
                        VerdictList *verdicts, Error *error);
/* Whether the item has a verdict by that rater from that run, published or not. */
bool store_has_run_verdict(Store *store, int64_t row, const char *rater, Uid run, bool *has, Error *error);
/* The distinct values (verdict_value) among the task's current verdicts, a hundred at most. */
bool store_list_answers(Store *store, Arena *arena, const char *task, StringList *values, Error *error);
/* The person's latest verdict for the task that is no undo and has not been undone. *row is 0 if none. */
bool store_last_action(Store *store, const char *task, const char *person, int64_t *row, Uid *uid,
                       Error *error);

typedef struct {
    int64_t row;
    Uid uid;
} StoredStep;
typedef LIST(StoredStep) StoredSteps;
/* Every verdict that a person gave at a screen, in the order that they were appended. */
bool store_list_steps(Store *store, Arena *arena, StoredSteps *steps, Error *error);
/* A number that grows in that order; 0 for a verdict that is no step. */
bool store_find_step(Store *store, int64_t row, Uid uid, int64_t *place, Error *error);

typedef struct {
    const char *name, *task, *type;
    Origin origin;
    Uid run;
    bool has_words; /* some of its verdicts have word-by-word detail */
} Rater;
typedef LIST(Rater) RaterList;
/* verdict_is_personal for the rater's verdicts. Imported word-by-word detail is a scorer's. */
static inline bool rater_is_personal(const Rater *rater) {
    return (rater->origin == ORIGIN_PERSON || !rater->has_words) &&
           verdict_is_personal(&(Verdict){.rater = rater->name, .origin = rater->origin});
}
/* Whether it is one of the people who answer its task, whose plan names these annotators. A detector's
 * imported spans look just like a person's, so where a plan names a team for them, that decides. */
bool rater_is_annotator(const Rater *rater, const StringList *planned);
/* An entry for each rater and task, sorted by name and task. */
bool store_list_raters(Store *store, Arena *arena, RaterList *raters, Error *error);
/* An unknown name is an error that suggests the nearest. */
bool store_check_rater(Store *store, const char *name, Error *error);
/* The distinct names among the entries with that task (NULL for any). */
StringList raters_names(Arena *arena, const RaterList *raters, const char *task);

/* --- Records ---
 * A verdict with a run is current only while the rater's latest RECORD_RUN names that run, so a scorer
 * writes its verdicts in short transactions and then publishes them all by adding the record. Verdicts
 * without a run are current only while their rater has no such record. A probe's run has a record of its own,
 * named by record_run_name, and touches no other verdict of its rater. */

/* Appends the record as it is, unless it is there. `added` may be NULL. */
bool store_add_record(Store *store, const Record *record, bool *added, Error *error);
/* Appends the body as the next version, unless it equals the one in force. */
bool store_revise_record(Store *store, const char *kind, const char *name, const cJSON *body, Error *error);
/* The record in force. Its body is NULL if there is none. */
bool store_get_record(Store *store, Arena *arena, const char *kind, const char *name, Record *record,
                      Error *error);
/* Every version, of one kind or (NULL) all, sorted by kind, name, version and uid. */
bool store_list_records(Store *store, Arena *arena, const char *kind, RecordList *records, Error *error);
