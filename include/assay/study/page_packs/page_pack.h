/* A pack as one web page, which needs no server, network or install. */
#pragma once

#include "assay/core/task.h"
#include "assay/study/packs/pack.h"

/* Whether a pack of that name is to be a page. Takes NULL. */
bool page_pack_is_named(const char *path);
bool page_serves(const TaskType *type);
/* As pack_make. A task that the page cannot serve is left out with a warning, or refused if it is the only
 * one. */
bool page_pack_make(Store *store, Arena *arena, const PackRequest *request, const Progress *progress,
                    PackSummary *summary, Error *error);
