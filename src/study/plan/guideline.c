/* Reads and revises a task's guideline record. */
#include "assay/study/plan/guideline.h"

#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <string.h>

enum { LONGEST_GUIDELINE_SIZE = 1 << 20 };

bool guideline_get(Store *store, Arena *arena, const Plan *plan, Guideline *guideline, Error *error) {
    Record record;
    if (!store_get_record(store, arena, RECORD_GUIDELINE, plan->task, &record, error))
        return false;
    const Asset *built_in = asset_find(arena_printf(arena, "assets/guidelines/%s.md", plan->type->name));
    *guideline = (Guideline){string_or(json_get_string(record.body, "text"), built_in ? built_in->data : ""),
                             record.version};
    return true;
}

bool guideline_revise(Store *store, const Plan *plan, const char *text, size_t size, Error *error) {
    if (size > LONGEST_GUIDELINE_SIZE || utf8_valid_size(text, size) < size || memchr(text, 0, size))
        return error_set(error, "a guideline must be plain text in UTF-8, of 1 MB at most");
    Arena arena = {0};
    const char *mark = "\xEF\xBB\xBF", *copy = arena_copy(&arena, text, size);
    copy += string_starts(copy, mark) ? strlen(mark) : 0;
    cJSON *body = json_new_object(&arena);
    cJSON_AddStringToObject(body, "text", copy);
    Guideline current;
    const bool ok =
        (copy[strspn(copy, " \t\r\n")] || error_set(error, "the guideline is empty, so it was not saved")) &&
        guideline_get(store, &arena, plan, &current, error) &&
        (string_equal(current.text, copy) ||
         store_revise_record(store, RECORD_GUIDELINE, plan->task, body, error));
    arena_free(&arena);
    return ok;
}
