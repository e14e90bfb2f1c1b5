/* What the `score` and `probe` commands say in the same way. */
#pragma once

#include "assay/cli/command.h"
#include "assay/study/score.h"

enum { MOST_JOBS = 128 };

/* Appends a scorer's or a probe's lines of the help. `options_help` may be NULL. */
void run_describe(Buffer *text, const char *name, const char *summary, const char *options_help);
/* Prints the summary of a run that went well or not, and gives the command's outcome. */
bool run_announce(const Invocation *invocation, const ScoreSummary *summary, bool ok, Error *error);
/* The counts alone, after the opening words. */
void run_print_summary(Arena *arena, const char *opening, const ScoreSummary *summary);
