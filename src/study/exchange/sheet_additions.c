/* Finds the sheet for an added entity or context, and fills in its row. */
#include "sheet_additions.h"

#include "assay/base/strings.h"
#include "assay/tasks/additions.h"
#include "study/work/lexicon.h"

#include <string.h>

/* What was adjudicated, or else what its adder said, or else anyone. */
static const char *said(const VerdictList *verdicts, VerdictText field) {
    const char *value = NULL;
    int best = 0;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        const int rank =
            string_equal(verdict->rater, RATER_ADJUDICATED) ? 3 : 1 + verdict_is_addition(verdict);
        if (rank > best && verdict_counts(verdict) && verdict_text(verdict, field)) {
            best = rank;
            value = verdict_text(verdict, field);
        }
    }
    return value;
}

/* 2 if the row's sheet is for that label, 1 if it is for any, and else 0. */
static bool rate_kin(Store *store, Arena *arena, int64_t row, const char *label, int *rating, Error *error) {
    Item item;
    VerdictList gold;
    if (!store_get_item(store, arena, row, ITEM_BRIEF, &item, error) ||
        !store_get_verdicts(store, arena, row, (VerdictRequest){.rater = RATER_GOLD}, &gold, error))
        return false;
    const char *own = said(&gold, VERDICT_LABEL);
    *rating = !json_get(json_get(item.meta, META_SHEET), "column") ? 0
              : own                                                ? 2 * string_equal(own, label)
                                                                   : 1;
    return true;
}

bool sheet_kin_find(SheetKin *kin, const Item *item, const VerdictList *verdicts, int64_t *row,
                    Error *error) {
    *row = 0;
    if (!string_starts(item->id, ADDITION_ID_PREFIX) || json_get(item->meta, META_SHEET))
        return true;
    if (kin->words.count == 0 && !store_list_headwords(kin->store, kin->arena, &kin->words, error))
        return false;
    const Headword *word = lexicon_find(&kin->words, item->row);
    if (!word)
        return true;
    const char *label = said(verdicts, VERDICT_LABEL);
    const uint64_t group = lexicon_group(word), key = hash_string(string_or(label, ""), group);
    int64_t *known = map_put(kin->arena, &kin->kin, &key, sizeof key);
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0, best = *known ? 2 : 0; ok && best < 2 && i < kin->words.count; i++) {
        int rating = 0;
        if (lexicon_group(&kin->words.items[i]) == group)
            ok = rate_kin(kin->store, &scratch, kin->words.items[i].row, label, &rating, error);
        if ((size_t)rating > best) {
            best = (size_t)rating;
            *known = kin->words.items[i].row;
        }
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    *known = *known ? *known : -1;
    *row = MAX(*known, 0);
    return ok;
}

cJSON *sheet_addition_cells(Arena *arena, const Item *item, const VerdictList *verdicts, const cJSON *sheet) {
    static const char *const shared[] = {"culture", "type", "gender", "lang"};
    cJSON *cells = json_new_object(arena);
    JSON_EACH(cell, cJSON_IsObject(json_get(sheet, "cells")) ? json_get(sheet, "cells") : NULL) {
        for (size_t i = 0; i < COUNT_OF(shared); i++)
            if (strcasestr(cell->string, shared[i]))
                json_set_string(cells, cell->string, cJSON_GetStringValue(cell));
        if (strcasestr(cell->string, "sentiment"))
            json_set_string(cells, cell->string, said(verdicts, VERDICT_SENTIMENT));
    }
    if (json_get_string(sheet, "english"))
        json_set_string(cells, json_get_string(sheet, "english"), said(verdicts, VERDICT_ENGLISH));
    json_set_string(cells, string_or(json_get_string(sheet, "column"), ""), item->text);
    return cells;
}
