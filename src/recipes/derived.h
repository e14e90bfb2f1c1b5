/* What the recipes share that make new outputs from the input of items that the study has. */
#pragma once

#include "assay/net/llm.h"
#include "assay/recipes/recipe.h"

/* An output without its text, copied into the arena: the origin's language, question, source, prompt and
 * references, the metadata that describes those, and the origin's id as meta.from. It is in the origin's
 * cluster. */
Item derived_item(Arena *arena, const Item *origin);
/* Visits the items that `where` selects and the user's --where too, outside the building's own set. */
bool derived_each_origin(Building *building, const char *where, ItemVisitor *visit, void *state,
                         Error *error);
/* The endpoint for @NAME, or NULL with a usage error. */
Llm *derived_open_endpoint(Arena *arena, const char *name, Error *error);
/* How many items to ask about and save at a time. */
size_t derived_step(const Llm *llm);
