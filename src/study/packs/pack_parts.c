/* Renames the raters whom a person saw, and carries verdicts between studies in their order. */
#include "pack_parts.h"

#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"
#include "assay/core/verdict_json.h"
#include "assay/scorers/trail.h"
#include "assay/store/amend.h"

void seen_rename(Arena *arena, Verdict *verdict, Renamer *rename, void *context) {
    static const char *const keys[] = {"visible", "offered"};
    verdict->fields = json_copy(arena, verdict->fields);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_get(verdict->fields, keys[i]))
            continue;
        const StringList seen = json_strings(arena, json_get(verdict->fields, keys[i]));
        StringList names = {0};
        for (size_t j = 0; j < seen.count; j++)
            rename(context, keys[i], seen.items[j], &names);
        cJSON_ReplaceItemInObjectCaseSensitive(
            verdict->fields, keys[i],
            names.count ? cJSON_CreateStringArray(names.items, (int)names.count) : cJSON_CreateArray());
    }
    const char *searcher = verdict_text(verdict, VERDICT_EVIDENCE_BY);
    if (searcher) {
        StringList names = {0};
        rename(context, EVIDENCE_BY, searcher, &names);
        json_set(verdict->fields, EVIDENCE_BY,
                 cJSON_CreateString(names.count ? names.items[0] : ALIAS_OTHER));
    }
}

bool moves_add(Moves *moves, int64_t from_row, int64_t to_row, const Verdict *verdict, Error *error) {
    int64_t place = 0;
    if (!store_find_step(moves->from, from_row, verdict->uid, &place, error))
        return false;
    /* What is no step goes first, in the order given. */
    Move move = {.place = place ? place : INT64_MIN + (int64_t)moves->list.count, .row = to_row};
    Buffer text = {0};
    verdict_write(&text, verdict);
    const cJSON *json = json_parse(&moves->arena, text.data, text.size, NULL, error);
    buffer_free(&text);
    if (!json || !verdict_read(&moves->arena, json, &move.verdict, error))
        return false;
    LIST_PUSH(&moves->arena, &moves->list, move);
    return true;
}

static int compare_moves(const void *a, const void *b) {
    const Move *first = a, *second = b;
    return (first->place > second->place) - (first->place < second->place);
}

bool moves_write(Moves *moves, Store *to, Error *error) {
    LIST_SORT(&moves->list, compare_moves);
    for (size_t i = 0; i < moves->list.count; i++) {
        const Move *move = &moves->list.items[i];
        if (!store_add_written_verdict(to, move->row, &move->verdict, NULL, error) || !store_yield(to, error))
            return false;
    }
    return true;
}
