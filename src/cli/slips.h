/* The usual slips in a command line, which explain a failure better than the command itself can. */
#pragma once

#include "assay/cli/command.h"

/* For a command that has failed: rewrites the error if the study was misplaced or misnamed. */
void slips_explain(const Invocation *invocation, Error *error);
/* Sets the error for a first argument that is neither a command nor a file, and is false. */
bool slips_refuse_command(Arena *arena, const char *name, Error *error);
