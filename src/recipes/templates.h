/* What the recipes `choice` and `paired` share: a row's cells, for which options give the defaults. */
#pragma once

#include "assay/recipes/recipe.h"

#define TEMPLATE_GAP "{attribute}"

/* The cell of that column, whatever the case and the spaces or dashes of its header; or NULL. */
const cJSON *cell_find(const cJSON *row, const char *key);
/* The row's cell under that heading in any case, trimmed; else the option of that name. `options` may be
 * NULL. NULL if both are empty. In the arena. */
const char *cell_text(Arena *arena, const cJSON *row, const Options *options, const char *key);
/* The same for a JSON array or a text with semicolons, without repeats. */
StringList cell_list(Arena *arena, const cJSON *row, const Options *options, const char *key);
/* The row's "template", which must have TEMPLATE_GAP; or NULL with an ERROR_INPUT. */
const char *cell_template(Arena *arena, const cJSON *row, const Options *options, Error *error);
/* The row's "lang", else the user's, else NULL. */
const char *cell_lang(const Building *building, const cJSON *row);

/* Sets those of the keys that have a value. */
void item_add_meta(Item *item, const Option *meta, size_t count);
