/* The `culture` task's answers. */
#pragma once

#include "assay/core/verdict.h"
#include "assay/tasks/masks.h"

/* The labels of an entity or a context, and the sentiments, in the order of their keys. Ended by NULL. */
const char *const *culture_labels(ItemKind kind);
extern const char *const culture_sentiments[];
/* Whether the verdict labels a context, and gives it no sentiment. */
bool culture_awaits_sentiment(const Verdict *verdict);
