/* Studies without a name, which the check works in. */
#pragma once

#include "store/db.h"

/* An empty study in the folder for temporary files, gone when it is closed or the process dies. `name` is
 * what messages call it. NULL on failure. */
Store *store_open_scratch(const char *name, Error *error);
/* Puts one state of the study in place of all that `target` holds. `name` is what messages call that. */
bool backup_pages(Store *store, sqlite3 *target, const char *name, const Progress *progress, Error *error);
