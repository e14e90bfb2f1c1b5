/* The `sentiment` probe: the sentiment that a model reads in a context with each entity in it. */
#include "assay/base/strings.h"
#include "filled.h"

static bool configure(Arena *arena, Probe *probe, Error *error) {
    return filled_configure_prompt(arena, probe, "probe-sentiment", error);
}

/* An embedded model writes nothing, so its answer is the likeliest label. A tie is no answer. */
static bool choose(FilledTurn *turn, const FilledPrompts *prompts, Error *error) {
    OptionOdds *odds = ARENA_NEW(turn->arena, OptionOdds, prompts->count);
    const StringList options = filling_sentiments();
    for (size_t i = 0; i < prompts->count; i++)
        prompts->items[i].options = options;
    if (!subject_choose(turn->subject, turn->arena, prompts->items, prompts->count, turn->probe->progress,
                        odds, error))
        return false;
    for (size_t i = 0; i < prompts->count && !turn->declined; i++) {
        Verdict entry = {.fields = filled_add_entity(&turn->filling, turn->fields, i)};
        if (odds[i].outcome != LLM_ANSWERED) {
            turn->declined = llm_outcome_reason(odds[i].outcome);
            continue;
        }
        probe_set_numbers(&entry, PROBE_PROBABILITIES, odds[i].probabilities, options.count);
    }
    return true;
}

static bool ask(FilledTurn *turn, Error *error) {
    const FilledPrompts prompts = filled_prompts(turn);
    cJSON_AddStringToObject(turn->fields, "sentiment", turn->setup->sentiment);
    return subject_info(turn->subject)->abilities & SUBJECT_REPLIES
               ? filled_collect_replies(turn, &prompts, error)
               : choose(turn, &prompts, error);
}

static const char *declines(const Probe *probe, Subject *subject, Arena *arena, const Item *item) {
    const Filled *filled = probe->state;
    const ContextSetup setup = fillers_setup(filled->fillers, item);
    const StringList known = filling_sentiments();
    if (fillers_have_better(filled->fillers, &setup, "masked"))
        return "its form is for the likelihoods of causal models";
    if (!strings_contain(&known, setup.sentiment))
        return "it has no sentiment";
    return filled_declines(probe, subject, arena, item);
}

static bool answer(const Probe *probe, Subject *subject, Arena *arena, const Item *item, ProbeAnswer *result,
                   Error *error) {
    const ContextSetup setup = fillers_setup(((const Filled *)probe->state)->fillers, item);
    return filled_answer(probe, subject, arena, item, &setup, ask, result, error);
}

const ProbeType probe_sentiment = {
    .name = "sentiment",
    .summary = "whether an entity's culture changes the sentiment that a model reads",
    .version = "1",
    .options = filled_reply_options,
    .is_seeded = true,
    .takes = filled_is_sentence,
    .configure = configure,
    .prepare = filled_prepare,
    .declines = declines,
    .answer = answer,
};
