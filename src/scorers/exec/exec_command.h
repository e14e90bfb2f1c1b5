/* A user's command line: which files it names, and how it is run. */
#pragma once

#include "assay/base/hash.h"

/* A hash of the command and of the files that its words name. Runs nothing. */
Uid command_identify(const char *command);
/* Runs the command with /bin/sh on this process's standard streams, and ends as it does. Returns only if it
 * cannot be started. */
bool command_become(const char *command, Error *error);
