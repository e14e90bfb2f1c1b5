/* What the `score` and `probe` commands do and say in the same way. */
#pragma once

#include "assay/cli/command.h"
#include "assay/study/packs/shard.h"
#include "assay/study/runs/score.h"

enum { MOST_JOBS = 128 };

/* The scorers' options, or only those of the scorers that can be trained. */
OptionGroups run_scorer_options(Arena *arena, bool only_trained);
/* Reads --where, --ref, --sample and --seed. */
bool run_read_selection(const Invocation *invocation, RunSelection *selection, Error *error);
/* Opens the study, for a shard only to read it. *shard is from --shard and -o, or NULL without them. */
bool run_open_study(Invocation *invocation, Shard **shard, Error *error);
/* Opens the shard, if there is one, and puts its rows in place of the study's. */
bool run_open_shard(const Invocation *invocation, Shard *shard, IntList *rows, Error *error);
/* Prints the summary of a run that went well or not, and gives the command's outcome. */
bool run_announce(const Invocation *invocation, const ScoreSummary *summary, bool ok, Error *error);
/* The counts alone, after the opening words. */
void run_print_summary(Arena *arena, const char *opening, const ScoreSummary *summary);
