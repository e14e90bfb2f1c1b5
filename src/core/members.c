/* Typed access to JSON members, with messages that name the key. */
#include "assay/core/members.h"

#include "assay/base/strings.h"

#include <string.h>

bool member_string(Arena *arena, const cJSON *object, const char *key, const char **string, Error *error) {
    const cJSON *member = json_get(object, key);
    *string = json_scalar(arena, member);
    return !member || *string || error_input(error, "\"%s\" must be a string", key);
}

bool member_array(const cJSON *object, const char *key, const cJSON **array, Error *error) {
    *array = json_get(object, key);
    return !*array || cJSON_IsArray(*array) || error_input(error, "\"%s\" must be a list", key);
}

bool member_count(const cJSON *object, const char *key, int32_t *count, Error *error) {
    const cJSON *member = json_get(object, key);
    *count = 0;
    return !member || json_integer(member, 0, INT32_MAX - 1, count) ||
           error_input(error, "\"%s\" must be a whole number from 0", key);
}

/* Spreadsheets and shell scripts write offsets as strings. */
static bool read_offset(const cJSON *value, int32_t *offset_char) {
    int64_t number = 0;
    if (!cJSON_IsString(value))
        return json_integer(value, INT32_MIN, INT32_MAX, offset_char);
    if (!string_to_integer(value->valuestring, &number) || number < INT32_MIN || number > INT32_MAX)
        return false;
    *offset_char = (int32_t)number;
    return true;
}

bool member_range(const cJSON *value, const char *noun, Range *range, Error *error) {
    const bool is_pair = cJSON_IsArray(value) && cJSON_GetArraySize(value) == 2;
    const cJSON *start = is_pair ? cJSON_GetArrayItem(value, 0) : json_get(value, "start");
    const cJSON *end = is_pair ? cJSON_GetArrayItem(value, 1) : json_get(value, "end");
    if (!read_offset(start, &range->start_char) || !read_offset(end, &range->end_char))
        return error_input(error, "each %s needs whole numbers as \"start\" and \"end\"", noun);
    return true;
}

static bool is_known(const char *key, const char *known) {
    const size_t size = strlen(key);
    if (size == 0 || strchr(key, ' '))
        return false;
    for (const char *found = strstr(known, key); found; found = strstr(found + 1, key))
        if (found[-1] == ' ' && found[size] == ' ')
            return true;
    return false;
}

cJSON *members_unknown(Arena *arena, const cJSON *object, const char *known, cJSON *others) {
    JSON_EACH(member, cJSON_IsObject(object) ? object : NULL) {
        if (is_known(member->string, known))
            continue;
        others = others ? others : json_new_object(arena);
        json_set_copy(others, member->string, member);
    }
    return others;
}

void member_write_range(Buffer *buffer, Range range) {
    json_write_comma(buffer);
    buffer_printf(buffer, "\"start\":%d,\"end\":%d", range.start_char, range.end_char);
}

void member_write_uid(Buffer *buffer, const char *key, Uid uid) {
    if (uid_is_set(uid))
        json_write_member(buffer, key, uid_text(uid).text);
}

void member_write_count(Buffer *buffer, const char *key, int32_t count) {
    if (count == 0)
        return;
    json_write_key(buffer, key);
    json_write_number(buffer, count);
}

void members_write(Buffer *buffer, const cJSON *object) {
    JSON_EACH(member, object) {
        json_write_key(buffer, member->string);
        json_write(buffer, member);
    }
}
