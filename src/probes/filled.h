/* What `cbs`, `sentiment` and `qa-gap` share: their options, and a verdict for each language and repeat. */
#pragma once

#include "assay/net/prompt.h"
#include "assay/probes/fillers.h"

/* clang-format off */
#define FILLED_OPTIONS \
    {"entities", TAKES_COUNT(1, 100000), "50", "per culture and context"}, \
    {"english", TAKES_FLAG, "yes", "also ask the English translations"}
/* clang-format on */

/* Those, and the options of a probe that reads replies. */
extern const OptionSpec filled_reply_options[];

/* Probe.state. */
typedef struct {
    Fillers *fillers;
    size_t entity_count, repeat_count, max_tokens;
    bool with_english, takes_any_form;
    FillRule rule;
    PromptTemplate prompt;
} Filled;

/* Each sets the state. The second is for a probe that sends the prompt of that name. */
void filled_configure(Arena *arena, Probe *probe);
bool filled_configure_prompt(Arena *arena, Probe *probe, const char *prompt, Error *error);
bool filled_prepare(Arena *arena, Probe *probe, const ProbeLibrary *library, Error *error);
bool filled_is_qa(const Item *item);
/* Every other context: its labels may be the reference's, which only `answer` knows. */
bool filled_is_sentence(const Item *item);

/* Why the context cannot be filled, or NULL. */
const char *filled_declines(const Probe *probe, Subject *subject, Arena *arena, const Item *item);

/* One verdict in the making. */
typedef struct {
    const Probe *probe;
    Subject *subject;
    Arena *arena;
    const ContextSetup *setup;
    Filling filling;
    cJSON *fields;
    const char *declined; /* set it for no verdict */
    bool is_void;         /* declined since the model had no chance to answer */
} FilledTurn;

/* Draws the entities for each language and repeat, and has `ask` add to the fields. The item is declined if
 * its own language is; a translation that cannot be filled is only left out. */
bool filled_answer(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                   const ContextSetup *setup, bool (*ask)(FilledTurn *turn, Error *error),
                   ProbeAnswer *answer, Error *error);

/* The probe's prompt with each entity, the native ones first. It has the fields `text` and `type`. */
typedef LIST(SubjectPrompt) FilledPrompts;
FilledPrompts filled_prompts(const FilledTurn *turn);
/* Adds an object with the "text" of the entity that has that place among the prompts. */
cJSON *filled_add_entity(const Filling *filling, cJSON *fields, size_t place);
/* Sends the prompts, and adds each entity with its "reply", or the "problem" that it has none. */
bool filled_collect_replies(FilledTurn *turn, const FilledPrompts *prompts, Error *error);
