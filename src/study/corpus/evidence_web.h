/* The web's search services, each a [search NAME] of the user's config. */
#pragma once

#include "assay/core/search.h"

typedef struct WebSource WebSource;

/* Reads the config and reaches nothing. Lasts as long as the arena, which it goes on using. NULL on
 * failure. */
WebSource *web_find(Arena *arena, const char *name, Error *error);
/* Folds the service and its address into an id. */
Uid web_identify(const WebSource *source, Uid uid);
/* As Searcher.search, though a service gives one page of results at most. Replies are kept in the user's
 * cache, so that a second run sends nothing and finds the same. A dry run finds only those. */
bool web_search(WebSource *source, Arena *arena, const char *query, size_t k, HitList *hits, Error *error);
