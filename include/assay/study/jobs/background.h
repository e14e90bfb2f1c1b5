/* Long work in a child process, such as scoring a whole study, while a screen goes on taking keys. */
#pragma once

#include "assay/store/store.h"

typedef struct Background Background;

/* NULL on failure. */
Background *background_start(const Store *store, const char *scorer, Error *error);
/* Likewise. The tally is of the file at hand, in bytes. */
Background *background_download(const char *model, Error *error);
/* Likewise, for an ordering_word. When it has succeeded, its result is the line for ordering_read. */
Background *background_order(const Store *store, const char *word, Error *error);
/* Call background_read whenever this is readable. */
int background_descriptor(const Background *background);
/* Never waits. False once the child has failed, with its message. */
bool background_read(Background *background, Error *error);
bool background_is_done(const Background *background);
/* The JSON that the child gave, or "". Valid until it is closed. */
const char *background_result(const Background *background);
/* Once it has failed: why, in its own words. Likewise valid. */
const char *background_problem(const Background *background);

typedef struct {
    int64_t done, total; /* items; 0 until the child has said */
} BackgroundTally;
BackgroundTally background_tally(const Background *background);
/* Stops a child that still runs, which keeps what it has scored. Takes NULL. */
void background_close(Background *background);

/* The other end: what the `background` command runs. It writes its progress to standard output. */
bool background_serve(Store *store, const char *scorer, Error *error);
/* And the `download` command. */
bool background_serve_download(const char *model, Error *error);
/* And the `ordering` command. */
bool background_serve_order(Store *store, const char *word, Error *error);
