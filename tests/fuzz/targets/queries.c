/* Runs each part as a query on the sample questions and outputs. Settings: ref, person, task, blind, sort. */
#include "assay/base/strings.h"
#include "assay/core/amendments.h"
#include "assay/study/select.h"
#include "fuzz/fuzz.h"

static void check_quoting(Arena *arena, const char *value) {
    Error error;
    const Query *query = query_parse(arena, arena_printf(arena, "key:%s", query_quote(arena, value)), &error);
    assert_ok(query, &error);
    const Query *term = query->children.items[0]->children.items[0];
    assert_true(term->kind == QUERY_FIELD && !term->is_prefix && string_equal(term->value, value));
}

/* A query and its opposite have each item between them once. */
static void check_opposite(Store *store, Arena *arena, Selection selection, const IntList *rows) {
    Error error;
    IntList all, others;
    selection.where = arena_printf(arena, "-(%s )", selection.where);
    if (!selection_rows(store, arena, &selection, &others, &error)) {
        assert_contains(error.message, "levels deep");
        return;
    }
    assert_ok(selection_rows(store, arena, &(Selection){0}, &all, &error), &error);
    size_t in = 0, out = 0;
    for (size_t i = 0; i < all.count; i++) {
        const bool is_in = in < rows->count && rows->items[in] == all.items[i];
        const bool is_out = out < others.count && others.items[out] == all.items[i];
        assert_true(is_in != is_out);
        in += is_in;
        out += is_out;
    }
    assert_true(in == rows->count && out == others.count);
}

/* Renaming changes a view's query only in its names, so it parses as before. */
static void check_renaming(Arena *arena, const char *where) {
    const Rename rename = {.from.text = "gold", .to.text = "a \"new\" (name)"};
    Record renaming = rename_record(arena, RENAME_RATER, &rename);
    const Amendments amendments = amendments_read(arena, &(RecordList){.items = &renaming, .count = 1});
    cJSON *body = json_new_object(arena);
    json_set_string(body, "where", where);
    Record view = {"view", "v", 1, body};
    amend_record(&amendments, arena, NULL, &view);
    Error error;
    if (query_parse(arena, where, &error) && !query_parse(arena, json_get_string(view.body, "where"), &error))
        assert_contains(error.message, "long");
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    static Store *store;
    store = store ? store : fuzz_study("sample-data");
    const Options *settings = &input->settings;
    const char *order = options_get(settings, "sort", NULL);
    for (size_t i = 0; i < input->parts.count; i++) {
        const Selection selection = {.where = input->parts.items[i].data,
                                     .ref = options_get(settings, "ref", NULL),
                                     .person = options_get(settings, "person", NULL),
                                     .task = options_get(settings, "task", NULL),
                                     .shown_meta = options_get(settings, "blind", NULL)};
        IntList rows;
        check_quoting(arena, selection.where);
        check_renaming(arena, selection.where);
        if (!selection_rows(store, arena, &selection, &rows, error))
            return false;
        if (input->is_thorough)
            check_opposite(store, arena, selection, &rows);
        if (input->is_thorough && order && !selection_sort(store, NULL, &rows, order, NULL, error))
            return false;
    }
    return true;
}
