/* Reads a verdict from JSON, and checks it against its item. */
#include "assay/core/verdict_json.h"

#include "assay/base/strings.h"
#include "assay/core/members.h"
#include "verdict_names.h"

#include <string.h>

static bool read_score(const cJSON *object, const char *key, Score *score, Error *error) {
    *score = score_of(json_get_number(object, key, NAN));
    return score->is_set || !json_get(object, key) || error_input(error, "\"%s\" must be a number", key);
}

static bool read_uid(const cJSON *object, const char *key, Uid *uid, Error *error) {
    return !json_get(object, key) || uid_parse(json_get_string(object, key), uid) ||
           error_input(error, "\"%s\" must be an id of 32 hex digits, as export writes it", key);
}

static bool read_switch(const cJSON *object, const char *key, bool *value, Error *error) {
    const cJSON *member = json_get(object, key);
    *value = cJSON_IsTrue(member);
    return !member || cJSON_IsBool(member) || error_input(error, "\"%s\" must be true or false", key);
}

static bool read_choice(const cJSON *object, const char *key, const char *const names[3], int *choice,
                        Error *error) {
    for (*choice = 2; *choice >= 0; --*choice)
        if (string_equal(json_get_string(object, key), names[*choice]))
            return true;
    *choice = 0;
    return !json_get(object, key) ||
           error_input(error, "\"%s\" must be %s, %s or %s", key, names[0], names[1], names[2]);
}

static bool read_evidence(Arena *arena, const cJSON *object, EvidenceList *list, Error *error) {
    const cJSON *entries = NULL;
    if (!member_array(object, "evidence", &entries, error))
        return false;
    JSON_EACH(entry, entries) {
        Evidence evidence = {0};
        if (!member_range(entry, "piece of evidence", &evidence.range, error) ||
            !read_score(entry, "score", &evidence.score, error))
            return false;
        LIST_PUSH(arena, list, evidence);
    }
    return true;
}

static bool read_spans(Arena *arena, const cJSON *json, Verdict *verdict, Error *error) {
    const cJSON *entries = NULL;
    if (!member_array(json, "spans", &entries, error))
        return false;
    verdict->has_spans = entries != NULL;
    JSON_EACH(entry, entries) {
        Span span = {.extra = members_unknown(
                         arena, entry, " start end label fine_label reason note score evidence ", NULL)};
        if (!member_range(entry, "span", &span.range, error) ||
            !member_string(arena, entry, "label", &span.label, error) ||
            !member_string(arena, entry, "fine_label", &span.fine_label, error) ||
            !member_string(arena, entry, "reason", &span.reason, error) ||
            !member_string(arena, entry, "note", &span.note, error) ||
            !read_score(entry, "score", &span.score, error) ||
            !read_evidence(arena, entry, &span.evidence, error))
            return false;
        LIST_PUSH(arena, &verdict->spans, span);
    }
    return true;
}

static bool read_words(Arena *arena, const cJSON *json, Verdict *verdict, Error *error) {
    const cJSON *entries = NULL;
    if (!member_array(json, "words", &entries, error))
        return false;
    JSON_EACH(entry, entries) {
        Word word = {.extra = members_unknown(arena, entry, " start end support evidence ", NULL)};
        if (!member_range(entry, "word", &word.range, error) ||
            !read_score(entry, "support", &word.support, error) ||
            !read_evidence(arena, entry, &word.evidence, error))
            return false;
        LIST_PUSH(arena, &verdict->words, word);
    }
    return true;
}

static bool read_lineage(Arena *arena, const cJSON *json, Verdict *verdict, Error *error) {
    const cJSON *replaces = NULL;
    int origin = 0;
    if (!read_choice(json, "origin", origin_names, &origin, error) ||
        !read_uid(json, "run", &verdict->run, error) || !read_uid(json, "undoes", &verdict->undoes, error) ||
        !member_array(json, "replaces", &replaces, error))
        return false;
    verdict->origin = (Origin)origin;
    JSON_EACH(entry, replaces) {
        Uid uid;
        if (!uid_parse(cJSON_GetStringValue(entry), &uid))
            return error_input(error, "\"replaces\" must list ids of 32 hex digits, as export writes them");
        LIST_PUSH(arena, &verdict->replaces, uid);
    }
    if (json_get(json, "id") && !uid_parse(json_get_string(json, "id"), &verdict->uid)) {
        verdict->fields = verdict->fields ? verdict->fields : json_new_object(arena);
        json_set_copy(verdict->fields, "given_id", json_get(json, "id"));
    }
    return true;
}

/* A task that is not named for its type is told by the key that holds its answer. */
static const char *type_of_answer(const cJSON *json, const char *task) {
    static const char *const answers[][2] = {
        {"spans", "spans"},   {"grade", "align"}, {"ranks", "rank"},          {"scores", "rank"},
        {"claims", "claims"}, {"label", "label"}, {"probabilities", "probe"}, {"likelihoods", "probe"},
        {"reply", "probe"},   {"choice", "probe"}};
    if (task_name_implies_type(task))
        return task;
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (json_get(json, answers[i][0]))
            return answers[i][1];
    return task;
}

static bool read_slot(Arena *arena, const cJSON *json, Verdict *verdict, Error *error) {
    const char *of = NULL;
    if (!member_string(arena, json, "rater", &verdict->rater, error) ||
        !member_string(arena, json, "task", &verdict->task, error) ||
        !member_string(arena, json, "task_type", &verdict->type, error) ||
        !member_string(arena, json, "of", &of, error) ||
        !member_string(arena, json, "of_rater", &verdict->of_rater, error) ||
        !member_string(arena, json, "part", &verdict->part, error) ||
        !member_count(json, "repeat", &verdict->repeat, error))
        return false;
    if (of && !uid_parse(of, &verdict->of))
        verdict->of_rater = of;
    verdict->type = string_or(verdict->type, type_of_answer(json, verdict->task));
    verdict->task = string_or(verdict->task, verdict->type);
    return true;
}

bool verdict_read(Arena *arena, const cJSON *json, Verdict *verdict, Error *error) {
    static const char known[] =
        " id rater task task_type of of_rater part repeat origin run undoes replaces status"
        " skipped flagged note score spans words ";
    *verdict = (Verdict){.fields = members_unknown(arena, json, known, NULL)};
    if (!cJSON_IsObject(json))
        return error_input(error, "a verdict must be a JSON object");
    int status = 0;
    bool skipped = false;
    if (!read_slot(arena, json, verdict, error) || !read_lineage(arena, json, verdict, error) ||
        !read_choice(json, "status", status_names, &status, error) ||
        !read_switch(json, "skipped", &skipped, error) ||
        !read_switch(json, "flagged", &verdict->flagged, error) ||
        !member_string(arena, json, "note", &verdict->note, error) ||
        !read_score(json, "score", &verdict->score, error))
        return false;
    verdict->status = skipped ? STATUS_SKIPPED : (Status)status;
    return read_spans(arena, json, verdict, error) && read_words(arena, json, verdict, error);
}

typedef struct {
    const char *name;
    int32_t length_char;
} Extent;

static bool check_range(Range range, const char *noun, Extent text, Error *error) {
    if (range.start_char < 0)
        return error_input(error, "%s %d-%d starts before the %s", noun, range.start_char, range.end_char,
                           text.name);
    if (range.end_char <= range.start_char)
        return error_input(error, "%s %d-%d is empty; its end must come after its start", noun,
                           range.start_char, range.end_char);
    if (range.end_char > text.length_char)
        return error_input(error, "%s %d-%d ends past the %s (%d characters)", noun, range.start_char,
                           range.end_char, text.name, text.length_char);
    return true;
}

static bool check_evidence(const EvidenceList *evidence, const Item *item, Extent *source, Error *error) {
    if (evidence->count && !source->name)
        *source = (Extent){"source", text_length_char(item->source)};
    for (size_t i = 0; i < evidence->count; i++)
        if (!check_range(evidence->items[i].range, "evidence", *source, error))
            return false;
    return true;
}

bool verdict_validate(const Verdict *verdict, const Item *item, Error *error) {
    if (string_empty(verdict->rater))
        return error_input(error, "a verdict needs a \"rater\"");
    if (string_empty(verdict->task) || string_empty(verdict->type))
        return error_input(error, "%s's verdict needs a \"task\"", verdict->rater);
    if (uids_contain(&verdict->replaces, verdict->uid))
        return error_input(error, "%s's verdict replaces itself", verdict->rater);
    if (verdict->spans.count == 0 && verdict->words.count == 0)
        return true;
    const Extent target = {item->output ? "output" : "text", text_length_char(item_target(item))};
    Extent source = {0};
    for (size_t i = 0; i < verdict->spans.count; i++)
        if (!check_range(verdict->spans.items[i].range, "span", target, error) ||
            !check_evidence(&verdict->spans.items[i].evidence, item, &source, error))
            return false;
    for (size_t i = 0; i < verdict->words.count; i++)
        if (!check_range(verdict->words.items[i].range, "word", target, error) ||
            !check_evidence(&verdict->words.items[i].evidence, item, &source, error))
            return false;
    return true;
}
