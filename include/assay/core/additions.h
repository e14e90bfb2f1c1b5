/* An addition: an entity or a context that an annotator contributed.
 *
 * The item is made from its text, language, culture and type alone, so it is the same whoever adds it. Who
 * did, with their English and their label, is in their verdict. It is withdrawn, and no selection has it,
 * once every such verdict has been undone or replaced by one without the mark. It also goes with
 * an adder who is removed, unless somebody else has labelled it. */
#pragma once

#include "assay/core/verdict.h"

#define ADDITION_SET "added"
#define ADDITION_ID_PREFIX "added-"
/* True in the verdict of a person who added its item. */
#define FIELD_ADDED "added"

/* Takes NULL. */
static inline bool verdict_is_addition(const Verdict *verdict) {
    return verdict && cJSON_IsTrue(json_get(verdict->fields, FIELD_ADDED));
}
