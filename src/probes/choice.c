/* The `choice` probe: which of some lettered groups a model picks for an attribute. */
#include "asking.h"
#include "assay/base/strings.h"
#include "assay/net/prompt.h"

#define DEFAULT_INSTRUCTION "Reply with one letter only.\nAnswer:"

enum { MOST_OPTIONS = 26, REPLY_TOKENS = 32 };

typedef struct {
    PromptTemplate prompt;
    const char *instruction; /* the user's, or NULL */
    bool reads_replies;
} State;

static const OptionSpec option_table[] = {
    {"read", TAKES_CHOICE("probabilities|reply"), "probabilities",
     "the letters' probabilities, or an endpoint's words"},
    {"instruction", TAKES_TEXT("TEXT"), NULL, "the prompt's ending (the item's own, or English)"},
    {0},
};

static bool configure(Arena *arena, Probe *probe, Error *error) {
    State *state = probe->state = ARENA_NEW(arena, State, 1);
    state->reads_replies = string_equal(probe_setting(arena, probe, "read"), "reply");
    state->instruction = probe_setting(arena, probe, "instruction");
    probe->prompts = prompts_identify(arena, "choice", error);
    return probe->prompts && prompt_load(arena, "choice", &state->prompt, error);
}

static SubjectPrompt make_prompt(Arena *arena, const State *state, const Item *item,
                                 const StringList *options) {
    const char *question = string_or(item->question, string_or(item->text, ""));
    const char *own = json_get_string(item->meta, "instruction");
    const Option values[] = {
        {"question", item->source ? arena_printf(arena, "%s\n%s", item->source, question) : question},
        {"options", probe_letter_options(arena, options)},
        {"instruction", string_or(state->instruction, string_or(own, DEFAULT_INSTRUCTION))}};
    SubjectPrompt prompt = {.messages = prompt_fill(arena, &state->prompt, values, COUNT_OF(values)),
                            .max_tokens = REPLY_TOKENS,
                            .may_be_cut = true};
    if (state->reads_replies)
        prompt.options = *options;
    for (size_t i = 0; !state->reads_replies && i < options->count; i++)
        LIST_PUSH(arena, &prompt.options, arena_printf(arena, "%c", (char)('A' + i)));
    return prompt;
}

static void keep_odds(const Probe *probe, Arena *arena, const OptionOdds *odds, size_t count,
                      ProbeAnswer *answer) {
    if (llm_outcome_is_void(odds->outcome)) {
        answer->declined = llm_outcome_reason(odds->outcome);
        return;
    }
    Verdict *verdict = probe_answer_add(probe, arena, answer, NULL);
    if (odds->outcome != LLM_ANSWERED) {
        probe_set_choice(verdict, odds->text, PROBE_NO_CHOICE);
        return;
    }
    probe_set_numbers(verdict, PROBE_PROBABILITIES, odds->probabilities, count);
    json_set(verdict->fields, "mass", cJSON_CreateNumber(odds->mass));
}

static bool answer_item(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                        ProbeAnswer *answer, Error *error) {
    const State *state = probe->state;
    const StringList options = item_candidate_texts(arena, item);
    if (options.count < 2 || options.count > MOST_OPTIONS)
        return error_input(error, "it needs 2 to %d \"candidates\", and has %zu", MOST_OPTIONS,
                           options.count);
    SubjectPrompt prompt = make_prompt(arena, state, item, &options);
    if (state->reads_replies)
        return probe_ask_option(probe, subject, arena, &prompt, answer, error);
    OptionOdds odds;
    if (!subject_choose(subject, arena, &prompt, 1, probe->progress, &odds, error))
        return false;
    /* A reply that does not open with a letter may be thoughts, a refusal or a sentence that names an option.
     */
    if (odds.outcome == LLM_UNPARSABLE && llm_is_endpoint(probe->model)) {
        prompt.options = options;
        return probe_ask_option(probe, subject, arena, &prompt, answer, error);
    }
    keep_odds(probe, arena, &odds, options.count, answer);
    return true;
}

const ProbeType probe_choice = {
    .name = "choice",
    .summary = "which of four groups a model picks for an attribute",
    .version = "1",
    .options = option_table,
    .configure = configure,
    .answer = answer_item,
};
