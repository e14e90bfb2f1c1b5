/* Merging packs, and whole copies of a study, back into it. */
#pragma once

#include "assay/store/store.h"

typedef struct {
    const char *path;
    const char *person; /* whose pack it is; NULL for a copy of the study */
    int64_t items, verdicts, known_verdicts, passages;
    StringList raters;  /* of the verdicts added */
    StringList records; /* those added, each as "KIND NAME" */
} MergedFile;

typedef struct {
    LIST(MergedFile) files;
    StringList conflicts; /* a line for each slot with two answers, on the items that the files judged */
} MergeSummary;

/* One batch: on failure, and in a dry run, nothing changes. What is passed over gets a warning. */
bool merge_files(Store *store, Arena *arena, const StringList *paths, bool is_dry_run,
                 const Progress *progress, MergeSummary *summary, Error *error);
