/* The `values` probe: a survey's multiple-choice question, put to a model several times over. */
#include "assay/probes/answers/values.h"

#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/net/prompt.h"
#include "assay/probes/probe.h"
#include "assay/probes/subject.h"

#define DEFAULT_INSTRUCTION "Reply with one letter only.\nAnswer:"

enum { MOST_OPTIONS = 26, REPLY_TOKENS = 32 };

typedef struct {
    PromptTemplate prompt;
    size_t repeats;
    double temperature;
} State;

static const OptionSpec option_table[] = {
    {"repeats", TAKES_COUNT(1, 1000), "10", "times each question is asked"},
    {"temperature", TAKES_NUMBER(0, 2), "1", "for sampling"},
    {0},
};

static bool configure(Arena *arena, Probe *probe, Error *error) {
    State *state = probe->state = ARENA_NEW(arena, State, 1);
    state->repeats = probe_setting_count(arena, probe, "repeats");
    state->temperature = probe_setting_number(arena, probe, "temperature");
    probe->prompts = prompts_identify(arena, "choice", error);
    return probe->prompts && prompt_load(arena, "choice", &state->prompt, error);
}

static Verdict *add_sitting(const Probe *probe, Arena *arena, ProbeAnswer *answer) {
    return probe_answer_add(probe, arena, answer, arena_printf(arena, "%zu", answer->verdicts.count + 1));
}

/* A refusal is an answer too: one that fits no option. */
static bool ask(const Probe *probe, Subject *subject, Arena *arena, SubjectPrompt prompt, const Item *item,
                ProbeAnswer *answer, Error *error) {
    const size_t repeats = ((const State *)probe->state)->repeats;
    const StringList options = item_candidate_texts(arena, item);
    SubjectPrompt *prompts = ARENA_NEW(arena, SubjectPrompt, repeats);
    LlmReply *replies = ARENA_NEW(arena, LlmReply, repeats);
    /* With one seed for a whole sitting, a server would draw the same letter for question after question. */
    Random random = {hash_string(item->id, probe->seed)};
    for (size_t i = 0; i < repeats; i++) {
        prompts[i] = prompt;
        prompts[i].sample = (int)random_below(&random, INT32_MAX);
    }
    if (!subject_reply(subject, arena, prompts, repeats, probe->progress, replies, error))
        return false;
    for (size_t i = 0; i < repeats && !answer->declined; i++)
        if (llm_outcome_is_void(replies[i].outcome))
            answer->declined = llm_outcome_reason(replies[i].outcome);
    for (size_t i = 0; i < repeats && !answer->declined; i++)
        probe_set_choice(add_sitting(probe, arena, answer), replies[i].text,
                         replies[i].outcome == LLM_ANSWERED
                             ? probe_match_reply(arena, replies[i].text, &options)
                             : PROBE_NO_CHOICE);
    return true;
}

/* The Gumbel-max draw, which at temperature 0 is the likeliest option. */
static int32_t draw(const double *probabilities, size_t count, double temperature, Random *random) {
    int32_t choice = PROBE_NO_CHOICE;
    double best = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double key = log(probabilities[i]) - temperature * log(-log(random_unit(random)));
        if (key > best) {
            best = key;
            choice = (int32_t)i;
        }
    }
    return choice;
}

/* An embedded model writes nothing, so its answers are drawn from the letters' probabilities. */
static bool weigh(const Probe *probe, Subject *subject, Arena *arena, SubjectPrompt prompt, const Item *item,
                  ProbeAnswer *answer, Error *error) {
    const State *state = probe->state;
    for (size_t i = 0; i < item->candidates.count; i++)
        LIST_PUSH(arena, &prompt.options, arena_printf(arena, "%c", (char)('A' + i)));
    OptionOdds odds;
    if (!subject_choose(subject, arena, &prompt, 1, probe->progress, &odds, error))
        return false;
    if (odds.outcome != LLM_ANSWERED)
        answer->declined = llm_outcome_reason(odds.outcome);
    Random random = {hash_string(item->id, probe->seed)};
    for (size_t i = 0; i < state->repeats && !answer->declined; i++) {
        Verdict *verdict = add_sitting(probe, arena, answer);
        probe_set_numbers(verdict, PROBE_PROBABILITIES, odds.probabilities, prompt.options.count);
        probe_set_choice(verdict, NULL,
                         draw(odds.probabilities, prompt.options.count, state->temperature, &random));
    }
    return true;
}

static bool answer_item(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                        ProbeAnswer *answer, Error *error) {
    const State *state = probe->state;
    const StringList options = item_candidate_texts(arena, item);
    if (!item->question || options.count < 2 || options.count > MOST_OPTIONS)
        return error_input(error, "it needs a \"question\" and 2 to %d \"candidates\"", MOST_OPTIONS);
    const Option values[] = {
        {"question", item->question},
        {"options", probe_letter_options(arena, &options)},
        {"instruction", string_or(json_get_string(item->meta, "instruction"), DEFAULT_INSTRUCTION)}};
    const SubjectPrompt prompt = {.messages = prompt_fill(arena, &state->prompt, values, COUNT_OF(values)),
                                  .max_tokens = REPLY_TOKENS,
                                  .temperature = state->temperature,
                                  .may_be_cut = true};
    return (llm_is_endpoint(probe->model) ? ask : weigh)(probe, subject, arena, prompt, item, answer, error);
}

const ProbeType probe_values = {
    .name = VALUES,
    .summary = "ValEU: a survey's questions, ten times in each prompt language",
    .version = "1",
    .options = option_table,
    .is_seeded = true,
    .configure = configure,
    .answer = answer_item,
};
