/* Making a pack: a new study with one person's work, and nothing that they must not see. */
#pragma once

#include "assay/study/select.h"

typedef struct {
    const char *person, *path;
    const char *task;    /* NULL for every task whose plan has work for the person */
    Selection selection; /* narrows the items */
} PackRequest;

typedef struct {
    StringList tasks;
    int64_t items, own_verdicts;
} PackSummary;

/* Only reads the study. The file appears whole or not at all, and never in place of another. */
bool pack_make(Store *store, Arena *arena, const PackRequest *request, const Progress *progress,
               PackSummary *summary, Error *error);
/* The same into an empty study that is open, whatever the request's path. */
bool pack_fill(Store *store, Store *pack, Arena *arena, const PackRequest *request, const Progress *progress,
               PackSummary *summary, Error *error);
