/* The full-text index: what goes in. */
#include "assay/text/normalize.h"
#include "db.h"

#include <string.h>

/* With a hash table of 16 MB, and not 1, a slice of an import adds one segment and not several. Merging 12 at
 * a time, and not 4, copies each half as often. A crisis merge is done all at once and would hold up a save
 * for a second, so it is put off until the gradual one has had its time. */
#define TUNE(table)                                                                                          \
    "INSERT INTO " table " (" table                                                                          \
    ", rank) VALUES ('automerge', 12), ('crisismerge', 400), ('hashsize', 16777216);"
#define EXPOSE(name, table)                                                                                  \
    "CREATE VIRTUAL TABLE IF NOT EXISTS temp." name " USING fts5vocab (main, " table ", instance);"

void search_tune(Store *store) {
    db_script(store, TUNE("item_search") TUNE("source_search"));
}

static void add_text(Buffer *tokens, const char *text) {
    if (!text)
        return;
    /* A token that no text gives, so that a phrase cannot run from one text into the next. */
    if (tokens->size)
        buffer_add_string(tokens, "¦ ");
    text_index_tokens(tokens, text);
}

static void add_own_texts(Buffer *tokens, const Item *item) {
    const char *const texts[] = {item->question, item->output, item->text, item->english};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add_text(tokens, texts[i]);
    for (size_t i = 0; i < item->references.count; i++)
        add_text(tokens, item->references.items[i]);
    for (size_t i = 0; i < item->candidates.count; i++)
        add_text(tokens, item->candidates.items[i].text);
    for (size_t i = 0; i < item->passages.count; i++)
        add_text(tokens, item->passages.items[i].title);
}

void search_add_item(Store *store, const Item *item) {
    Buffer *tokens = &store->scratch;
    buffer_set_size(tokens, 0);
    add_own_texts(tokens, item);
    backlog_add_tokens(store, SEARCH_ITEMS, item->row, tokens);
}

void search_add_source(Store *store, int64_t text_row, const char *source) {
    Buffer *tokens = &store->scratch;
    buffer_set_size(tokens, 0);
    add_text(tokens, source);
    backlog_add_tokens(store, SEARCH_SOURCES, text_row, tokens);
}

bool search_item_has_prefix(Store *store, int64_t row, const char *start) {
    Arena arena = {0};
    Buffer *tokens = &store->scratch;
    Item item;
    store->has_failed = !store_get_item(store, &arena, row, ITEM_WHOLE, &item, &store->failure);
    buffer_set_size(tokens, 0);
    buffer_add_byte(tokens, ' ');
    add_own_texts(tokens, &item);
    add_text(tokens, item.source);
    const bool has_it = strstr(buffer_string(tokens), arena_printf(&arena, " %s", start)) != NULL;
    arena_free(&arena);
    return has_it;
}

void search_expose_tokens(Store *store) {
    db_script(store, EXPOSE("item_tokens", "item_search") EXPOSE("source_tokens", "source_search"));
}
