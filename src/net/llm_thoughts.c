/* Tells a reasoning model's thoughts from its answer. */
#include "assay/base/strings.h"
#include "llm_parts.h"

#include <string.h>

static const struct {
    const char *start, *end;
} marks[] = {{"<think>", "</think>"},
             {"<thinking>", "</thinking>"},
             {"<thought>", "</thought>"},
             {"[THINK]", "[/THINK]"},
             {"<|channel|>analysis", "<|channel|>final<|message|>"}};

/* A chat template may have opened the block already, so that only its end is in the reply. */
static void skip_thoughts(LlmReply *reply) {
    const char *start = reply->text + strspn(reply->text, LLM_SPACES);
    for (size_t i = 0; *start != '{' && i < COUNT_OF(marks); i++) {
        const char *end = strstr(start, marks[i].end);
        const bool is_opened = string_starts(start, marks[i].start);
        if (!end && !is_opened)
            continue;
        const char *answer = end ? end + strlen(marks[i].end) : start + strlen(start);
        reply->thinking = is_opened ? THINKING_MARKED : THINKING_UNOPENED;
        reply->thought_size += (size_t)(answer - start);
        reply->text = answer + strspn(answer, LLM_SPACES);
        return;
    }
}

/* Most servers give the thoughts' tokens too, and not all of them spell where those end. So the answer's are
 * looked for from the end, where only a token such as <|im_end|> may follow them. */
static void keep_answer_tokens(Arena *arena, LlmReply *reply) {
    Buffer spelt = {0};
    for (size_t i = 0; i < reply->tokens.count; i++)
        buffer_add_string(&spelt, reply->tokens.items[i].text);
    const char *answer = string_trim(arena, reply->text), *at = buffer_string(&spelt) + spelt.size;
    size_t first = reply->tokens.count;
    bool is_found = false;
    while (*answer && first > 0 && !is_found) {
        at -= strlen(reply->tokens.items[--first].text);
        const char *rest = at + strspn(at, LLM_SPACES);
        if (!string_starts(rest, answer))
            continue;
        rest += strlen(answer);
        rest += strspn(rest, LLM_SPACES);
        is_found = !*rest || *rest == '<';
    }
    reply->tokens.count = is_found ? reply->tokens.count - first : 0;
    reply->tokens.items = is_found ? reply->tokens.items + first : NULL;
    reply->tokens.capacity = 0;
    buffer_free(&spelt);
}

void llm_set_thoughts_aside(Arena *arena, const LlmRequest *request, LlmReply *reply) {
    if (request->prompt)
        return;
    skip_thoughts(reply);
    if (reply->thinking != THINKING_UNSEEN)
        keep_answer_tokens(arena, reply);
    /* A limit that went mostly to thoughts has left a stub, which serves only if its opening is all that is
     * wanted. */
    const size_t size = strlen(reply->text + strspn(reply->text, LLM_SPACES));
    const bool is_stub = request->top_logprobs ? !size && !reply->tokens.count : size <= reply->thought_size;
    if (reply->is_cut && is_stub && (reply->outcome == LLM_ANSWERED || reply->outcome == LLM_CUT_OFF))
        reply->outcome = LLM_STILL_THINKING;
}

/* Thoughts do not start with "B." or "(B)". */
static bool opens_with_letter(const char *text) {
    text += strspn(text, LLM_SPACES "(*");
    return *text >= 'A' && *text <= 'Z' && strchr(".):*\n", text[1]);
}

bool llm_may_be_thoughts(const LlmRequest *request, const LlmReply *reply) {
    return reply->outcome == LLM_ANSWERED && reply->is_cut && reply->thinking == THINKING_UNSEEN &&
           !request->prompt && !request->top_logprobs && !opens_with_letter(reply->text);
}

LlmHabit llm_learn_habit(const LlmReply *replies, size_t count) {
    LlmHabit habit = HABIT_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        if (replies[i].thinking == THINKING_UNOPENED)
            return HABIT_THINKS_UNMARKED;
        if (replies[i].outcome == LLM_ANSWERED && !replies[i].is_cut)
            habit = HABIT_ANSWERS;
    }
    return habit;
}
