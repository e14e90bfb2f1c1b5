/* The two sources of the `entities` recipe. */
#pragma once

#include "assay/recipes/recipe.h"

/* Each appends entities to building->items, the best first and no two that fold alike. */
bool entities_from_wikidata(Building *building, Error *error);
bool entities_from_corpus(Building *building, Error *error);

/* Asks the endpoint that the options name. *result is SPARQL JSON, or NULL in a dry run. */
bool entities_ask_endpoint(Building *building, const cJSON **result, Error *error);
