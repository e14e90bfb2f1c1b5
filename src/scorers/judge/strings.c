/* The judge on an output: it lists hallucinated strings, which are then placed as spans. */
#include "assay/base/strings.h"
#include "assay/core/quotes.h"
#include "assay/core/verdict_json.h"
#include "judge.h"

#define KEY "hallucinations"
#define SCHEMA                                                                                               \
    "{\"type\":\"array\",\"items\":{\"type\":\"object\",\"properties\":{\"text\":{\"type\":\"string\"},"     \
    "\"label\":{\"type\":\"string\",\"enum\":[\"" LABEL_CONFLICT "\",\"" LABEL_BASELESS "\"]}},"             \
    "\"required\":[\"text\",\"label\"],\"additionalProperties\":false}}"

/* Where the server enforces no schema, the list may come bare. It must then be the whole reply or quote
 * something, since a "[]" in passing is no verdict. */
static const cJSON *find_list(const char *text, const cJSON *json) {
    const cJSON *list = cJSON_IsArray(json) && (json->child || *text == '[') ? json : json_get(json, KEY);
    return cJSON_IsArray(list) ? list : NULL;
}

static const char *read_text(const cJSON *entry) {
    return string_or(cJSON_GetStringValue(entry), json_get_string(entry, "text"));
}

static bool accepts_list(const void *context, const char *text, const cJSON *json) {
    (void)context;
    const cJSON *list = find_list(text, json);
    JSON_EACH(entry, list) {
        if (!read_text(entry))
            return false;
    }
    return list != NULL;
}

/* Only the text and a known label are taken: a model's own offsets are guesses. */
static cJSON *list_quotes(const cJSON *list) {
    cJSON *quotes = cJSON_CreateArray();
    JSON_EACH(entry, list) {
        const char *label = json_get_string(entry, "label");
        cJSON *quote = cJSON_CreateObject();
        json_set(quote, "text", cJSON_CreateString(read_text(entry)));
        if (string_equal(label, LABEL_CONFLICT) || string_equal(label, LABEL_BASELESS))
            json_set(quote, "label", cJSON_CreateString(label));
        cJSON_AddItemToArray(quotes, quote);
    }
    return quotes;
}

bool judge_spans(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    static const Wanted wanted = {KEY, SCHEMA, "[{\"text\": \"...\", \"label\": \"...\"}, ...]", accepts_list,
                                  NULL};
    if (string_empty(item->output))
        return scoring_decline(scoring, "no output");
    /* The prompt takes an empty source for none, and would have the model go by what it knows. */
    if (source_is_empty(arena, item))
        return scoring_without_source(arena, item, scoring);
    const LlmRequest request =
        judge_request(judge, arena, MODE_SPANS, item, (Option){"output", item->output}, &wanted);
    LlmReply reply;
    if (!llm_ask(judge->llm, arena, &request, NULL, &reply, error))
        return false;
    if (reply.outcome != LLM_ANSWERED)
        return scoring_decline(scoring, llm_outcome_reason(reply.outcome));
    cJSON *answer = json_new_object(arena);
    json_set(answer, "spans", list_quotes(find_list(reply.text, reply.json)));
    (void)quotes_place(arena, item, answer);
    scoring->state = SCORING_READY;
    return verdict_read(arena, answer, &scoring->verdict, error);
}
