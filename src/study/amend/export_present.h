/* Makes sure that an export of present forms has no trace of what was removed or renamed. */
#pragma once

#include "assay/store/amend.h"

/* Leaves out the amendments; and if it `publishes`, also the renames of tags and the list of pseudonyms. */
bool export_present_records(Store *store, Arena *arena, bool publishes, RecordList *records, Error *error);
/* Drops the ids of removed verdicts; and with the renames of tags, which may be NULL, applies those. */
void export_present_verdicts(Store *store, Arena *arena, int64_t row, const Renames *tags,
                             VerdictList *verdicts);
