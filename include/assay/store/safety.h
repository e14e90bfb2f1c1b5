/* Looking for damage in a study, and copying one that is in use. Neither changes the study. */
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
