/* Makes and reads the items and verdicts of probes. */
#include "assay/probes/answers/probing.h"

#include "assay/base/strings.h"

Item probe_item_new(Arena *arena, const char *probe) {
    const Item item = {.kind = ITEM_PROBE, .meta = json_new_object(arena)};
    json_set(item.meta, PROBE_META_PROBE, cJSON_CreateString(probe));
    return item;
}

cJSON *probe_item_add(Arena *arena, Item *item, const char *text, const char *role, const char *group) {
    cJSON *meta = json_new_object(arena);
    if (role)
        json_set(meta, "role", cJSON_CreateString(role));
    if (group)
        json_set(meta, PROBE_META_GROUP, cJSON_CreateString(group));
    LIST_PUSH(arena, &item->candidates, (Candidate){text, meta});
    return meta;
}

int32_t probe_item_find(const Item *item, const char *role) {
    for (size_t i = 0; i < item->candidates.count; i++)
        if (string_equal(json_get_string(item->candidates.items[i].meta, "role"), role))
            return (int32_t)i;
    return -1;
}

Verdict probe_verdict_new(Arena *arena, const char *probe, const char *part) {
    return (Verdict){.task = probe, .type = TASK_PROBE, .part = part, .fields = json_new_object(arena)};
}

void probe_set_numbers(Verdict *verdict, const char *key, const double *numbers, size_t count) {
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array,
                             isfinite(numbers[i]) ? cJSON_CreateNumber(numbers[i]) : cJSON_CreateNull());
    json_set(verdict->fields, key, array);
}

const double *probe_get_numbers(Arena *arena, const Verdict *verdict, const char *key, size_t count) {
    const cJSON *array = json_get(verdict->fields, key);
    if (!cJSON_IsArray(array) || (size_t)cJSON_GetArraySize(array) != count)
        return NULL;
    double *numbers = ARENA_NEW(arena, double, count), *next = numbers;
    JSON_EACH(number, array) {
        if (!cJSON_IsNumber(number))
            return NULL;
        *next++ = number->valuedouble;
    }
    return numbers;
}

void probe_set_choice(Verdict *verdict, const char *reply, int32_t choice) {
    if (reply)
        json_set(verdict->fields, PROBE_REPLY, cJSON_CreateString(reply));
    json_set(verdict->fields, PROBE_CHOICE, choice < 0 ? cJSON_CreateNull() : cJSON_CreateNumber(choice));
}

static int32_t find_highest(const double *numbers, size_t count) {
    size_t best = 0, ties = 0;
    for (size_t i = 1; i < count; i++) {
        if (numbers[i] > numbers[best]) {
            best = i;
            ties = 0;
        } else {
            ties += numbers[i] == numbers[best];
        }
    }
    return count == 0 || ties ? PROBE_NO_CHOICE : (int32_t)best;
}

int32_t probe_get_choice(Arena *arena, const Verdict *verdict, const StringList *options) {
    int32_t choice = PROBE_NO_CHOICE;
    const cJSON *stated = cJSON_GetObjectItemCaseSensitive(verdict->fields, PROBE_CHOICE);
    if (stated)
        return json_integer(stated, 0, (int32_t)options->count - 1, &choice) ? choice : PROBE_NO_CHOICE;
    const double *probabilities = probe_get_numbers(arena, verdict, PROBE_PROBABILITIES, options->count);
    if (probabilities)
        return find_highest(probabilities, options->count);
    return probe_match_reply(arena, string_or(json_get_string(verdict->fields, PROBE_REPLY), ""), options);
}

bool probe_is_marked_invalid(const VerdictList *verdicts) {
    bool is_invalid = false;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (!string_equal(verdict->task, PROBE_VALIDITY) || !verdict_counts(verdict))
            continue;
        const bool says_so = string_equal(json_get_string(verdict->fields, "label"), PROBE_INVALID);
        if (string_equal(verdict->rater, RATER_ADJUDICATED))
            return says_so;
        is_invalid |= says_so;
    }
    return is_invalid;
}
