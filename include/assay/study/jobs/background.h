/* Any of Assay's commands in a child process, while a screen goes on taking keys. No call waits for it. */
#pragma once

#include "assay/base/memory.h"
#include "assay/base/progress.h"

typedef struct Background Background;

/* Runs `assay WORDS...`, which end with NULL, at a low priority. `name` is for messages, as in "training
 * stopped: ...", and is borrowed. NULL on failure. */
Background *background_start(const char *name, const char *const *words, Error *error);
/* Call background_read whenever this is readable. */
int background_descriptor(const Background *background);
/* False once the command has failed, with its message. */
bool background_read(Background *background, Error *error);
bool background_is_done(const Background *background);

/* What these return is valid until the next background_read. */

/* The latest progress line; all zero before the first. */
ProgressStatus background_status(const Background *background);
/* The warnings that the last background_read brought. */
StringList background_warnings(const Background *background);
/* Once it has succeeded: what it printed on standard output. */
const char *background_output(const Background *background);
/* Once it has failed: why, in its own words. */
const char *background_problem(const Background *background);

/* Interrupts a command that still runs, as Ctrl-C would. It fails, as a rule, at a later background_read. */
void background_interrupt(Background *background);
/* Interrupts it too, and waits for it to end. Takes NULL. */
void background_close(Background *background);

/* The other end. This first argument says that the command after it was started as above. */
#define BACKGROUND_FLAG "--background"
/* Call it before the command, and give the command the result. NULL on failure. */
const Progress *background_enter(Error *error);
/* Call it after the command, with standard output flushed. `failure` is NULL if it succeeded. */
void background_reply(const Error *failure);
