/* The index of notes: the search tokens of a verdict's own note and of its spans'. */
#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "assay/text/normalize.h"
#include "tag_index.h"

/* Each token stands between spaces, and a bar keeps a phrase from running into the next note. */
static void add_note(Buffer *tokens, const char *note) {
    if (string_empty(note))
        return;
    buffer_add_string(tokens, "| ");
    text_index_tokens(tokens, note);
}

static Buffer tokens_of(const Verdict *verdict) {
    Buffer tokens = {0};
    add_note(&tokens, verdict->note);
    for (size_t i = 0; i < verdict->spans.count; i++)
        add_note(&tokens, verdict->spans.items[i].note);
    return tokens;
}

void notes_index(Store *store, int64_t row, int64_t id, const Verdict *verdict) {
    Buffer tokens = tokens_of(verdict);
    if (tokens.size)
        db_run(store, "INSERT INTO note VALUES (?1, ?2, ?3, ?4)",
               VALUES(INT(row), INT(id), INT(store->batch), TEXT(tokens.data)));
    buffer_free(&tokens);
}

void notes_tokenize(sqlite3_context *context, int count, sqlite3_value **bodies) {
    (void)count;
    Arena arena = {0};
    Error ignored;
    Verdict verdict;
    const char *text = string_or((const char *)sqlite3_value_text(bodies[0]), "");
    const cJSON *json = json_parse_within(&arena, text, (size_t)sqlite3_value_bytes(bodies[0]),
                                          JSON_STORED_LIMITS, NULL, &ignored);
    Buffer tokens =
        json && verdict_read(&arena, json, &verdict, &ignored) ? tokens_of(&verdict) : (Buffer){0};
    if (tokens.size)
        sqlite3_result_text(context, tokens.data, -1, SQLITE_TRANSIENT);
    buffer_free(&tokens);
    arena_free(&arena);
}
