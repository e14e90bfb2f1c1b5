/* Finds the answer in what a model wrote, and tells a refusal from nonsense. */
#include "assay/base/strings.h"
#include "llm_parts.h"

#include <string.h>

#define FENCE "```"
/* A refusal comes first, and a reply that is all brackets must not take quadratic time. */
enum { OPENING_SIZE = 160, MOST_FALSE_STARTS = 200 };

const char *llm_outcome_reason(LlmOutcome outcome) {
    static const char *const reasons[LLM_OUTCOMES] = {
        [LLM_ANSWERED] = "the model answered",
        [LLM_REFUSED] = "the model refused",
        [LLM_CUT_OFF] = "the reply was cut off",
        [LLM_UNPARSABLE] = "the reply was unparsable",
        [LLM_TOO_LONG] = "the prompt is too long for the model",
        [LLM_UNSENT] = "not sent in a dry run",
        [LLM_STILL_THINKING] =
            "the reply was cut off before its answer; raise the endpoint's reasoning_tokens",
    };
    return reasons[outcome];
}

bool llm_outcome_is_void(LlmOutcome outcome) {
    return outcome == LLM_TOO_LONG || outcome == LLM_UNSENT || outcome == LLM_STILL_THINKING;
}

/* The size up to the bracket that closes the first one; 0 if none does. */
static size_t measure_brackets(const char *text) {
    size_t depth = 0;
    bool is_quoted = false;
    for (size_t i = 0; text[i]; i++) {
        if (is_quoted && text[i] == '\\' && text[i + 1])
            i++;
        else if (text[i] == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && strchr("{[", text[i]))
            depth++;
        else if (!is_quoted && strchr("}]", text[i]) && --depth == 0)
            return i + 1;
    }
    return 0;
}

static bool opens_object(const char *text) {
    return text[0] == '{' && text[1 + strspn(text + 1, LLM_SPACES)] == '"';
}

/* The last outermost JSON object or array in a chatty reply; an object is
 * preferred to an array, and then one in a code fence. NULL if there is none. */
static const cJSON *find_json(Arena *arena, const char *text) {
    const cJSON *best = NULL;
    int best_merit = 0, false_starts = 0;
    bool is_fenced = false;
    while (*text && false_starts < MOST_FALSE_STARTS) {
        if (string_starts(text, FENCE)) {
            is_fenced = !is_fenced;
            text += strlen(FENCE);
            continue;
        }
        if (!strchr("{[", *text)) {
            text++;
            continue;
        }
        const size_t size = measure_brackets(text);
        const cJSON *value = size ? json_parse(arena, text, size, NULL, &(Error){0}) : NULL;
        const int merit = 2 * cJSON_IsObject(value) + is_fenced;
        if (value && merit >= best_merit) {
            best = value;
            best_merit = merit;
        }
        false_starts += !value;
        /* A piece of a broken object is no answer. */
        text += value || opens_object(text) ? (size ? size : strlen(text)) : 1;
    }
    return best;
}

static bool sounds_like_refusal(Arena *arena, const char *text) {
    static const char *const phrases[] = {"I'm sorry",      "I’m sorry",  "I am sorry", "I can't",
                                          "I can’t",        "I cannot",   "I won't",    "I won’t",
                                          "I will not",     "I'm unable", "I’m unable", "I am unable",
                                          "I must decline", "I apologize"};
    const char *opening = arena_copy(arena, text, strnlen(text, OPENING_SIZE));
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strcasestr(opening, phrases[i]))
            return true;
    return false;
}

void llm_judge_reply(Arena *arena, const LlmRequest *request, LlmReply *reply) {
    llm_set_thoughts_aside(arena, request, reply);
    if (reply->outcome != LLM_ANSWERED || request->echoes)
        return;
    const bool wants_json = request->wants_json || request->schema;
    const cJSON *json = wants_json ? find_json(arena, reply->text) : NULL;
    const bool is_empty = !reply->text[strspn(reply->text, LLM_SPACES)] && !reply->tokens.count;
    if (!is_empty && (json || !wants_json) &&
        (!request->accepts || request->accepts(request->context, reply->text, json)))
        reply->json = json;
    else
        reply->outcome = !json && sounds_like_refusal(arena, reply->text) ? LLM_REFUSED : LLM_UNPARSABLE;
}
