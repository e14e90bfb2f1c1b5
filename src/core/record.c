/* A record's identity and JSON form. */
#include "assay/core/record.h"

#include "assay/base/strings.h"
#include "assay/core/members.h"

void record_write(Buffer *buffer, const Record *record) {
    buffer_add_byte(buffer, '{');
    json_write_member(buffer, "record", record->kind);
    json_write_member(buffer, "name", record->name);
    member_write_count(buffer, "version", record->version);
    members_write(buffer, record->body);
    buffer_add_byte(buffer, '}');
}

Uid record_uid(const Record *record) {
    Buffer text = {0};
    record_write(&text, record);
    const Uid uid = uid_add((Uid){0}, text.data, text.size);
    buffer_free(&text);
    return uid;
}

bool record_read(Arena *arena, const cJSON *json, Record *record, Error *error) {
    *record = (Record){.kind = json_get_string(json, "record"),
                       .body = members_unknown(arena, json, " record name version ", json_new_object(arena))};
    if (string_empty(record->kind))
        return error_input(error, "\"record\" must name the kind of record");
    if (!member_string(arena, json, "name", &record->name, error) ||
        !member_count(json, "version", &record->version, error))
        return false;
    record->name = string_or(record->name, "");
    record->version = MAX(record->version, 1);
    Uid run;
    if (string_equal(record->kind, RECORD_RUN) && !uid_parse(json_get_string(json, "run"), &run))
        return error_input(error, "a run's record needs \"run\", an id of 32 hex digits");
    return true;
}

const char *record_run_name(Arena *arena, const char *rater, const char *task) {
    return task ? arena_printf(arena, "%s#%s", rater, task) : rater;
}

cJSON *record_run_body(Arena *arena, const Option *members, size_t count, const Options *settings) {
    cJSON *body = json_new_object(arena), *options = cJSON_CreateObject();
    for (size_t i = 0; i < count; i++)
        if (members[i].value)
            json_set(body, members[i].key, cJSON_CreateString(members[i].value));
    for (size_t i = 0; i < settings->count; i++)
        json_set(options, settings->items[i].key, cJSON_CreateString(settings->items[i].value));
    json_set(body, "options", options);
    return body;
}
