/* What a shard's pack holds besides items and verdicts, and the steps by which a run uses it. */
#pragma once

#include "assay/study/packs/shard.h"
#include "study/runs/runs.h"

/* Makes its file a shard's pack. Its name is "I/N", and its body has "selection": a hash of the items of all
 * N shards. */
#define RECORD_SHARD "shard"
/* In a pack, a run that was asked for, as opposed to an input's. It is named like its RECORD_RUN, whose body
 * it has under "of". Once every item was tried it has "judged" and "failed", which count items. */
#define RECORD_SHARD_RUN "shard-run"
/* In a study, a finished shard that was merged. Its name is a hash of what the N shards share, and "/I". Its
 * body has "rater", "shard", "judged" and "failed". */
#define RECORD_MERGED_SHARD "merged-shard"

/* Copies the rater's verdicts on the shard's items from the study: those of that run, or with (Uid){0} those
 * of none. */
bool shard_borrow(const Shard *shard, const char *rater, Uid run, const Progress *progress, Error *error);
/* Points the book of an identified run at the pack, which gets what the study has of the run already. */
bool shard_enter(const Shard *shard, RunBook *book, Error *error);
/* Notes in the pack that the book's run has begun, or that it has tried every item. */
bool shard_note_run(const RunBook *book, bool is_finished, Error *error);
