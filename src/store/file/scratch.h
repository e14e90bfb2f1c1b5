/* Studies without a name, which the check works in. */
#pragma once

#include "assay/store/file/scratch_study.h"
#include "store/db.h"

/* Puts one state of the study in place of all that `target` holds. `name` is what messages call that. */
bool backup_pages(Store *store, sqlite3 *target, const char *name, const Progress *progress, Error *error);
