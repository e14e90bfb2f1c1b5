/* Adds, finds and loads items. */
#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/store/filter/filter.h"
#include "assay/store/sets.h"
#include "store/amend/amending.h"

#include <assert.h>
#include <string.h>

#define IS_THERE VISIBLE("item") "AND" IS_PRESENT("item.id")
#define IN_SET(name)                                                                                         \
    "(item.set_name = " name                                                                                 \
    " OR EXISTS (SELECT 1 FROM membership o WHERE o.item = item.id AND o.set_name = " name                   \
    " AND" VISIBLE("o") "))"

Value items_share_text(Store *store, const char *text, bool is_source) {
    if (!text)
        return NONE;
    /* Only sources are searched, so a prompt with the same text is kept apart. */
    const Uid hash = uid_add_string((Uid){{is_source}}, text);
    int64_t *row = batch_recall(store, hash);
    if (!*row)
        *row = db_integer(store, "SELECT id FROM shared_text WHERE hash = ?1", VALUES(UID(hash)));
    if (!*row) {
        *row = db_insert(store, "INSERT INTO shared_text (hash, content) VALUES (?1, ?2)",
                         VALUES(UID(hash), TEXT(text)));
        if (is_source)
            search_add_source(store, *row, text);
    }
    return INT(*row);
}

void items_insert(Store *store, Item *item) {
    const Value source = items_share_text(store, item->source, true),
                prompt = items_share_text(store, item->prompt, false);
    const ClusterKeys keys = item_cluster_keys(item);
    item->row = db_insert(
        store,
        "INSERT INTO item (batch, uid, kind, set_name, name, occurrence, lang, source, prompt, source_key,"
        " question_key) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
        VALUES(INT(store->batch), UID(item->uid), INT(item->kind), TEXT(item->set), TEXT(item->id),
               INT(item->occurrence), TEXT(item->lang), source, prompt, INT(keys.source),
               INT(keys.question)));
    Buffer lists = {0}, meta = {0};
    if (item->passages.count || item->references.count || item->candidates.count ||
        item->earlier_turns.count) {
        buffer_add_byte(&lists, '{');
        item_write_lists(&lists, item);
        buffer_add_byte(&lists, '}');
    }
    if (json_first(item->meta))
        json_write(&meta, item->meta);
    db_run(store, "INSERT INTO item_text VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
           VALUES(INT(item->row), TEXT(item->question), TEXT(item->output), TEXT(item->text),
                  TEXT(item->english), TEXT(lists.data), TEXT(meta.data)));
    buffer_free(&lists);
    buffer_free(&meta);
    facets_add(store, item);
    search_add_item(store, item);
}

static int64_t find_item(Store *store, const char *id, Uid uid) {
    return db_integer(store, "SELECT id FROM item WHERE name = ?1 AND uid = ?2 AND" IS_THERE,
                      VALUES(TEXT(id), UID(uid)));
}

static const char *set_at(const Item *item, size_t index) {
    return index == 0 ? item->set : item->others.items[index - 1].set;
}

bool items_check_id(Store *store, const Item *item, Error *error) {
    for (size_t i = 0; i <= item->others.count; i++)
        if (db_integer(store, "SELECT 1 FROM item WHERE name = ?1 AND uid != ?2 AND" IS_THERE "AND " IN_SET("?3"), VALUES(TEXT(item->id), UID(item->uid), TEXT(set_at(item, i)))))
            return error_input(
                error,
                "the set %s already has an item %s, with other text; give this one another id, or "
                "another set with --set",
                set_at(item, i), item->id);
    return true;
}

bool store_add_item(Store *store, Item *item, bool *added, Error *error) {
    assert(store->batch && item->set && item->id);
    if (amending_get(store))
        return amended_add_item(store, item, false, added, error);
    const bool is_taken = db_integer(store, "SELECT 1 FROM item WHERE name = ?1", VALUES(TEXT(item->id)));
    if (is_taken && !items_check_id(store, item, error))
        return false;
    item->row = is_taken ? find_item(store, item->id, item->uid) : 0;
    *added = item->row == 0;
    if (*added)
        items_insert(store, item);
    if (*added && item->others.count == 0)
        return db_check(store, error);
    Arena arena = {0};
    Item stored;
    const MembershipList joining = item_memberships(&arena, item);
    const bool ok = items_get_stored(store, &arena, item->row, ITEM_WHOLE, &stored, error);
    for (size_t i = 0; ok && i < joining.count; i++)
        memberships_add(store, &arena, &stored, &joining.items[i]);
    arena_free(&arena);
    return ok && db_check(store, error);
}

static void read_item(Store *store, Arena *arena, sqlite3_stmt *row, Item *item) {
    const char **const texts[] = {&item->set,  &item->id,      &item->lang,   &item->question, &item->output,
                                  &item->text, &item->english, &item->source, &item->prompt};
    int column = 0;
    item->uid = column_uid(row, column++);
    const int kind = sqlite3_column_int(row, column++);
    item->occurrence = sqlite3_column_int(row, column++);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = column_text(arena, row, column++);
    item->meta = column_object(store, arena, row, column++);
    Error ignored;
    if (kind < 0 || kind >= ITEM_KIND_COUNT || !item->set || !item->id ||
        !item_read_lists(arena, column_object(store, arena, row, column), item, &ignored))
        db_damaged(store, "an item cannot be read");
    else
        item->kind = (ItemKind)kind;
}

bool items_get_stored(Store *store, Arena *arena, int64_t row, ItemDetail detail, Item *item, Error *error) {
    *item = (Item){.row = row};
    sqlite3_stmt *found =
        db_query(store,
                 "SELECT uid, kind, occurrence, set_name, name, lang, question, output, text, english,"
                 " (SELECT content FROM shared_text WHERE ?2 AND id = source),"
                 " (SELECT content FROM shared_text WHERE ?2 AND id = prompt), meta, lists"
                 " FROM item JOIN item_text ON item_text.item = item.id WHERE item.id = ?1",
                 VALUES(INT(row), INT(detail == ITEM_WHOLE)));
    if (db_next(store, found))
        read_item(store, arena, found, item);
    else
        db_damaged(store, "an item is missing");
    memberships_load(store, arena, detail, item);
    sqlite3_reset(found);
    return db_check(store, error);
}

bool store_get_item(Store *store, Arena *arena, int64_t row, ItemDetail detail, Item *item, Error *error) {
    return filter_get_item(store, NULL, arena, row, detail, item, error);
}

bool store_list_headwords(Store *store, Arena *arena, Headwords *words, Error *error) {
    sqlite3_stmt *found =
        db_query(store,
                 "SELECT id, uid, kind, lang, text, json_extract(meta, '$.type'), json_extract(meta, "
                 "'$.target_culture')"
                 " FROM item JOIN item_text ON item_text.item = item.id WHERE kind IN (?1, ?2) AND" IS_THERE
                 "ORDER BY id",
                 VALUES(INT(ITEM_ENTITY), INT(ITEM_CONTEXT)));
    while (db_next(store, found)) {
        Headword word = {.row = sqlite3_column_int64(found, 0),
                         .uid = column_uid(found, 1),
                         .kind = (ItemKind)sqlite3_column_int(found, 2)};
        const char **const texts[] = {&word.lang, &word.text, &word.type, &word.target_culture};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = string_or(column_text(arena, found, 3 + (int)i), "");
        LIST_PUSH(arena, words, word);
    }
    return db_check(store, error);
}

bool store_get_cluster_keys(Store *store, int64_t row, ClusterKeys *keys, Error *error) {
    *keys = (ClusterKeys){0};
    sqlite3_stmt *found =
        db_query(store, "SELECT source_key, question_key FROM item WHERE id = ?1", VALUES(INT(row)));
    while (db_next(store, found))
        *keys =
            (ClusterKeys){(uint64_t)sqlite3_column_int64(found, 0), (uint64_t)sqlite3_column_int64(found, 1)};
    return db_check(store, error);
}

bool store_find_items(Store *store, Arena *arena, const char *set, const char *id, IntList *rows,
                      Error *error) {
    sqlite3_stmt *found =
        db_query(store, "SELECT id FROM item WHERE name = ?1 AND" IS_THERE
                        "AND (?2 IS NULL OR " IN_SET("?2") ") ORDER BY id", VALUES(TEXT(id), TEXT(set)));
    while (db_next(store, found))
        LIST_PUSH(arena, rows, sqlite3_column_int64(found, 0));
    return db_check(store, error);
}

bool store_count_set(Store *store, const char *set, int64_t *count, Error *error) {
    *count =
        db_integer(store, "SELECT count(*) FROM item WHERE" IS_THERE "AND " IN_SET("?1"), VALUES(TEXT(set)));
    return db_check(store, error);
}

bool store_find_item(Store *store, const char *id, Uid uid, int64_t *row, Error *error) {
    *row = find_item(store, id, uid);
    return db_check(store, error);
}

static bool refuse_ambiguous(Store *store, Arena *arena, const char *name, const IntList *rows,
                             Error *error) {
    StringList choices = {0};
    for (size_t i = 0; i < MIN(rows->count, (size_t)4); i++) {
        Item item;
        if (!store_get_item(store, arena, rows->items[i], ITEM_BRIEF, &item, error))
            return false;
        LIST_PUSH(arena, &choices, arena_printf(arena, "%s/%s", item.set, item.id));
    }
    return error_input(error, "%zu sets have an item %s; write %s", rows->count, name,
                       strings_join(arena, &choices, " or "));
}

bool store_resolve_item(Store *store, const char *name, int64_t *row, Error *error) {
    Arena arena = {0};
    IntList rows = {0};
    bool ok = store_find_items(store, &arena, NULL, name, &rows, error);
    /* Sets and ids may have slashes of their own. */
    for (const char *slash = strchr(name, '/'); ok && rows.count == 0 && slash;
         slash = strchr(slash + 1, '/'))
        ok = store_find_items(store, &arena, arena_copy(&arena, name, (size_t)(slash - name)), slash + 1,
                              &rows, error);
    if (ok && rows.count == 1)
        *row = rows.items[0];
    else if (ok && rows.count == 0)
        ok = error_input(error, "the study has no item %s; `assay list %s` shows the ids", name, store->path);
    else if (ok)
        ok = refuse_ambiguous(store, &arena, name, &rows, error);
    arena_free(&arena);
    return ok;
}
