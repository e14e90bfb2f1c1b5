/* Reads and changes JSON trees without checking for NULL at each step. */
#include "assay/base/json.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

cJSON *json_read_object(Arena *arena, const char *path, Error *error) {
    Buffer contents = {0};
    cJSON *value = NULL;
    if (file_read(path, &contents, error)) {
        const char *text = buffer_string(&contents);
        const size_t start_byte = string_starts(text, "\xEF\xBB\xBF") ? 3 : 0;
        value = json_parse(arena, text + start_byte, contents.size - start_byte, NULL, error);
        if (!cJSON_IsObject(value)) {
            error_format(error, ERROR_FAILURE, "%s: %s", path,
                         value ? "must hold a JSON object" : arena_string(arena, error->message));
            value = NULL;
        }
    }
    buffer_free(&contents);
    return value;
}

void json_set(cJSON *object, const char *key, cJSON *value) {
    /* The key may belong to the member that goes, so the new one is added first. */
    cJSON *old = cJSON_GetObjectItemCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
    if (old)
        cJSON_Delete(cJSON_DetachItemViaPointer(object, old));
}

void json_set_string(cJSON *object, const char *key, const char *string) {
    if (string)
        json_set(object, key, cJSON_CreateString(string));
}

cJSON *json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_set_copy(cJSON *object, const char *key, const cJSON *value) {
    json_set(object, key, cJSON_Duplicate(value, true));
}

typedef struct {
    cJSON *member;
    size_t place;
} Member;

static int compare_members(const void *a, const void *b) {
    const Member *first = a, *second = b;
    const int order = strcmp(first->member->string, second->member->string);
    return order ? order : first->place < second->place ? -1 : 1;
}

void json_sort_keys(cJSON *value) {
    size_t count = 0;
    for (cJSON *child = value ? value->child : NULL; child; child = child->next, count++)
        json_sort_keys(child);
    if (count < 2 || !cJSON_IsObject(value))
        return;
    Member *members = memory_new(count, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = (Member){cJSON_DetachItemViaPointer(value, value->child), i};
    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(value, members[i].member);
    free(members);
}

const cJSON *json_first(const cJSON *parent) {
    return parent ? parent->child : NULL;
}

const cJSON *json_get(const cJSON *object, const char *key) {
    const cJSON *member = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(member) ? NULL : member;
}

const char *json_get_string(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(json_get(object, key));
}

double json_get_number(const cJSON *object, const char *key, double fallback) {
    const cJSON *member = json_get(object, key);
    return member && (cJSON_IsNumber(member) || cJSON_IsRaw(member)) ? member->valuedouble : fallback;
}

bool json_integer(const cJSON *value, int32_t low, int32_t high, int32_t *integer) {
    if (!value || !cJSON_IsNumber(value) || value->valuedouble != floor(value->valuedouble) ||
        value->valuedouble < low || value->valuedouble > high)
        return false;
    *integer = (int32_t)value->valuedouble;
    return true;
}

const char *json_scalar(Arena *arena, const cJSON *value) {
    if (cJSON_IsString(value) || cJSON_IsRaw(value))
        return value->valuestring;
    return cJSON_IsNumber(value) || cJSON_IsBool(value) ? json_text(arena, value) : NULL;
}

StringList json_strings(Arena *arena, const cJSON *value) {
    StringList strings = {0};
    const bool is_array = cJSON_IsArray(value);
    for (const cJSON *each = is_array ? value->child : value; each; each = is_array ? each->next : NULL) {
        const char *string = json_scalar(arena, each);
        if (string)
            LIST_PUSH(arena, &strings, string);
    }
    return strings;
}
