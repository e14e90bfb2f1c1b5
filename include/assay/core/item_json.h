/* An item's JSON form, shared by the native format and the scorer protocol. */
#pragma once

#include "assay/core/item.h"

/* Appends the item's members to an object that the caller has opened and will close. */
void item_write_members(Buffer *buffer, const Item *item);

/* Reads the members that item_write_members writes; `source` may also be a list of passages (strings, or
 * objects with "text" and "title"). Members that it does not know join the metadata, except `verdicts` and
 * `history`. Without a `kind` it is told from the texts; a line with no text at all is a unit. The uid is
 * taken as written: call item_identify to have the true one. The item borrows from `json`.
 * Fails with ERROR_INPUT. */
bool item_read(Arena *arena, const cJSON *json, Item *item, Error *error);

/* The parts of that form which the store keeps as one JSON object: passages, references, candidates. */
void item_write_lists(Buffer *buffer, const Item *item);
bool item_read_lists(Arena *arena, const cJSON *json, Item *item, Error *error);

/* Checks that the item has the texts that its kind needs, and passages inside its source. ERROR_INPUT. */
bool item_validate(const Item *item, Error *error);

/* Adds the "focus" of a scorer's request to an item that has been read. ERROR_INPUT. */
bool item_read_focus(Arena *arena, const cJSON *json, Item *item, Error *error);
