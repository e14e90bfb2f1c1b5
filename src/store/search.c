/* The full-text index: what goes in, and how a phrase is asked of it. */
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "db.h"

/* Each slice of an import adds a segment. Merging 12 at a time, and not 4, copies each half as often. */
#define TUNE(table) "INSERT INTO " table " (" table ", rank) VALUES ('automerge', 12), ('crisismerge', 32);"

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

void search_add_item(Store *store, const Item *item) {
    Buffer *tokens = &store->scratch;
    buffer_set_size(tokens, 0);
    const char *const texts[] = {item->question, item->output, item->text, item->english};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add_text(tokens, texts[i]);
    for (size_t i = 0; i < item->references.count; i++)
        add_text(tokens, item->references.items[i]);
    for (size_t i = 0; i < item->candidates.count; i++)
        add_text(tokens, item->candidates.items[i].text);
    for (size_t i = 0; i < item->passages.count; i++)
        add_text(tokens, item->passages.items[i].title);
    backlog_add_tokens(store, SEARCH_ITEMS, item->row, tokens);
}

void search_add_source(Store *store, int64_t text_row, const char *source) {
    Buffer *tokens = &store->scratch;
    buffer_set_size(tokens, 0);
    add_text(tokens, source);
    backlog_add_tokens(store, SEARCH_SOURCES, text_row, tokens);
}

const char *search_expression(Arena *arena, const char *phrase, bool is_prefix) {
    const SearchPhrase search = text_search_phrase(arena, phrase);
    if (search.tokens.count == 0)
        return NULL;
    /* Tokens hold no quotes, so nothing in them can be read as FTS5 syntax. */
    return arena_printf(arena, "\"%s\"%s", strings_join(arena, &search.tokens, " "),
                        is_prefix || search.last_is_prefix ? "*" : "");
}
