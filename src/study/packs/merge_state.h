/* One file that is being merged into a study. */
#pragma once

#include "assay/core/plan.h"
#include "assay/store/amend.h"
#include "assay/study/packs/merge.h"
#include "pack_parts.h"

/* What the study, and never the pack, says was asked in a task. */
typedef struct {
    Plan plan;  /* its type is NULL if the study does not know the task */
    Map places; /* from an item's uid and a repeat to the person's entry */
} AskedTask;

typedef struct {
    const char *what;
    int64_t count;
} MergeOmission;

typedef struct {
    Store *store, *from;
    Arena *arena;
    const Progress *progress;
    MergedFile *file;
    RecordList records;   /* the file's */
    IntList rows;         /* the file's */
    IntList our_rows;     /* of a pack: the study's rows for those */
    RaterList raters;     /* the study's */
    const cJSON *origins; /* of a pack: for each task, the uid of the plan that it was made from, or "" */
    const char *packed_person; /* of a pack: its person's name in it, where the file has the present one */
    const cJSON *mark;         /* of a pack: the renames that the study had when it was made */
    Amendments then;           /* the same, read */
    AmendEffect *effect;       /* of the files before */
    LIST(AskedTask) tasks;
    LIST(MergeOmission) omissions;
    int64_t shared_items;
    Headwords headwords; /* the study's, once an addition has needed them */
    bool adds_too_many;
    Moves moves;
    ShardedRuns *runs; /* of all the files */
    Map checked_runs;  /* of a shard: the names that were found to be free for a run */
} Merging;

/* An item as the file has it and as the study has it. */
typedef struct {
    Item theirs, ours;         /* ours has row 0 if the study lacks it */
    VerdictList given, stored; /* with words and history */
    VerdictList packed;        /* of a pack: `given` as it was written, if the study has amendments */
    const char *added_in;      /* of a pack: the task of its person's addition, which may have left `given` */
    bool is_addition;          /* of a pack: its person added it, and was allowed to */
    VerdictList taken;         /* those given that are new to the study and are to be added */
} MergeItem;

/* Counts something that is passed over, for one warning at the end. */
void merge_omit(Merging *merging, const char *what);
/* Fails unless the two verdicts, which have one uid, are the same in all else. */
bool merge_check_twins(const Verdict *given, const Verdict *stored, Error *error);

/* Each kind of file has a step for its records, and one that chooses an item's `taken`. */
bool merge_pack_begin(Merging *merging, Error *error);
bool merge_pack_item(Merging *merging, Arena *arena, MergeItem *item, Error *error);
bool merge_copy_begin(Merging *merging, Error *error);
bool merge_copy_item(Merging *merging, Arena *arena, MergeItem *item, Error *error);
bool merge_shard_begin(Merging *merging, Error *error);
bool merge_shard_item(Merging *merging, Arena *arena, MergeItem *item, Error *error);
/* After the last file: finds each run's missing shards, and publishes the runs that lack none. */
bool merge_shards_end(const Merging *merging, Error *error);
