/* What `assay FILE` and `assay build` take over from `assay import`. */
#pragma once

#include "assay/cli/command.h"

#define IMPORT_FLAGS "format set as kind lang meta map rows join replace skip-bad dry-run option"

extern const Command command_import;

/* Opens or creates the study. A dry run for one that is not there yet gets an empty one, which goes when it
 * is closed. */
bool import_open_study(Invocation *invocation, bool dry_run, Error *error);
/* The directory's result files, if they answer the same inputs and so should each be a set; else none. */
StringList import_list_versions(Arena *arena, const char *folder);
