/* What the store's files share about items that came in several sets, or with several lots of metadata. */
#pragma once

#include "assay/core/membership.h"
#include "db.h"

/* A membership as the index knows it. Number 0 is the item's first, whose facets are in `item_facet`. */
typedef struct {
    int64_t row, number;
    const char *set; /* NULL for number 0 */
    IntList facets;  /* none for number 0, and where only the set's name is known */
} MembershipEntry;
typedef LIST(MembershipEntry) MembershipEntries;

/* Those that count, by row and number, of the items in that range that have ever had more than one. */
MembershipEntries memberships_list(Store *store, Arena *arena, int64_t first_row, int64_t last_row);
/* Gives the item all its others in the order of their numbers, the covered ones too. */
void memberships_load(Store *store, Arena *arena, ItemDetail detail, Item *item);
/* Leaves an item that has all its memberships with those listed, unless none is. */
void memberships_keep(Arena *arena, const MembershipEntries *entries, Item *item);
/* Adds the membership to the study and to `stored`, which has all its memberships, unless one covers it. */
void memberships_add(Store *store, Arena *arena, Item *stored, const Membership *joining);

/* items.c: store_get_item with the memberships as they were added, the covered ones too. */
bool items_get_stored(Store *store, Arena *arena, int64_t row, ItemDetail detail, Item *item, Error *error);
/* items.c: the row of a source or a prompt in `shared_text`, where it is added if need be; NONE for NULL. */
Value items_share_text(Store *store, const char *text, bool is_source);
/* facets.c: the facets of its set and metadata, which are added if need be. */
IntList facets_of_membership(Store *store, Arena *arena, const Membership *membership);
