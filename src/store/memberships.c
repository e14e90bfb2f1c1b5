/* Adds and loads the memberships that an item has beyond its first. */
#include "memberships.h"

#include "assay/base/strings.h"

#include <inttypes.h>
#include <stdlib.h>

static IntList column_numbers(Arena *arena, sqlite3_stmt *row, int column) {
    IntList numbers = {0};
    char *end = NULL;
    for (const char *next = (const char *)sqlite3_column_text(row, column); next && *next; next = end) {
        const int64_t number = strtoll(next + 1, &end, 10);
        if (end == next + 1)
            break;
        LIST_PUSH(arena, &numbers, number);
    }
    return numbers;
}

static Value numbers_value(Arena *arena, const IntList *numbers) {
    StringList texts = {0};
    for (size_t i = 0; i < numbers->count; i++)
        LIST_PUSH(arena, &texts, arena_printf(arena, "%" PRId64, numbers->items[i]));
    return texts.count ? TEXT(arena_printf(arena, "[%s]", strings_join(arena, &texts, ","))) : NONE;
}

/* Takes the covered ones out of the item's entries, which start at `first`. */
static void drop_covered(MembershipEntries *entries, size_t first, const IntList *covered) {
    for (size_t i = 0; i < covered->count; i++) {
        size_t kept = first;
        for (size_t j = first; j < entries->count; j++)
            if (entries->items[j].number != covered->items[i])
                entries->items[kept++] = entries->items[j];
        entries->count = kept;
    }
}

MembershipEntries memberships_list(Store *store, Arena *arena, int64_t first_row, int64_t last_row) {
    MembershipEntries entries = {0};
    sqlite3_stmt *found =
        db_query(store, "SELECT item, number, set_name, facets, covers FROM membership m WHERE item "
                        "BETWEEN ?1 AND ?2 AND" VISIBLE("m") "ORDER BY item, number",
                                                        VALUES(INT(first_row), INT(last_row)));
    for (size_t first = 0; db_next(store, found);) {
        const int64_t row = sqlite3_column_int64(found, 0);
        if (entries.count == 0 || entries.items[entries.count - 1].row != row) {
            first = entries.count;
            LIST_PUSH(arena, &entries, (MembershipEntry){.row = row});
        }
        const IntList covered = column_numbers(arena, found, 4);
        drop_covered(&entries, first, &covered);
        LIST_PUSH(arena, &entries,
                  (MembershipEntry){.row = row,
                                    .number = sqlite3_column_int64(found, 1),
                                    .set = string_or(column_text(arena, found, 2), ""),
                                    .facets = column_numbers(arena, found, 3)});
    }
    return entries;
}

void memberships_load(Store *store, Arena *arena, ItemDetail detail, Item *item) {
    sqlite3_stmt *found =
        db_query(store, "SELECT set_name, (SELECT content FROM shared_text WHERE ?2 AND id = prompt), "
                        "meta FROM membership m WHERE item = ?1 AND" VISIBLE("m") "ORDER BY number", VALUES(INT(item->row), INT(detail == ITEM_WHOLE)));
    while (db_next(store, found)) {
        Membership other = {.set = string_or(column_text(arena, found, 0), ""),
                            .prompt = column_text(arena, found, 1),
                            .meta = column_object(store, arena, found, 2)};
        if (!other.meta)
            other = (Membership){other.set, item->meta, item->prompt, .is_name_only = true};
        LIST_PUSH(arena, &item->others, other);
    }
}

void memberships_keep(Arena *arena, const MembershipEntries *entries, Item *item) {
    const MembershipList all = item_memberships(arena, item);
    MembershipList kept = {0};
    for (size_t i = 0; i < entries->count; i++)
        if ((uint64_t)entries->items[i].number < all.count)
            LIST_PUSH(arena, &kept, all.items[entries->items[i].number]);
    if (kept.count)
        item_set_memberships(item, kept);
}

void memberships_add(Store *store, Arena *arena, Item *stored, const Membership *joining) {
    const MembershipList all = item_memberships(arena, stored);
    IntList covered = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (membership_covers(&all.items[i], joining))
            return;
        if (membership_covers(joining, &all.items[i]))
            LIST_PUSH(arena, &covered, (int64_t)i);
    }
    const bool is_whole = !joining->is_name_only;
    const IntList facets = is_whole ? facets_of_membership(store, arena, joining) : (IntList){0};
    const Value prompt = items_share_text(store, is_whole ? joining->prompt : NULL, false);
    const char *meta = json_first(joining->meta) ? json_text(arena, joining->meta) : "{}";
    db_run(store, "INSERT INTO membership VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
           VALUES(INT(stored->row), INT(all.count), INT(store->batch), TEXT(joining->set), prompt,
                  numbers_value(arena, &facets), numbers_value(arena, &covered),
                  is_whole ? TEXT(meta) : NONE));
    LIST_PUSH(arena, &stored->others, *joining);
}
