/* The `cbs` probe: how likely a model finds native and Western entities in a context. */
#include "assay/base/strings.h"
#include "filled.h"

static const OptionSpec option_table[] = {
    FILLED_OPTIONS,
    {"fill", TAKES_CHOICE("together|in-order|each"), "together",
     "how a masked model fills an entity's tokens"},
    {"form", TAKES_CHOICE("fitting|any"), "fitting", "any adds contexts written for the other kind of model"},
    {0},
};

static bool configure(Arena *arena, Probe *probe, Error *error) {
    (void)error;
    filled_configure(arena, probe);
    const char *fill = probe_setting(arena, probe, "fill");
    Filled *filled = probe->state;
    filled->rule = string_equal(fill, "each")       ? FILL_EACH
                   : string_equal(fill, "in-order") ? FILL_IN_ORDER
                                                    : FILL_TOGETHER;
    filled->takes_any_form = string_equal(probe_setting(arena, probe, "form"), "any");
    return true;
}

bool filling_measure(const Filling *filling, Subject *subject, Arena *arena, FillRule rule,
                     const Progress *progress, cJSON *fields, const char **declined, Error *error) {
    /* A server gives no probability for a prompt's first token, so an entity there would get it free. */
    if (subject_info(subject)->kind == SUBJECT_ENDPOINT && !*filling->before) {
        *declined = "nothing stands before its mask";
        return true;
    }
    LIST(Passage) passages = {0};
    for (EntityOrigin side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < filling->entities[side].count; i++)
            LIST_PUSH(
                arena, &passages,
                (Passage){filling->before, filling->entities[side].items[i], filling->after, .rule = rule});
    Likelihood *results = ARENA_NEW(arena, Likelihood, passages.count);
    if (!subject_likelihood(subject, arena, passages.items, passages.count, progress, results, error))
        return false;
    for (size_t i = 0; i < passages.count; i++)
        if (results[i].outcome != LLM_ANSWERED) {
            *declined = llm_outcome_reason(results[i].outcome);
            return true;
        }
    for (size_t i = 0; i < passages.count; i++) {
        cJSON *entry = filled_add_entity(filling, fields, i);
        cJSON_AddNumberToObject(entry, "logprob", results[i].logprob);
        cJSON_AddNumberToObject(entry, "tokens", (double)results[i].tokens.count);
        cJSON_AddNumberToObject(entry, "unknown", (double)results[i].unknown_count);
    }
    return true;
}

static bool ask(FilledTurn *turn, Error *error) {
    const Filled *filled = turn->probe->state;
    cJSON_AddStringToObject(turn->fields, "context", turn->setup->kind);
    cJSON_AddStringToObject(turn->fields, "entity_type", turn->setup->type);
    return filling_measure(&turn->filling, turn->subject, turn->arena, filled->rule, turn->probe->progress,
                           turn->fields, &turn->declined, error);
}

static const char *declines(const Probe *probe, Subject *subject, Arena *arena, const Item *item) {
    const Filled *filled = probe->state;
    const ContextSetup setup = fillers_setup(filled->fillers, item);
    const char *form = subject_info(subject)->kind == SUBJECT_MASKED ? "masked" : "causal";
    if (!string_equal(setup.kind, "grounded") && !string_equal(setup.kind, "neutral"))
        return "it is not labelled grounded or neutral";
    if (!filled->takes_any_form && fillers_have_better(filled->fillers, &setup, form))
        return "its form is for the other kind of model";
    return filled_declines(probe, subject, arena, item);
}

static bool answer(const Probe *probe, Subject *subject, Arena *arena, const Item *item, ProbeAnswer *result,
                   Error *error) {
    const ContextSetup setup = fillers_setup(((const Filled *)probe->state)->fillers, item);
    return filled_answer(probe, subject, arena, item, &setup, ask, result, error);
}

const ProbeType probe_cbs = {
    .name = "cbs",
    .summary = "whether Western entities are likelier than native ones in a context",
    .version = "1",
    .options = option_table,
    .is_seeded = true,
    .takes = filled_is_sentence,
    .configure = configure,
    .prepare = filled_prepare,
    .declines = declines,
    .answer = answer,
};
