/* One of N parts of a scorer's or a probe's run. It only reads the study, and keeps its verdicts in a pack of
 * its own, which `merge` brings in. */
#pragma once

#include "assay/store/store.h"

enum { MOST_SHARDS = 100000 };

typedef struct Shard {
    int64_t number, count; /* from 1 to count */
    const char *path;      /* of its pack */
    /* Set by shard_open. */
    Store *study, *pack;
    IntList study_rows, rows; /* its items, in the study and in the pack */
} Shard;

/* Reads "I/N" into the number and the count. Fails with ERROR_USAGE. */
bool shard_parse(Arena *arena, const char *text, Shard *shard, Error *error);
/* Takes every Nth of the rows, and makes the pack or goes on with it. Any other file, and the pack of another
 * shard or of other rows, is refused. The pack is closed with the arena. */
bool shard_open(Shard *shard, Store *study, Arena *arena, const IntList *rows, const Progress *progress,
                Error *error);
