/* What this process and its workers have asked of endpoints, and the switch for a dry run. The command line
 * prints the tally when any command ends, so a scorer, probe or recipe need not. Not for threads. */
#pragma once

#include "assay/base/json.h"

/* From now on nothing is sent: a request that is not in the cache is tallied, and is LLM_UNSENT. The flag
 * --dry-run calls this for every command, and workers inherit it. */
void llm_begin_dry_run(void);
bool llm_is_dry_run(void);

/* For a forked worker, which would otherwise hand its parent's counts back to it. */
void llm_tally_forget(void);
/* Appends the member "llm" with all that was tallied since the last call, if anything was. */
void llm_tally_hand_over(Buffer *object);
/* Adds such a member's value from a worker's reply. False if it is NULL or anything else. */
bool llm_tally_take_over(const cJSON *value);
/* Lines for the user; none if nothing was asked. Unsanitised. */
StringList llm_tally_describe(Arena *arena);
