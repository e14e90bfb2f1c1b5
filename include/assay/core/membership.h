/* The sets that an item belongs to, each with the metadata that it came with, and the fields read from them.
 *
 * A field is `id`, `set`, `kind`, `lang`, `meta.KEY` or a bare KEY. A KEY with dots reaches into nested
 * objects. */
#pragma once

#include "assay/core/item.h"

/* All of them: the item's own set, metadata and prompt, and then its others. */
MembershipList item_memberships(Arena *arena, const Item *item);
/* Makes the first its own, and the rest its others. There must be one. Borrows the list. */
void item_set_memberships(Item *item, MembershipList memberships);
/* The item with that membership alone. */
Item item_as_member(const Item *item, const Membership *membership);
bool item_is_in_set(const Item *item, const char *set);
/* Puts its other memberships in an order that does not depend on when they were added. */
void item_sort_memberships(Arena *arena, Item *item);

/* Whether `whole` has all the metadata of `part`, and any prompt of its. Their sets may differ. */
bool membership_includes(const Membership *whole, const Membership *part);
/* The same in one set, so that `part` adds nothing. */
bool membership_covers(const Membership *whole, const Membership *part);

/* The field's distinct values over all memberships, with each entry of a list apart. */
StringList item_field_values(Arena *arena, const Item *item, const char *field);
/* Those values joined by commas; NULL when there is none. */
const char *item_field(Arena *arena, const Item *item, const char *field);
/* What is equal for the values that one term of a query finds: ASCII case counts only in an id. */
const char *field_value_key(Arena *arena, const char *field, const char *value);
