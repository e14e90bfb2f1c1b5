/* Has an LLM cut sentences into facts, and label each fact against its evidence. */
#include "asking.h"

#include "assay/base/strings.h"
#include "assay/text/segment.h"

#include <string.h>
#include <strings.h>

enum { SPLIT_TOKENS = 400, VERIFY_TOKENS = 40, SENTENCES_BEFORE = 3 };

static const char split_schema[] =
    "{\"type\":\"object\",\"properties\":{\"facts\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}}},"
    "\"required\":[\"facts\"],\"additionalProperties\":false}";
static const char verify_schema[] =
    "{\"type\":\"object\",\"properties\":{\"label\":{\"type\":\"string\",\"enum\":[\"supported\","
    "\"contradicted\",\"unknown\"]}},\"required\":[\"label\"],\"additionalProperties\":false}";

static bool lists_facts(const void *context, const char *text, const cJSON *json) {
    (void)context;
    (void)text;
    bool ok = cJSON_IsArray(json_get(json, "facts"));
    JSON_EACH(fact, json_get(json, "facts")) {
        ok = ok && cJSON_IsString(fact);
    }
    return ok;
}

static ClaimLabel label_in(const cJSON *json) {
    const char *label = string_or(json_get_string(json, "label"), "");
    return strcasecmp(label, "supported") == 0      ? CLAIM_SUPPORTED
           : strcasecmp(label, "contradicted") == 0 ? CLAIM_INTRINSIC
           : strcasecmp(label, "unknown") == 0      ? CLAIM_EXTRINSIC
                                                    : CLAIM_OPEN;
}

static bool gives_label(const void *context, const char *text, const cJSON *json) {
    (void)context;
    (void)text;
    return label_in(json) != CLAIM_OPEN;
}

/* NULL on failure. A share of the facts that happened to be answered would be no score of the text. */
static const LlmReply *ask_all(const Asker *asker, Arena *arena, const LlmRequest *requests, size_t count,
                               const char **refusal, Error *error) {
    LlmReply *replies = ARENA_NEW(arena, LlmReply, count);
    if (count && !llm_ask_all(asker->llm, arena, requests, count, NULL, replies, error))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (replies[i].outcome != LLM_ANSWERED)
            *refusal = llm_outcome_reason(replies[i].outcome);
    return replies;
}

static const char *copy_bytes(Arena *arena, const char *text, int32_t start_byte, int32_t end_byte) {
    return arena_copy(arena, text + start_byte, (size_t)(end_byte - start_byte));
}

bool asker_split(const Asker *asker, Arena *arena, const Item *item, const char *text, ClaimList *claims,
                 const char **refusal, Error *error) {
    const SegmentList sentences = text_sentences(arena, text, item->lang);
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, sentences.count);
    for (size_t i = 0; i < sentences.count; i++) {
        const Segment sentence = sentences.items[i],
                      earliest = sentences.items[i - MIN(i, (size_t)SENTENCES_BEFORE)];
        const Option values[] = {
            {"question", item->question},
            {"before", copy_bytes(arena, text, earliest.start_byte, sentence.start_byte)},
            {"sentence", copy_bytes(arena, text, sentence.start_byte, sentence.end_byte)}};
        requests[i] = (LlmRequest){.messages = prompt_fill(arena, &asker->split, values, COUNT_OF(values)),
                                   .max_tokens = SPLIT_TOKENS,
                                   .schema = split_schema,
                                   .accepts = lists_facts};
    }
    const LlmReply *replies = ask_all(asker, arena, requests, sentences.count, refusal, error);
    StringList seen = {0};
    for (size_t i = 0; replies && !*refusal && i < sentences.count; i++) {
        const size_t first = claims->count;
        JSON_EACH(fact, json_get(replies[i].json, "facts")) {
            const char *words = fact->valuestring + strspn(fact->valuestring, " \t\n");
            if (*words && !strings_contain(&seen, words))
                LIST_PUSH(arena, claims, (Claim){.text = words});
            LIST_PUSH(arena, &seen, words);
        }
        claims_locate(arena, text, item->lang, sentences.items[i].range, claims, first);
    }
    return replies != NULL;
}

bool asker_verify(const Asker *asker, Arena *arena, const Item *item, const FactEvidence *findings,
                  ClaimList *claims, const char **refusal, Error *error) {
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, claims->count);
    size_t count = 0;
    for (size_t i = 0; i < claims->count; i++) {
        const Option values[] = {{"evidence", findings[i].premise},
                                 {"claim", library_hypothesis(arena, item, claims->items[i].text)}};
        if (*findings[i].premise)
            requests[count++] =
                (LlmRequest){.messages = prompt_fill(arena, &asker->verify, values, COUNT_OF(values)),
                             .max_tokens = VERIFY_TOKENS,
                             .schema = verify_schema,
                             .accepts = gives_label};
    }
    const LlmReply *replies = ask_all(asker, arena, requests, count, refusal, error);
    for (size_t i = 0, next = 0; replies && !*refusal && i < claims->count; i++) {
        Claim *claim = &claims->items[i];
        claim->label = *findings[i].premise ? label_in(replies[next++].json) : CLAIM_EXTRINSIC;
        claim->support = score_of(claim->label == CLAIM_SUPPORTED);
    }
    return replies != NULL;
}
