/* Looking for damage in a study, copying one that is in use, and keeping its work when its file is moved or
 * the program is ended. */
#pragma once

#include "assay/store/store.h"

typedef struct {
    int64_t items, verdicts, records, passages; /* verdicts include history */
    bool has_hidden_work;                       /* an import or merge is running, or was cut short */
    int64_t fault_count;
    StringList faults;        /* the first of them, a line each */
    bool only_indexes_differ; /* there are faults, but all that is kept is sound */
} Checkup;

/* Fails with the reason why the verdict cannot stand on that item. */
typedef bool VerdictRule(const Verdict *verdict, const Item *item, Error *error);

/* Checks one state of the study, whatever others write meanwhile. Damage is no failure: it is listed in the
 * checkup, in the arena. Needs temporary space of the study's size, and twice that without a log. */
bool store_check(Store *store, Arena *arena, VerdictRule *rule, const Progress *progress, Checkup *checkup,
                 Error *error);

/* Copies one state of the study to a new file, which appears whole and synced, or not at all. */
bool store_backup(Store *store, const char *path, const Progress *progress, Error *error);

/* Gives a name beside `path` under which to make a study, or NULL if `path` is taken or cannot be made.
 * `noun` is what messages call the file. */
const char *store_name_draft(Arena *arena, const char *path, const char *noun, Error *error);
/* If `ok`, gives the closed draft its real name, and never replaces a file. The draft's own name goes
 * either way. True when it was ok and is on disk. */
bool store_end_draft(const char *draft, const char *path, const char *noun, bool ok, Error *error);

/* Whether a write would reach the study, which every write checks too; not within one. A renamed study is
 * followed if it has a log, and store_path changes. One that was deleted or replaced is copied to a new file,
 * which the error names. */
bool store_check_place(Store *store, Error *error);
/* Whether the last such check failed. */
bool store_is_lost(const Store *store);
/* A descriptor of the store's that is readable when store_check_place is worth calling, or -1. */
int store_watch(Store *store);
/* As store_close, and fails if what was saved is no longer in the study; the error says where it is. */
bool store_finish(Store *store, Error *error);

enum { MOST_OPEN_STORES = 8 };

typedef struct {
    int file, log; /* descriptors; `log` may be -1 */
    bool is_writer;
} StoreHandle;

/* Lets the descriptors of this process's open studies outlast an exec, and returns how many studies there
 * are. Safe in a signal handler. */
size_t store_hand_over(StoreHandle handles[MOST_OPEN_STORES]);
/* After that exec, does what store_finish would have done. */
bool store_take_over(StoreHandle handle, Error *error);
