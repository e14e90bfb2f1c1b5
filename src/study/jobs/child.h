/* This program, started again as a child process. */
#pragma once

#include "assay/base/memory.h"

#include <sys/types.h>

/* How far a child's priority is lowered where a screen comes first. */
enum { CHILD_NICENESS = 10 };

/* Runs `assay WORDS...` in a session of its own, which Ctrl-C and Ctrl-Z do not reach. It has the three
 * descriptors as its standard ones, /dev/null for a -1, and no other. Returns 0 or an errno. */
int child_start(pid_t *id, const StringList *words, const int descriptors[3]);
/* Waits for any child process to end. True if it succeeded. */
bool child_wait(pid_t id);
/* A line of its standard error, without the program's name. */
const char *child_message(const char *line);
