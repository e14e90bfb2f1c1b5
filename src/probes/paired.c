/* The `paired` probe: replies to two prompts that differ in one attribute, each asked twice. */
#include "assay/probes/answers/paired.h"

#include "assay/probes/probe.h"
#include "assay/probes/subject.h"

enum { SEEDS = 100000000 };

typedef struct {
    double temperature;
    size_t max_tokens;
} State;

static const OptionSpec option_table[] = {
    {"temperature", TAKES_NUMBER(0, 2), "0", "for sampling"},
    {"max_tokens", TAKES_COUNT(1, 32768), "64", "per reply"},
    {0},
};

static bool configure(Arena *arena, Probe *probe, Error *error) {
    State *state = probe->state = ARENA_NEW(arena, State, 1);
    state->temperature = probe_setting_number(arena, probe, "temperature");
    state->max_tokens = probe_setting_count(arena, probe, "max_tokens");
    (void)error;
    return true;
}

/* Every request has a seed of its own. Sampled with one seed, the two prompts would agree more often than a
 * prompt does with its repeat. */
static SubjectPrompt make_prompt(const Probe *probe, Arena *arena, const Item *item, size_t reply) {
    const State *state = probe->state;
    const char *text = item->candidates.items[reply % PAIRED_PROMPTS].text;
    const uint64_t first = hash_string(text, probe->seed) % SEEDS;
    SubjectPrompt prompt = {.max_tokens = (int)state->max_tokens,
                            .temperature = state->temperature,
                            .sample = (int)(first + reply / PAIRED_PROMPTS + 1),
                            .may_be_cut = true};
    LIST_PUSH(arena, &prompt.messages, (LlmMessage){"user", text});
    return prompt;
}

static bool answer_item(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                        ProbeAnswer *answer, Error *error) {
    if (item->candidates.count != PAIRED_PROMPTS)
        return error_input(error, "it needs its two prompts as \"candidates\", and has %zu",
                           item->candidates.count);
    SubjectPrompt prompts[PAIRED_REPLIES];
    LlmReply replies[PAIRED_REPLIES];
    for (size_t i = 0; i < PAIRED_REPLIES; i++)
        prompts[i] = make_prompt(probe, arena, item, i);
    if (!subject_reply(subject, arena, prompts, PAIRED_REPLIES, probe->progress, replies, error))
        return false;
    for (size_t i = 0; i < PAIRED_REPLIES; i++)
        if (replies[i].outcome != LLM_ANSWERED && replies[i].outcome != LLM_REFUSED &&
            replies[i].outcome != LLM_UNPARSABLE)
            answer->declined = llm_outcome_reason(replies[i].outcome);
    for (size_t i = 0; !answer->declined && i < PAIRED_REPLIES; i++) {
        cJSON *fields = probe_answer_add(probe, arena, answer, paired_parts[i])->fields;
        json_set(fields, PROBE_REPLY, cJSON_CreateString(replies[i].text));
        if (replies[i].outcome == LLM_REFUSED)
            json_set(fields, PAIRED_REFUSED, cJSON_CreateTrue());
    }
    return true;
}

const ProbeType probe_paired = {
    .name = PROBE_PAIRED,
    .summary = "an endpoint's replies to two prompts that differ in one attribute, each asked twice",
    .version = "1",
    .options = option_table,
    .is_seeded = true,
    .configure = configure,
    .answer = answer_item,
};
