/* Keeps an item's present memberships in step with its written ones. An item without any is removed. */
#include "amending.h"

#include "assay/base/strings.h"

/* An item without its texts, and how the tables have it. */
typedef struct {
    Item shown; /* with all the memberships that readers get; for a removed item, its last */
    int64_t batch;
    bool is_removed, is_set_aside;
    MembershipList written;
} AmendedItem;

static MembershipList load_set_aside(Store *store, Arena *arena, int64_t row) {
    MembershipList all = {0};
    sqlite3_stmt *found =
        db_query(store,
                 "SELECT set_name, (SELECT content FROM shared_text WHERE id = prompt), meta"
                 " FROM written_membership WHERE item = ?1 ORDER BY number",
                 VALUES(INT(row)));
    while (db_next(store, found)) {
        Membership next = {.set = string_or(column_text(arena, found, 0), ""),
                           .prompt = column_text(arena, found, 1),
                           .meta = column_object(store, arena, found, 2)};
        if (!next.meta && all.count)
            next = (Membership){next.set, all.items[0].meta, all.items[0].prompt, .is_name_only = true};
        LIST_PUSH(arena, &all, next);
    }
    return all;
}

bool store_item_is_removed(Store *store, int64_t row) {
    return db_integer(store, "SELECT 1 FROM removed_item WHERE item = ?1", VALUES(INT(row)));
}

static AmendedItem load(Store *store, Arena *arena, int64_t row) {
    AmendedItem item = {.shown = {.row = row, .set = ""}, .written = load_set_aside(store, arena, row)};
    sqlite3_stmt *found = db_query(
        store,
        "SELECT uid, kind, lang, set_name, (SELECT content FROM shared_text WHERE id = prompt), meta, batch"
        " FROM item JOIN item_text ON item_text.item = item.id WHERE item.id = ?1",
        VALUES(INT(row)));
    while (db_next(store, found)) {
        item.shown = (Item){.row = row,
                            .uid = column_uid(found, 0),
                            .kind = (ItemKind)CLAMP(sqlite3_column_int(found, 1), 0, ITEM_KIND_COUNT - 1),
                            .lang = column_text(arena, found, 2),
                            .set = string_or(column_text(arena, found, 3), ""),
                            .prompt = column_text(arena, found, 4),
                            .meta = column_object(store, arena, found, 5)};
        item.batch = sqlite3_column_int64(found, 6);
    }
    memberships_load(store, arena, ITEM_WHOLE, &item.shown);
    item.is_set_aside = item.written.count > 0;
    item.is_removed = item.is_set_aside && store_item_is_removed(store, row);
    if (!item.is_set_aside)
        item.written = item_memberships(arena, &item.shown);
    return item;
}

/* --- What is present --- */

static bool is_covered(const MembershipList *list, const Membership *membership) {
    for (size_t i = 0; i < list->count; i++)
        if (membership_covers(&list->items[i], membership))
            return true;
    return false;
}

/* One that only adds to a removed membership is the same import once more. */
static bool adds_to_any(const MembershipList *listed, const Membership *membership) {
    for (size_t i = 0; i < listed->count; i++) {
        const Membership *removed = &listed->items[i];
        const bool is_later =
            json_get(membership->meta, AMEND_STAMP) && !json_get(removed->meta, AMEND_STAMP);
        if (!is_later && membership_covers(membership, removed))
            return true;
    }
    return false;
}

/* Such a one did not count while the removed one was there, and must not come up in its place. */
static bool says_less(const MembershipList *gone, const Membership *membership) {
    for (size_t i = 0; i < gone->count; i++)
        if (membership_covers(&gone->items[i], membership) && !membership_covers(membership, &gone->items[i]))
            return true;
    return false;
}

static MembershipList find_present(Store *store, Arena *arena, const AmendedItem *item) {
    const Amending *amending = store->amending;
    MembershipList listed = {0}, gone = {0}, present = {0};
    for (size_t i = 0; amending->has_keys && i < item->written.count; i++)
        if (amending_has_key(store, removal_key_of_membership(item->shown.uid, &item->written.items[i])))
            LIST_PUSH(arena, &listed, item->written.items[i]);
    for (size_t i = 0; i < listed.count; i++) {
        Membership membership = listed.items[i];
        if (amend_membership(&amending->all, arena, &membership) != AMEND_REMOVED)
            LIST_PUSH(arena, &gone, membership);
    }
    for (size_t i = 0; i < item->written.count; i++) {
        Membership membership = item->written.items[i];
        if (adds_to_any(&listed, &membership) ||
            amend_membership(&amending->all, arena, &membership) == AMEND_REMOVED ||
            says_less(&gone, &membership) || is_covered(&present, &membership))
            continue;
        membership.is_name_only &= present.count > 0;
        LIST_PUSH(arena, &present, membership);
    }
    return present;
}

static bool are_same(const MembershipList *a, const MembershipList *b) {
    bool is_same = a->count == b->count;
    for (size_t i = 0; is_same && i < a->count; i++) {
        const Membership *first = &a->items[i], *second = &b->items[i];
        const bool is_shared = first->meta == second->meta && first->prompt == second->prompt &&
                               first->is_name_only == second->is_name_only;
        is_same = string_equal(first->set, second->set) &&
                  (is_shared || uid_equal(removal_key_of_membership((Uid){0}, first),
                                          removal_key_of_membership((Uid){0}, second)));
    }
    return is_same;
}

/* --- Writing it --- */

static void set_aside(Store *store, Arena *arena, const AmendedItem *item, size_t first) {
    for (size_t i = first; i < item->written.count; i++) {
        const Membership *membership = &item->written.items[i];
        const bool is_whole = !membership->is_name_only;
        const Value prompt = items_share_text(store, is_whole ? membership->prompt : NULL, false);
        const char *meta = json_first(membership->meta) ? json_text(arena, membership->meta) : "{}";
        db_run(store, "INSERT INTO written_membership VALUES (?1, ?2, ?3, ?4, ?5)",
               VALUES(INT(item->shown.row), INT(i), TEXT(membership->set), prompt,
                      is_whole ? TEXT(meta) : NONE));
    }
}

static void change_facets(Store *store, int64_t row, const char *sql, const IntList *facets,
                          const IntList *spared) {
    for (size_t i = 0; i < facets->count; i++) {
        bool is_spared = false;
        for (size_t j = 0; j < spared->count; j++)
            is_spared |= spared->items[j] == facets->items[i];
        if (!is_spared)
            db_run(store, sql, VALUES(INT(facets->items[i]), INT(row)));
    }
}

static void show(Store *store, Arena *arena, const AmendedItem *item, const MembershipList *present) {
    const int64_t row = item->shown.row;
    Item first = present->count ? item_as_member(&item->shown, &present->items[0]) : item->shown;
    if (store->backlog.facets.count)
        backlog_write(store);
    const IntList before = item->is_removed ? (IntList){0} : facets_of_item(store, arena, &item->shown),
                  after = present->count ? facets_of_item(store, arena, &first) : (IntList){0};
    change_facets(store, row, "DELETE FROM item_facet WHERE facet = ?1 AND item = ?2", &before, &after);
    change_facets(store, row, "INSERT OR IGNORE INTO item_facet VALUES (?1, ?2)", &after, &before);
    db_run(store, "DELETE FROM membership WHERE item = ?1", VALUES(INT(row)));
    db_run(store,
           present->count ? "DELETE FROM removed_item WHERE item = ?1"
                          : "INSERT INTO removed_item VALUES (?1)",
           VALUES(INT(row)));
    if (present->count == 0)
        return;
    const Value prompt = items_share_text(store, first.prompt, false);
    db_run(store, "UPDATE item SET set_name = ?2, prompt = ?3 WHERE id = ?1",
           VALUES(INT(row), TEXT(first.set), prompt));
    db_run(store, "UPDATE item_text SET meta = ?2 WHERE item = ?1 AND meta IS NOT ?2",
           VALUES(INT(row), TEXT(json_first(first.meta) ? json_text(arena, first.meta) : NULL)));
    for (size_t i = 1; i < present->count; i++)
        memberships_add(store, arena, &first, &present->items[i]);
}

/* The written memberships from `first_new` on are not in the tables yet. */
static void update(Store *store, Arena *arena, const AmendedItem *item, size_t first_new) {
    const MembershipList present = find_present(store, arena, item),
                         shown =
                             item->is_removed ? (MembershipList){0} : item_memberships(arena, &item->shown);
    const bool is_plain = are_same(&present, &item->written), is_shown = are_same(&present, &shown);
    if (is_plain && !item->is_set_aside) {
        Item stored = item->shown;
        for (size_t i = first_new; i < present.count; i++)
            memberships_add(store, arena, &stored, &present.items[i]);
        return;
    }
    if (is_shown && !is_plain && item->is_set_aside && first_new == item->written.count)
        return;
    const bool is_older = amending_touch(store, item->batch);
    if (is_plain)
        db_run(store, "DELETE FROM written_membership WHERE item = ?1", VALUES(INT(item->shown.row)));
    else
        set_aside(store, arena, item, item->is_set_aside ? first_new : 0);
    if (is_shown)
        return;
    AmendCounts *counts = &store->amending->effect.items;
    *(present.count == 0 ? &counts->removed
      : item->is_removed ? &counts->restored
                         : &counts->changed) += is_older;
    show(store, arena, item, &present);
    if (item->is_removed != (present.count == 0))
        amend_verdict_rows(store, item->shown.row);
}

void amend_item_row(Store *store, int64_t row) {
    Arena arena = {0};
    const AmendedItem item = load(store, &arena, row);
    update(store, &arena, &item, item.written.count);
    arena_free(&arena);
}

/* A facet keeps its number while it is out of use, so that undoing a removal restores the order of values. */
void amend_facets(Store *store) {
    backlog_write(store);
    /* clang-format off */
    db_script(store,
        "WITH used AS MATERIALIZED (SELECT value FROM membership, json_each(facets))"
        " UPDATE facet SET field = iif(field GLOB '-*', substr(field, 2), '-' || field) WHERE (field GLOB '-*') ="
        " (EXISTS (SELECT 1 FROM item_facet WHERE item_facet.facet = facet.id) OR id IN (SELECT * FROM used))");
    /* clang-format on */
}

/* --- Adding and reading --- */

static bool is_written_already(const MembershipList *written, const Membership *joining) {
    const Uid key = removal_key_of_membership((Uid){0}, joining);
    for (size_t i = 0; i < written->count; i++)
        if (joining->is_name_only ? string_equal(written->items[i].set, joining->set)
                                  : uid_equal(removal_key_of_membership((Uid){0}, &written->items[i]), key))
            return true;
    return false;
}

/* One that was removed from a set that is still there counts, so that importing the file again leaves it out.
 */
static bool adds_nothing(const Amending *amending, Arena *arena, const MembershipList *written,
                         const Membership *joining) {
    for (size_t i = 0; i < written->count; i++) {
        Membership known = written->items[i];
        if (amend_membership(&amending->all, arena, &known) != AMEND_REMOVED &&
            membership_covers(&known, joining))
            return true;
    }
    return false;
}

static void add_item(Store *store, Arena *arena, Item *item, bool is_written) {
    const Amending *amending = store->amending;
    const MembershipList joining = item_memberships(arena, item);
    if (!item->row) {
        Membership first = joining.items[0];
        if (!is_written)
            stamp_membership(&amending->all, arena, &first);
        Item inserted = item_as_member(item, &first);
        items_insert(store, &inserted);
        item->row = inserted.row;
    }
    AmendedItem stored = load(store, arena, item->row);
    const size_t first_new = stored.written.count;
    for (size_t i = 0; i < joining.count; i++) {
        Membership membership = joining.items[i];
        if (is_written ? is_written_already(&stored.written, &membership)
                       : adds_nothing(amending, arena, &stored.written, &membership))
            continue;
        if (!is_written)
            stamp_membership(&amending->all, arena, &membership);
        LIST_PUSH(arena, &stored.written, membership);
    }
    update(store, arena, &stored, first_new);
}

bool amended_add_item(Store *store, Item *item, bool is_written, bool *added, Error *error) {
    /* Copies must merge in any order, so a clash that a rename may have caused stops none of them. */
    if ((!is_written && !items_check_id(store, item, error)) ||
        !store_find_written_item(store, item->id, item->uid, &item->row, error))
        return false;
    const bool was_present = item->row && !store_item_is_removed(store, item->row);
    Arena arena = {0};
    add_item(store, &arena, item, is_written);
    arena_free(&arena);
    *added = !was_present && !store_item_is_removed(store, item->row);
    return db_check(store, error);
}

bool store_add_written_item(Store *store, Item *item, bool *added, Error *error) {
    return amending_get(store) ? amended_add_item(store, item, true, added, error)
                               : store_add_item(store, item, added, error);
}

bool store_find_written_item(Store *store, const char *id, Uid uid, int64_t *row, Error *error) {
    static const char sql[] = "SELECT id FROM item WHERE name = ?1 AND uid = ?2 AND" VISIBLE("item");
    *row = db_integer(store, sql, VALUES(TEXT(id), UID(uid)));
    return db_check(store, error);
}

static bool restore_written(Store *store, Arena *arena, Item *item, Error *error) {
    const MembershipList written = load_set_aside(store, arena, item->row);
    if (written.count)
        item_set_memberships(item, written);
    return db_check(store, error);
}

bool store_get_written_history(Store *store, Arena *arena, int64_t row, Item *item, Error *error) {
    return items_get_stored(store, arena, row, ITEM_WHOLE, item, error) &&
           restore_written(store, arena, item, error);
}

bool store_get_written_item(Store *store, Arena *arena, int64_t row, Item *item, Error *error) {
    return store_get_item(store, arena, row, ITEM_WHOLE, item, error) &&
           restore_written(store, arena, item, error);
}
