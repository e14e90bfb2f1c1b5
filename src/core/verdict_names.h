/* How a verdict's origin, status and type are spelt in JSON. */
#pragma once

#include "assay/base/strings.h"

/* The first of each is the default, and is left out. */
static const char *const origin_names[] = {"imported", "person", "machine"};
static const char *const status_names[] = {"answered", "skipped", "unjudged"};

/* Whether a task of this name needs no "task_type". Ids hash the JSON, so no new type may join the list. */
static inline bool task_name_implies_type(const char *task) {
    static const char *const types[] = {"spans", "align", "rank", "culture", "claims", "label", "probe"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (string_equal(task, types[i]))
            return true;
    return false;
}
