/* The keys behind the typed accessors. */
#include "assay/core/verdict_fields.h"

static const char *const text_keys[] = {
    [VERDICT_LABEL] = "label",
    [VERDICT_SENTIMENT] = "sentiment",
    [VERDICT_CORRECTION] = "correction",
    [VERDICT_ENGLISH] = "english",
    [VERDICT_TYPE] = "type",
    [VERDICT_REASON] = "reason",
    [VERDICT_PROBLEM] = "problem",
    [VERDICT_CAVEAT] = "caveat",
    [VERDICT_EVIDENCE_BY] = "evidence_by",
    [VERDICT_EVIDENCE_HASH] = "evidence_hash",
};

static void set(Arena *arena, Verdict *verdict, const char *key, cJSON *value) {
    verdict->fields = verdict->fields ? verdict->fields : json_new_object(arena);
    json_set(verdict->fields, key, value);
}

const char *verdict_text(const Verdict *verdict, VerdictText field) {
    return verdict ? json_get_string(verdict->fields, text_keys[field]) : NULL;
}

void verdict_set_text(Arena *arena, Verdict *verdict, VerdictText field, const char *value) {
    if (value)
        set(arena, verdict, text_keys[field], cJSON_CreateString(value));
    else
        cJSON_DeleteItemFromObjectCaseSensitive(verdict->fields, text_keys[field]);
}

void verdict_set_grade(Arena *arena, Verdict *verdict, int grade) {
    set(arena, verdict, "grade", cJSON_CreateNumber(grade));
}

void verdict_set_places(Arena *arena, Verdict *verdict, const IntList *places) {
    cJSON *ranks = cJSON_CreateArray();
    for (size_t i = 0; i < places->count; i++)
        cJSON_AddItemToArray(ranks, cJSON_CreateNumber((double)places->items[i]));
    set(arena, verdict, "ranks", ranks);
}

void verdict_set_accepted(Arena *arena, Verdict *verdict, bool is_accepted) {
    set(arena, verdict, "accepted", cJSON_CreateBool(is_accepted));
}

void verdict_set_offered(Arena *arena, Verdict *verdict, const char *rater) {
    set(arena, verdict, "offered", cJSON_CreateStringArray(&rater, 1));
}

CandidateScores verdict_scores(Arena *arena, const Verdict *verdict) {
    CandidateScores scores = {0};
    JSON_EACH(score, json_get(verdict->fields, "scores")) {
        LIST_PUSH(arena, &scores, score->valuedouble);
    }
    return scores;
}

bool verdict_has_shown(const Verdict *verdict) {
    return verdict && json_get(verdict->fields, "shown");
}

const char *word_reason(const Word *word) {
    return json_get_string(word->extra, "reason");
}
