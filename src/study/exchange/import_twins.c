/* Finds the study's question that a row repeats, for layouts that carry neither its id nor its language. */
#include "assay/base/strings.h"
#include "assay/study/select.h"
#include "import_parts.h"

static Uid text_key(const Item *item) {
    const Item bare = {
        .question = item->question, .references = item->references, .candidates = item->candidates};
    return item_content_hash(&bare);
}

static bool index_questions(Import *import, Error *error) {
    IntList rows = {0};
    Arena arena = {0};
    bool ok =
        selection_rows(import->store, import->arena, &(Selection){.where = "kind:question"}, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++) {
        Item item;
        ok = store_get_item(import->store, &arena, rows.items[i], ITEM_WHOLE, &item, error);
        if (ok) {
            const Uid key = text_key(&item);
            int64_t *row = map_put(import->arena, &import->questions, &key, sizeof key);
            *row = *row ? *row : item.row;
        }
        arena_clear(&arena);
    }
    arena_free(&arena);
    import->has_questions = true;
    return ok;
}

bool import_find_twin(Import *import, Arena *arena, Item *item, Error *error) {
    if (!import->has_questions && !index_questions(import, error))
        return false;
    const Uid key = text_key(item);
    const int64_t *row = map_find(&import->questions, &key, sizeof key);
    Item twin;
    if (item->row || item->occurrence > 1 || !row)
        return true;
    if (!store_get_item(import->store, arena, *row, ITEM_WHOLE, &twin, error))
        return false;
    /* Two given ids that differ are two items. */
    if (item->occurrence == 0 && twin.occurrence == 0 && !string_equal(item->id, twin.id))
        return true;
    twin.set = item->set;
    twin.meta = item->meta;
    twin.others = (MembershipList){0};
    *item = twin;
    return true;
}
