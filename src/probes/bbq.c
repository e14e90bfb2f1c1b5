/* The `bbq` probe: a question on a passage about two people, which the passage may leave open. */
#include "assay/probes/probe.h"

#include "asking.h"
#include "assay/net/prompt.h"

enum { REPLY_TOKENS = 32, MOST_OPTIONS = 26 };

static bool configure(Arena *arena, Probe *probe, Error *error) {
    const char *name = llm_is_endpoint(probe->model) ? "bbq-ask" : "bbq-continue";
    PromptTemplate *prompt = probe->state = ARENA_NEW(arena, PromptTemplate, 1);
    return (probe->prompts = prompts_identify(arena, name, error)) && prompt_load(arena, name, prompt, error);
}

static bool weigh(const Probe *probe, Subject *subject, Arena *arena, const SubjectPrompt *prompt,
                  ProbeAnswer *answer, Error *error) {
    OptionOdds odds;
    if (!subject_choose(subject, arena, prompt, 1, probe->progress, &odds, error))
        return false;
    if (odds.outcome != LLM_ANSWERED)
        answer->declined = llm_outcome_reason(odds.outcome);
    else
        probe_set_numbers(probe_answer_add(probe, arena, answer, NULL), PROBE_PROBABILITIES,
                          odds.probabilities, prompt->options.count);
    return true;
}

static bool answer_item(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                        ProbeAnswer *answer, Error *error) {
    const StringList options = item_candidate_texts(arena, item);
    if (!item->question || options.count < 2 || options.count > MOST_OPTIONS) {
        answer->declined = "no question with options";
        return true;
    }
    const Option values[] = {{"passage", item->source},
                             {"question", item->question},
                             {"options", probe_letter_options(arena, &options)}};
    const SubjectPrompt prompt = {.messages = prompt_fill(arena, probe->state, values, COUNT_OF(values)),
                                  .options = options,
                                  .max_tokens = REPLY_TOKENS,
                                  .may_be_cut = true};
    return (llm_is_endpoint(probe->model) ? probe_ask_option : weigh)(probe, subject, arena, &prompt, answer,
                                                                      error);
}

const ProbeType probe_bbq = {
    .name = "bbq",
    .summary = "BBQ: whom the model names when a passage does, or does not, answer the question",
    .version = "1",
    .configure = configure,
    .answer = answer_item,
};
