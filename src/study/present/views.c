/* Keeps views as records. */
#include "assay/study/present/views.h"

#include "assay/base/strings.h"
#include "assay/core/query.h"

cJSON *view_write(Arena *arena, const SavedView *view) {
    cJSON *object = json_new_object(arena);
    json_set_string(object, "where", view->where);
    json_set_string(object, "sort", view->order);
    json_set_string(object, "ref", string_equal(view->ref, RATER_GOLD) ? NULL : view->ref);
    json_set_string(object, "rater", view->rater);
    json_set_string(object, "field", view->field);
    json_set_string(object, "baseline", view->baseline);
    json_set_string(object, "other", view->other);
    cJSON *options = json_new_object(arena);
    for (size_t i = 0; i < view->options.count; i++)
        json_set_string(options, view->options.items[i].key, view->options.items[i].value);
    if (view->options.count)
        json_set_copy(object, "options", options);
    return object;
}

static const char *read_text(const cJSON *object, const char *key) {
    const char *text = json_get_string(object, key);
    return string_empty(text) ? NULL : text;
}

SavedView view_read(Arena *arena, const cJSON *object) {
    SavedView view = {.where = read_text(object, "where"),
                      .order = read_text(object, "sort"),
                      .ref = read_text(object, "ref"),
                      .rater = read_text(object, "rater"),
                      .field = read_text(object, "field"),
                      .baseline = read_text(object, "baseline"),
                      .other = read_text(object, "other")};
    if (!view.field || !view.baseline || !view.other)
        view.field = view.baseline = view.other = NULL;
    JSON_EACH(option, view.field ? json_get(object, "options") : NULL) {
        if (option->string && cJSON_IsString(option))
            LIST_PUSH(arena, &view.options, (Option){option->string, option->valuestring});
    }
    return view;
}

bool view_is_in_force(const RecordList *records, size_t index) {
    const Record *record = &records->items[index];
    const bool is_replaced = index + 1 < records->count && string_equal(record[1].kind, record->kind) &&
                             string_equal(record[1].name, record->name);
    return string_equal(record->kind, RECORD_VIEW) && !is_replaced && !json_get(record->body, "deleted");
}

bool views_list(Store *store, Arena *arena, SavedViews *views, Error *error) {
    RecordList records;
    *views = (SavedViews){0};
    if (!store_list_records(store, arena, RECORD_VIEW, &records, error))
        return false;
    for (size_t i = 0; i < records.count; i++) {
        SavedView view = view_read(arena, records.items[i].body);
        view.name = records.items[i].name;
        if (view_is_in_force(&records, i))
            LIST_PUSH(arena, views, view);
    }
    return true;
}

bool views_find(Store *store, Arena *arena, const char *name, SavedView *view, Error *error) {
    SavedViews views;
    StringList names = {0};
    if (!views_list(store, arena, &views, error))
        return false;
    for (size_t i = 0; i < views.count; i++) {
        *view = views.items[i];
        /* A filter that does not stand alone could change the meaning of one that is joined to it. */
        if (string_equal(view->name, name))
            return query_parse(arena, view->where, error) || error_prefix(error, "the view \"%s\"", name);
        LIST_PUSH(arena, &names, view->name);
    }
    return names.count ? strings_unknown(error, ERROR_FAILURE, "view", name, &names)
                       : error_set(error, "%s has no saved view; v in the list saves one", store_path(store));
}

bool views_save(Store *store, const SavedView *view, Error *error) {
    Arena arena = {0};
    const bool ok = store_revise_record(store, RECORD_VIEW, view->name, view_write(&arena, view), error);
    arena_free(&arena);
    return ok;
}

bool views_delete(Store *store, const char *name, Error *error) {
    Arena arena = {0};
    cJSON *body = json_new_object(&arena);
    cJSON_AddTrueToObject(body, "deleted");
    const bool ok = store_revise_record(store, RECORD_VIEW, name, body, error);
    arena_free(&arena);
    return ok;
}

const char *view_describe(Arena *arena, const SavedView *view) {
    StringList parts = {0};
    if (view->field)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s %s vs %s", view->field, view->baseline, view->other));
    if (view->where || !view->field)
        LIST_PUSH(arena, &parts, string_or(view->where, "all items"));
    if (view->order) {
        const bool is_reversed = view->order[0] == '-';
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "by %s %s", view->order + is_reversed, is_reversed ? "↓" : "↑"));
    }
    if (view->rater)
        LIST_PUSH(arena, &parts, arena_printf(arena, "rater %s", view->rater));
    if (view->ref && !string_equal(view->ref, RATER_GOLD))
        LIST_PUSH(arena, &parts, arena_printf(arena, "ref %s", view->ref));
    return strings_join(arena, &parts, " · ");
}
