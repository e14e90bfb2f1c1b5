/* The judge on another rater's trails: does what was retrieved for a question suffice to answer it? */
#include "assay/base/strings.h"
#include "assay/scorers/trail.h"
#include "judge.h"

#include <strings.h>

#define KEY "relevance"

static const char *read_label(const cJSON *json) {
    static const char *const labels[] = {"relevant", "partial", "irrelevant"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcasecmp(string_or(json_get_string(json, KEY), ""), labels[i]) == 0)
            return labels[i];
    return NULL;
}

static bool accepts_label(const void *context, const char *text, const cJSON *json) {
    (void)context;
    (void)text;
    return read_label(json) != NULL;
}

/* The candidates' searches overlap, so each passage is shown once. */
static StringList list_passages(Arena *arena, const TrailList *trails) {
    StringList passages = {0};
    for (size_t i = 0; i < trails->count; i++) {
        for (size_t k = 0; k < trails->items[i].passages.count; k++) {
            const TrailPassage *passage = &trails->items[i].passages.items[k];
            strings_add_unique(arena, &passages,
                               passage->title ? arena_printf(arena, "%s: %s", passage->title, passage->text)
                                              : passage->text);
        }
    }
    return passages;
}

bool judge_relevance(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    static const Wanted wanted = {KEY,
                                  "{\"type\":\"string\",\"enum\":[\"relevant\",\"partial\",\"irrelevant\"]}",
                                  "\"relevant, partial or irrelevant\"", accepts_label, NULL};
    const TrailList trails = item->inputs.count ? trails_read(arena, &item->inputs.items[0]) : (TrailList){0};
    if (!trails.count)
        return scoring_decline(scoring, "no trail of evidence");
    const StringList passages = list_passages(arena, &trails);
    const char *label = "irrelevant", *reason = "Nothing was retrieved.";
    if (passages.count) {
        const Option evidence = {"evidence", strings_join(arena, &passages, "\n\n")};
        const LlmRequest request = judge_request(judge, arena, MODE_RELEVANCE, item, evidence, &wanted);
        LlmReply reply;
        if (!llm_ask(judge->llm, arena, &request, NULL, &reply, error))
            return false;
        if (reply.outcome != LLM_ANSWERED)
            return scoring_decline(scoring, llm_outcome_reason(reply.outcome));
        label = read_label(reply.json);
        reason = json_get_string(reply.json, "reason");
    }
    cJSON *fields = judge_answer(arena, scoring, reason);
    json_set(fields, "label", cJSON_CreateString(label));
    json_set(fields, EVIDENCE_BY, cJSON_CreateString(item->inputs.items[0].rater));
    json_set_string(fields, EVIDENCE_HASH, trails_fingerprint(arena, &item->inputs.items[0]));
    return true;
}
