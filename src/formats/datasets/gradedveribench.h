/* What GradedVeriBench's reader and writer share. */
#pragma once

#include "assay/formats/io/writing.h"

/* In an item's metadata: its only reference came as a list. */
#define META_REFERENCE_IS_LIST "reference_is_list"
/* In a scorer's verdict: what it wrote on each candidate. */
#define FIELD_RESPONSES "responses"

bool gradedveribench_write(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error);
