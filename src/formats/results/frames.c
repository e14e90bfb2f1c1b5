/* Turns a data frame's columns into rows. */
#include "frames.h"

#include "assay/base/strings.h"
#include "formats/generic/columns.h"

static cJSON *rows_of_split(Arena *arena, const cJSON *names, const cJSON *data) {
    cJSON *rows = json_new_array(arena);
    JSON_EACH(cells, data) {
        if (!cJSON_IsArray(cells) || cJSON_GetArraySize(cells) != cJSON_GetArraySize(names))
            return NULL;
        cJSON *row = json_append_object(rows);
        const cJSON *cell = cells->child;
        JSON_EACH(name, names) {
            cJSON_AddItemToObject(row, string_or(json_scalar(arena, name), ""), cJSON_Duplicate(cell, true));
            cell = cell->next;
        }
    }
    return rows;
}

/* Whether all the members are lists of one length, or records with the same keys in the same order. */
static bool is_rectangle(const cJSON *record) {
    const cJSON *first = record->child;
    JSON_EACH(column, record) {
        const cJSON *a = json_first(first), *b = json_first(column);
        while (a && b && string_equal(a->string, b->string)) {
            a = a->next;
            b = b->next;
        }
        if (a || b || !json_first(column))
            return false;
    }
    return true;
}

static bool names_text(Arena *arena, const cJSON *record) {
    JSON_EACH(member, cJSON_IsObject(record) ? record : NULL) {
        const ColumnField field = field_of_column(arena, member->string);
        if (field == FIELD_OUTPUT || field == FIELD_QUESTION || string_equal(member->string, "messages") ||
            string_equal(member->string, "context.trace_id"))
            return true;
    }
    return false;
}

const cJSON *frame_rows(Arena *arena, const cJSON *record) {
    const cJSON *names = json_get(record, "columns"), *data = json_get(record, "data");
    if (cJSON_IsArray(names) && cJSON_IsArray(data))
        return rows_of_split(arena, names, data);
    if (!json_first(record) || !is_rectangle(record))
        return NULL;
    const cJSON *first = record->child;
    const bool is_by_column = names_text(arena, record);
    /* {"input": {"text": …}, "output": {"text": …}} and {"messages": […]} are one row each. */
    if (is_by_column ? !first->next || (!first->child->next && !string_equal(first->child->string, "0"))
                     : !names_text(arena, first))
        return NULL;
    cJSON *rows = json_new_array(arena);
    JSON_EACH(row, is_by_column ? first : record) {
        cJSON_AddItemToArray(rows, is_by_column ? cJSON_CreateObject() : cJSON_Duplicate(row, true));
    }
    JSON_EACH(column, is_by_column ? record : NULL) {
        cJSON *row = rows->child;
        JSON_EACH(cell, column) {
            if (json_get(cell, "role"))
                return NULL;
            cJSON_AddItemToObject(row, column->string, cJSON_Duplicate(cell, true));
            row = row->next;
        }
    }
    return rows;
}
