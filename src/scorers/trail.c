/* Writes trails into a verdict, and reads them back. */
#include "assay/scorers/trail.h"

#include "assay/base/strings.h"

static void write_step(cJSON *json, const TrailStep *step) {
    json_set_string(json, "thought", step->thought);
    json_set_string(json, "query", step->query);
    cJSON *found = cJSON_AddArrayToObject(json, "found");
    for (size_t i = 0; i < step->found.count; i++)
        cJSON_AddItemToArray(found, cJSON_CreateNumber((double)step->found.items[i]));
}

static void write_trail(cJSON *json, const Trail *trail) {
    json_set_string(json, "claim", trail->claim);
    if (trail->score.is_set)
        cJSON_AddNumberToObject(json, "score", trail->score.value);
    cJSON *steps = cJSON_AddArrayToObject(json, "steps");
    for (size_t i = 0; i < trail->steps.count; i++)
        write_step(json_append_object(steps), &trail->steps.items[i]);
    cJSON *passages = cJSON_AddArrayToObject(json, "passages");
    for (size_t i = 0; i < trail->passages.count; i++) {
        cJSON *passage = json_append_object(passages);
        json_set_string(passage, "title", trail->passages.items[i].title);
        json_set_string(passage, "text", trail->passages.items[i].text);
        json_set_string(passage, "url", trail->passages.items[i].url);
    }
    cJSON *evidence = cJSON_AddArrayToObject(json, "evidence");
    for (size_t i = 0; i < trail->evidence.count; i++) {
        cJSON *statement = json_append_object(evidence);
        json_set_string(statement, "text", trail->evidence.items[i].text);
        if (trail->evidence.items[i].passage >= 0)
            cJSON_AddNumberToObject(statement, "passage", trail->evidence.items[i].passage);
    }
    json_set_string(json, "reasoning", trail->reasoning);
    json_set_string(json, "stop", trail->stop);
}

void trails_write(Arena *arena, Verdict *verdict, const TrailList *trails) {
    if (!verdict->fields)
        verdict->fields = json_new_object(arena);
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < trails->count; i++)
        write_trail(json_append_object(array), &trails->items[i]);
    json_set(verdict->fields, TRAILS, array);
}

static int32_t read_index(const cJSON *value, const Trail *trail) {
    int32_t index = 0;
    return json_integer(value, 0, (int32_t)trail->passages.count - 1, &index) ? index : -1;
}

static Trail read_trail(Arena *arena, const cJSON *json) {
    Trail trail = {.claim = json_get_string(json, "claim"),
                   .score = score_of(json_get_number(json, "score", NAN)),
                   .reasoning = json_get_string(json, "reasoning"),
                   .stop = json_get_string(json, "stop")};
    JSON_EACH(passage, json_get(json, "passages"))
        LIST_PUSH(arena, &trail.passages,
                  (TrailPassage){json_get_string(passage, "title"),
                                 string_or(json_get_string(passage, "text"), ""),
                                 json_get_string(passage, "url")});
    JSON_EACH(written, json_get(json, "steps")) {
        TrailStep step = {.thought = json_get_string(written, "thought"),
                          .query = json_get_string(written, "query")};
        JSON_EACH(found, json_get(written, "found"))
            if (read_index(found, &trail) >= 0)
                LIST_PUSH(arena, &step.found, read_index(found, &trail));
        LIST_PUSH(arena, &trail.steps, step);
    }
    JSON_EACH(statement, json_get(json, "evidence"))
        LIST_PUSH(arena, &trail.evidence,
                  (TrailEvidence){string_or(json_get_string(statement, "text"), ""),
                                  read_index(json_get(statement, "passage"), &trail)});
    return trail;
}

bool trails_exist(const Verdict *verdict) {
    return verdict && json_first(json_get(verdict->fields, TRAILS));
}

TrailList trails_read(Arena *arena, const Verdict *verdict) {
    TrailList trails = {0};
    JSON_EACH(trail, json_get(verdict->fields, TRAILS))
        LIST_PUSH(arena, &trails, read_trail(arena, trail));
    return trails;
}

const char *trail_evidence_text(Arena *arena, const Trail *trail) {
    StringList lines = {0};
    for (size_t i = 0; i < trail->evidence.count; i++)
        LIST_PUSH(arena, &lines, trail->evidence.items[i].text);
    return strings_join(arena, &lines, "\n");
}

const char *trails_fingerprint(Arena *arena, const Verdict *verdict) {
    const TrailList trails = trails_read(arena, verdict);
    StringList texts = {0};
    for (size_t i = 0; i < trails.count; i++)
        for (size_t j = 0; j < trails.items[i].passages.count; j++)
            strings_add_unique(arena, &texts, trails.items[i].passages.items[j].text);
    LIST_SORT(&texts, string_compare);
    Uid hash = {0};
    for (size_t i = 0; i < texts.count; i++)
        hash = uid_add_string(hash, texts.items[i]);
    return arena_string(arena, uid_text(hash).text);
}
