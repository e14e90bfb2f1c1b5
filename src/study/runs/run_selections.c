/* Draws a run's sample, and keeps every selection that the run was asked for. */
#include "assay/base/strings.h"
#include "assay/probes/probe.h"
#include "runs.h"

IntList run_draw_sample(Arena *arena, const RunSelection *selection, const IntList *rows) {
    if (!selection->sample)
        return *rows;
    const IntList places = probe_sample(arena, selection->seed, "items", rows->count, selection->sample);
    bool *is_drawn = ARENA_NEW(arena, bool, rows->count);
    for (size_t i = 0; i < places.count; i++)
        is_drawn[places.items[i]] = true;
    IntList drawn = {0};
    for (size_t i = 0; i < rows->count; i++)
        if (is_drawn[i])
            LIST_PUSH(arena, &drawn, rows->items[i]);
    return drawn;
}

const cJSON *run_add_selection(Arena *arena, const cJSON *body, const RunSelection *selection) {
    cJSON *entry = json_new_object(arena), *whole = json_copy(arena, body);
    if (!string_empty(selection->where))
        cJSON_AddStringToObject(entry, "where", selection->where);
    if (selection->ref)
        cJSON_AddStringToObject(entry, "ref", selection->ref);
    if (selection->sample) {
        cJSON_AddNumberToObject(entry, "sample", (double)selection->sample);
        cJSON_AddNumberToObject(entry, "seed", (double)selection->seed);
    }
    if (entry->child)
        json_set_copy(whole, RUN_SELECTION, entry);
    return whole;
}

/* Whether the first selection chooses all that the second does. */
static bool covers(const cJSON *first, const cJSON *second) {
    return string_equal(json_get_string(first, "where"), json_get_string(second, "where")) &&
           string_equal(json_get_string(first, "ref"), json_get_string(second, "ref")) &&
           (!json_get(first, "sample") ||
            (json_get_number(first, "seed", -1) == json_get_number(second, "seed", -1) &&
             json_get_number(first, "sample", 0) >= json_get_number(second, "sample", 0)));
}

static const char *name_record(Arena *arena, const char *name, const char *run) {
    return arena_string(arena, uid_text(uid_add_string(uid_add_string((Uid){0}, name), run)).text);
}

bool run_get_selections(Store *store, Arena *arena, const char *name, const char *run,
                        const cJSON **selections, Error *error) {
    Record record;
    const bool ok =
        store_get_record(store, arena, RECORD_SELECTIONS, name_record(arena, name, run), &record, error);
    *selections = json_get(record.body, RECORD_SELECTIONS);
    return ok;
}

static bool is_new_run(const RunBook *book, const char *name, const char *run, bool *is_new, Error *error) {
    RecordList records = {0};
    const bool ok = store_list_records(book->store, book->arena, RECORD_RUN, &records, error);
    *is_new = true;
    for (size_t i = 0; i < records.count; i++)
        *is_new &= !string_equal(records.items[i].name, name) ||
                   !string_equal(json_get_string(records.items[i].body, "run"), run);
    return ok;
}

/* `now` is NULL for everything. */
static bool add(Store *store, Arena *arena, const char *name, const char *rater, const cJSON *before,
                const cJSON *now, Error *error) {
    cJSON *body = json_new_object(arena);
    json_set_string(body, "rater", rater);
    cJSON *all = now ? cJSON_AddArrayToObject(body, RECORD_SELECTIONS) : NULL;
    JSON_EACH(selection, now ? before : NULL) {
        if (covers(selection, now))
            return true;
        if (!covers(now, selection))
            cJSON_AddItemToArray(all, cJSON_Duplicate(selection, true));
    }
    if (now)
        cJSON_AddItemToArray(all, cJSON_Duplicate(now, true));
    return store_revise_record(store, RECORD_SELECTIONS, name, body, error);
}

bool run_note_selection(const RunBook *book, const char *name, bool is_finished, Error *error) {
    Arena *arena = book->arena;
    const char *run = arena_string(arena, uid_text(book->summary->run).text);
    const cJSON *before = NULL, *now = json_get(book->body, RUN_SELECTION);
    bool is_new = false;
    if (!run_get_selections(book->store, arena, name, run, &before, error) ||
        (now && !before && !is_new_run(book, name, run, &is_new, error)))
        return false;
    return !(before ? now || is_finished : is_new) ||
           add(book->store, arena, name_record(arena, name, run), book->summary->rater, before, now, error);
}

bool run_note_answers(Store *store, Arena *arena, const char *model, const char *set,
                      const RunSelection *selection, bool are_first, Error *error) {
    const cJSON *before = NULL;
    const cJSON *now = json_get(run_add_selection(arena, json_new_object(arena), selection), RUN_SELECTION);
    return run_get_selections(store, arena, model, set, &before, error) &&
           (!(before || (now && are_first)) ||
            add(store, arena, name_record(arena, model, set), model, before, now, error));
}
