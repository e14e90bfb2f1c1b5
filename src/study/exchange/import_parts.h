/* What the steps of an import share. */
#pragma once

#include "assay/base/map.h"
#include "assay/formats/format.h"
#include "assay/store/amend.h"
#include "assay/study/exchange/import.h"

typedef struct {
    const Source *source;
    const Format *format;
    FileRole role;
    const char *set;        /* for items that name none */
    const char *folder_set; /* that of the directory that it was found in, or NULL */
    const char *parent;     /* the name of the directory that holds it; NULL for a pipe */
    const char *stem;       /* NULL for a pipe */
    size_t place;           /* among all the files, as they were given */
} ImportFile;
typedef LIST(ImportFile) ImportFiles;

/* Finds the request's files and their formats, and puts them in the order for reading. */
bool import_find_files(Arena *arena, const ImportRequest *request, const char *study,
                       const Progress *progress, ImportFiles *files, Error *error);

/* What the import has met of a rater. Only verdicts that were added as current count. */
typedef struct {
    const char *name;
    Uid recorded_run; /* the run of its record in force, or none */
    UidList runs;     /* of its verdicts */
    bool has_verdict_without_run;
} ImportRater;

typedef struct {
    Store *store;
    Arena *arena;
    const ImportRequest *request;
    const Progress *progress;
    ImportSummary *summary;
    ImportFile *file; /* the one being read */

    Notes notes;
    int64_t first_new_row; /* 0 until an item has been added */
    Map written;           /* the verdicts that this import gave to older items */
    Map rater_places;
    LIST(ImportRater) raters;
    int64_t replaced, conflicts;
    StringList own_tasks;  /* those that are not named for their type */
    bool used_rater;       /* some verdict took the request's rater */
    int64_t stray_history; /* verdicts listed as history that nothing had replaced when they were read */
    Map questions;         /* the study's rows by their texts, once has_questions */
    bool has_questions;

    bool has_amendments,
        has_unapplied; /* the files brought removals or renames; and they are yet to be applied */
    bool is_restoring; /* the row's item had been removed */
    int64_t restored_items, removed_items, removed_verdicts;
    AmendEffect effect;
    RaterList earlier_raters; /* the study's before the import, if it has amendments */
    StringList old_names;     /* SUBJECT:NAME of those that were given up, and that the files use afresh */
} Import;

/* A verdict that has been checked and has its uid. */
typedef struct {
    Verdict *verdict;
    bool is_current;   /* by the file's account */
    bool is_known;     /* the study or the row has it already */
    bool replaces_old; /* the import made it replace an answer */
    bool conflicts;
    bool is_written; /* it came with its id, into a study with amendments */
} Incoming;
typedef LIST(Incoming) IncomingList;

/* Checks the row's verdicts and settles their ids, writing nothing. row->item is whole, and its row is 0
 * unless the study has it. */
bool import_prepare_verdicts(Import *import, Arena *arena, ImportRow *row, IncomingList *incoming,
                             Error *error);
bool import_write_verdicts(Import *import, const Item *item, const IncomingList *incoming, Error *error);

/* The entry of whoever has the verdict's run: its rater, or that rater's probe. Valid until the next call.
 * NULL on failure. */
ImportRater *import_run_owner(Import *import, const Verdict *verdict, Error *error);
bool import_add_record(Import *import, const Record *record, Error *error);
/* Refuses a verdict without a run from a rater who has one. ERROR_INPUT. */
bool import_check_run(Import *import, const Verdict *verdict, Error *error);
/* After the last file: records each run whose rater has none. */
bool import_settle_runs(Import *import, Error *error);

/* Checks the spans that quote their text, and drops the quotes. ERROR_INPUT. */
bool import_verify_quotes(Arena *arena, Verdict *verdict, const Item *item, Error *error);

/* The row as "field: value" lines in the arena. */
StringList import_preview(Arena *arena, const ImportRow *row);

/* The names of the row's parts, in the arena: "outputs with question, source; spans by gold". */
const char *import_name_parts(Arena *arena, const ImportRow *row);

/* verdict_same_slot, but for the rater if the study has renames. `import` may lack a store. */
bool import_same_slot(const Import *import, const Verdict *a, const Verdict *b);
/* Fails, as bad input, if the row's verdicts share an id, or replace across slots or in a circle. */
bool import_check_lineage(Import *import, const VerdictList *stored, const IncomingList *incoming,
                          Error *error);

/* Unless the item is in the study, puts in its place the question that has its texts, if there is one. */
bool import_find_twin(Import *import, Arena *arena, Item *item, Error *error);

/* Gives the item its uid, and an id if it has none. `occurrences` counts a file's contents, in `lasting`. */
void import_identify(Arena *lasting, Map *occurrences, Arena *arena, Item *item);
/* Then makes the row's metrics a part of that, unless its set has the output already. ERROR_INPUT where they
 * would change another run's; a survey only asks which item the row is, and is never refused. */
bool import_part_by_metrics(const Import *import, Arena *arena, ImportRow *row, bool is_survey, Error *error);
/* Sets file->set for a tool's results, so that two runs never share one. It may read the file. */
bool import_choose_set(Import *import, const Reading *reading, ImportFile *file, Error *error);
/* Gives a set of its own to each of a user's files that would clash with another in the default one. */
void import_part_versions(Import *import, ImportFiles *files);
/* Without its `context` and companions. */
Reading import_start_reading(Import *import, Arena *arena, const ImportFile *file);
