/* The `accuracy` probe: puts each question that has references to a model, and keeps the reply. */
#include "assay/base/strings.h"
#include "assay/net/prompt.h"
#include "assay/probes/probe.h"
#include "assay/probes/subject.h"

typedef struct {
    PromptTemplate open_book, closed_book;
    bool shows_source;
    size_t max_tokens;
} State;

static const OptionSpec option_table[] = {
    {"source", TAKES_FLAG, "yes", "show the question's source"},
    {"max_tokens", TAKES_COUNT(1, 32768), "32", "per reply"},
    {0},
};

static bool takes(const Item *item) {
    return item->kind == ITEM_QUESTION && !string_empty(item->question) && item->references.count > 0;
}

static bool configure(Arena *arena, Probe *probe, Error *error) {
    State *state = probe->state = ARENA_NEW(arena, State, 1);
    state->shows_source = probe_setting_flag(arena, probe, "source");
    state->max_tokens = probe_setting_count(arena, probe, "max_tokens");
    return (probe->prompts = prompts_identify(arena, "accuracy-open accuracy-closed", error)) &&
           prompt_load(arena, "accuracy-open", &state->open_book, error) &&
           prompt_load(arena, "accuracy-closed", &state->closed_book, error);
}

/* A refusal is kept as an empty reply, since leaving it out would reward a model for refusing. */
static bool answer_item(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                        ProbeAnswer *answer, Error *error) {
    const State *state = probe->state;
    const bool is_open = state->shows_source && !string_empty(item->source);
    const Option values[] = {{"passage", item->source}, {"question", item->question}};
    const SubjectPrompt prompt = {
        .messages =
            prompt_fill(arena, is_open ? &state->open_book : &state->closed_book, values, COUNT_OF(values)),
        .max_tokens = (int)state->max_tokens,
        .may_be_cut = true};
    LlmReply reply;
    if (!subject_reply(subject, arena, &prompt, 1, probe->progress, &reply, error))
        return false;
    if (llm_outcome_is_void(reply.outcome))
        answer->declined = llm_outcome_reason(reply.outcome);
    else
        json_set(probe_answer_add(probe, arena, answer, NULL)->fields, PROBE_REPLY,
                 cJSON_CreateString(reply.outcome == LLM_ANSWERED ? reply.text : ""));
    return true;
}

const ProbeType probe_accuracy = {
    .name = PROBE_ACCURACY,
    .summary = "whether the model's answer to a question holds one of its references",
    .version = "1",
    .options = option_table,
    .takes = takes,
    .configure = configure,
    .answer = answer_item,
};
