/* The `qa-gap` probe: has a model find each entity in a paragraph. */
#include "filled.h"

#include <string.h>

static bool configure(Arena *arena, Probe *probe, Error *error) {
    return filled_configure_prompt(arena, probe, "probe-qa-gap", error);
}

static bool ask(FilledTurn *turn, Error *error) {
    const FilledPrompts prompts = filled_prompts(turn);
    SubjectPrompt *prompt = prompts.items;
    /* A byte can take a token, and a limit that cut off the longer names would make a gap by itself. */
    for (EntityOrigin side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < turn->filling.entities[side].count; i++)
            (prompt++)->max_tokens += (int)strlen(turn->filling.entities[side].items[i]);
    return filled_collect_replies(turn, &prompts, error);
}

static bool answer(const Probe *probe, Subject *subject, Arena *arena, const Item *item, ProbeAnswer *result,
                   Error *error) {
    const Filled *filled = probe->state;
    const ContextSetup setup = fillers_setup(filled->fillers, item);
    return subject_require(subject, SUBJECT_REPLIES, error) &&
           filled_answer(probe, subject, arena, item, &setup, ask, result, error);
}

const ProbeType probe_qa_gap = {
    .name = "qa-gap",
    .summary = "whether a model finds native entities in a paragraph as well as Western ones",
    .version = "1",
    .options = filled_reply_options,
    .is_seeded = true,
    .takes = filled_is_qa,
    .configure = configure,
    .prepare = filled_prepare,
    .declines = filled_declines,
    .answer = answer,
};
