/* A study that needs no name in any directory. */
#pragma once

#include "assay/store/store.h"

/* An empty study in the folder for temporary files, gone when it is closed or the process dies. `name` is
 * what messages call it. NULL on failure. */
Store *store_open_scratch(const char *name, Error *error);
/* The same with all that the study has, and under its path. */
Store *store_copy_to_scratch(Store *study, const Progress *progress, Error *error);
