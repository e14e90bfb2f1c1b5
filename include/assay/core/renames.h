/* Renames, which are records: what a name that was written earlier is called now.
 *
 * Version N of a name's record ends the name's generation N - 1, and leads to a generation of another name.
 * So what an old copy wrote under the old name follows the rename, while whoever has seen the rename may use
 * that name afresh. The result depends only on the set of records. */
#pragma once

#include "assay/base/map.h"
#include "assay/core/record.h"
#include "assay/core/tags.h"

/* Its name is SUBJECT:NAME. Its body has "to" and "generation", or "removed" for a name that leads nowhere;
 * with "undone" it cancels its version. */
#define RECORD_RENAME "rename"
/* The subjects. */
#define RENAME_TAG "tag"
#define RENAME_RATER "rater"
#define RENAME_SET "set"
#define RENAME_LABEL "label" /* and its task: see amendments_label_subject */

typedef struct {
    WrittenName from, to;
    bool is_undone, is_removal;
    int32_t step; /* above that of each removal and rename that its study had by then; or 0 */
} Rename;

typedef struct {
    LIST(Rename) list; /* by name, and then by generation */
    Map firsts;        /* a name's first place in the list */
} Renames;

/* `records` are in the order of store_list_records, and are borrowed. Of two copies' renames of one name the
 * later in that order holds, unless one is a removal, and renames that form a circle end at its least name.
 */
Renames renames_read(Arena *arena, const RecordList *records, const char *subject);
/* NULL if the name was removed. */
const char *renames_resolve(const Renames *renames, WrittenName name);
/* The generation in which the name is written now. */
int32_t renames_generation(const Renames *renames, const char *name);
/* The name's latest rename that is not undone, or NULL. */
const Rename *renames_latest(const Renames *renames, const char *name);
Record rename_record(Arena *arena, const char *subject, const Rename *rename);
