/* Tags in the study. They judge nothing, so store_get_verdicts and store_list_raters leave them out. */
#pragma once

#include "assay/core/renames.h"
#include "assay/store/store.h"

/* For what copies a study: store_get_verdicts of every task and with history, and then the verdicts of tags.
 */
bool store_get_verdicts_and_tags(Store *store, Arena *arena, int64_t row, VerdictRequest request,
                                 VerdictList *verdicts, Error *error);
/* Appends the item's verdicts of tags by one person or (NULL) all, with their history. */
bool store_get_tag_verdicts(Store *store, Arena *arena, int64_t row, const char *person,
                            VerdictList *verdicts, Error *error);
/* Appends whoever has tagged and is not in the list. */
bool store_list_taggers(Store *store, Arena *arena, StringList *people, Error *error);
bool store_get_renames(Store *store, Arena *arena, const char *subject, Renames *renames, Error *error);

/* The tags on an item or its spans, by their present names, each once and sorted. */
bool store_get_tag_names(Store *store, Arena *arena, const Renames *renames, int64_t row, StringList *names,
                         Error *error);
/* The tags in use, the commoner ones first. */
bool store_list_tags(Store *store, Arena *arena, StringList *names, Error *error);
/* The latest generation in which a tag of that name was written. */
bool store_tag_generation(Store *store, const char *name, int32_t *generation, Error *error);
/* Whether anyone has ever tagged. */
bool store_has_tags(Store *store);

/* Whether a field, as a user writes it, means the tags: `tag` and `tagged` do, unless metadata has the name.
 */
bool store_field_is_tags(Store *store, const char *field);

/* item_field_values, or the item's tags for a field that means them. A failure shows at the store's next
 * call. */
StringList store_field_values(Store *store, Arena *arena, const Item *item, const char *field);
/* Likewise for item_field. */
const char *store_field_text(Store *store, Arena *arena, const Item *item, const char *field);

/* The person's latest step of tagging, or with `undoable` the latest that is not undone; NULL if none. */
bool store_last_tag_step(Store *store, Arena *arena, const char *person, bool undoable, const char **step,
                         Error *error);
/* The rows that it touched, in order. */
bool store_list_tag_step(Store *store, Arena *arena, const char *person, const char *step, IntList *rows,
                         Error *error);
