/* A task's guideline: the built-in one for its type, until the lead writes another. */
#pragma once

#include "assay/core/plan.h"
#include "assay/store/store.h"

typedef struct {
    const char *text; /* "" if there is none */
    int32_t version;  /* 0 for the built-in one */
} Guideline;

/* The version in force. */
bool guideline_get(Store *store, Arena *arena, const Plan *plan, Guideline *guideline, Error *error);
/* Appends the text, which must be UTF-8, as the next version unless it is the one in force. */
bool guideline_revise(Store *store, const Plan *plan, const char *text, size_t size, Error *error);
