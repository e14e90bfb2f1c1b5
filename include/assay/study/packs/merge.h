/* Merging people's packs, shards' packs and whole copies of a study back into it. */
#pragma once

#include "assay/store/store.h"

typedef struct {
    const char *path;
    const char *person; /* whose pack it is, or NULL */
    const char *shard;  /* "I/N" for a shard's pack. With neither, it is a copy of the study */
    bool is_unfinished; /* a shard that has not tried all of its items */
    int64_t items, verdicts, known_verdicts, passages;
    int64_t judged_items;           /* that the verdicts are on */
    int64_t additions, withdrawals; /* of entities and contexts, by a pack's person */
    StringList raters;              /* of the verdicts added */
    StringList records;             /* those added, each as "KIND NAME" */
} MergedFile;

/* A run of which some shards were among the files. */
typedef struct {
    const char *name;  /* of its RECORD_RUN */
    const cJSON *body; /* likewise */
    Uid group;         /* what its shards share */
    int64_t count;     /* of its shards */
    IntList missing;   /* the shards that neither this merge nor an earlier one got finished */
    int64_t failed;    /* items, in the other shards */
    bool has_news;     /* one of those came with this merge */
    bool is_published;
} ShardedRun;
typedef LIST(ShardedRun) ShardedRuns;

typedef struct {
    LIST(MergedFile) files;
    ShardedRuns runs;
    StringList conflicts; /* a line for each slot with two answers, on the items that the files judged */
} MergeSummary;

/* One batch: on failure, and in a dry run, nothing changes. What is passed over gets a warning. */
bool merge_files(Store *store, Arena *arena, const StringList *paths, bool is_dry_run,
                 const Progress *progress, MergeSummary *summary, Error *error);
