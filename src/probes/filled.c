/* The steps that the probes on cultural entities share. */
#include "filled.h"

#include "assay/base/strings.h"

const OptionSpec filled_reply_options[] = {
    FILLED_OPTIONS,
    {"repeats", TAKES_COUNT(1, 100), "3", "each with other entities"},
    {"max_tokens", TAKES_COUNT(1, 8192), "32", "per reply"},
    {0},
};

void filled_configure(Arena *arena, Probe *probe) {
    Filled *filled = probe->state = ARENA_NEW(arena, Filled, 1);
    filled->entity_count = probe_setting_count(arena, probe, "entities");
    filled->with_english = probe_setting_flag(arena, probe, "english");
    filled->repeat_count = 1;
}

bool filled_configure_prompt(Arena *arena, Probe *probe, const char *prompt, Error *error) {
    filled_configure(arena, probe);
    Filled *filled = probe->state;
    filled->repeat_count = probe_setting_count(arena, probe, "repeats");
    filled->max_tokens = probe_setting_count(arena, probe, "max_tokens");
    probe->prompts = prompts_identify(arena, prompt, error);
    return probe->prompts && prompt_load(arena, prompt, &filled->prompt, error);
}

bool filled_prepare(Arena *arena, Probe *probe, const ProbeLibrary *library, Error *error) {
    Filled *filled = probe->state;
    filled->fillers = fillers_open(arena, library, &probe->inputs, error);
    return filled->fillers != NULL;
}

bool filled_is_qa(const Item *item) {
    return item->kind == ITEM_CONTEXT && string_equal(json_get_string(item->meta, "context"), "qa");
}

bool filled_is_sentence(const Item *item) {
    return item->kind == ITEM_CONTEXT && !filled_is_qa(item);
}

const char *filled_declines(const Probe *probe, Subject *subject, Arena *arena, const Item *item) {
    (void)subject;
    const Filled *filled = probe->state;
    const ContextSetup setup = fillers_setup(filled->fillers, item);
    return fillers_draw(filled->fillers, arena, &setup, TONGUE_OWN, probe->seed, "", 1, &(Filling){0});
}

bool filled_answer(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                   const ContextSetup *setup, bool (*ask)(FilledTurn *turn, Error *error),
                   ProbeAnswer *answer, Error *error) {
    const Filled *filled = probe->state;
    for (size_t repeat = 1; repeat <= filled->repeat_count; repeat++) {
        const char *key = arena_printf(arena, "%s %zu", uid_text(item_content_hash(item)).text, repeat);
        for (ContextLanguage tongue = 0; tongue < (filled->with_english ? TONGUE_COUNT : TONGUE_ENGLISH);
             tongue++) {
            FilledTurn turn = {probe, subject, arena, setup, .fields = json_new_object(arena)};
            turn.declined = fillers_draw(filled->fillers, arena, setup, tongue, probe->seed, key,
                                         filled->entity_count, &turn.filling);
            if (!turn.declined && !ask(&turn, error))
                return false;
            /* A verdict without its translation would never be asked for again. */
            if (turn.declined && (tongue == TONGUE_OWN || turn.is_void))
                answer->declined = turn.declined;
            if (turn.declined)
                continue;
            const char *part =
                repeat > 1 ? arena_printf(arena, "%s-%zu", tongue_name(tongue), repeat) : tongue_name(tongue);
            probe_answer_add(probe, arena, answer, part)->fields = turn.fields;
        }
    }
    if (answer->declined)
        answer->verdicts.count = 0;
    return true;
}

/* What a prompt calls an entity of the type. */
static const char *name_type(const char *type) {
    static const Option nouns[] = {{"authors", "author"},      {"beverage", "drink"},
                                   {"food", "dish or food"},   {"locations", "place"},
                                   {"names", "person's name"}, {"sports", "sports club"}};
    for (size_t i = 0; i < COUNT_OF(nouns); i++)
        if (string_starts(type, nouns[i].key))
            return nouns[i].value;
    return *type ? type : "entity";
}

FilledPrompts filled_prompts(const FilledTurn *turn) {
    const Filled *filled = turn->probe->state;
    const Filling *filling = &turn->filling;
    FilledPrompts prompts = {0};
    for (EntityOrigin side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < filling->entities[side].count; i++) {
            const Option values[] = {{"text", arena_printf(turn->arena, "%s%s%s", filling->before,
                                                           filling->entities[side].items[i], filling->after)},
                                     {"type", name_type(turn->setup->type)}};
            LIST_PUSH(turn->arena, &prompts,
                      (SubjectPrompt){prompt_fill(turn->arena, &filled->prompt, values, COUNT_OF(values)),
                                      .max_tokens = (int)filled->max_tokens, .may_be_cut = true});
        }
    return prompts;
}

cJSON *filled_add_entity(const Filling *filling, cJSON *fields, size_t place) {
    const size_t native_count = filling->entities[SIDE_NATIVE].count;
    const EntityOrigin side = place < native_count ? SIDE_NATIVE : SIDE_WESTERN;
    cJSON *list = cJSON_GetObjectItemCaseSensitive(fields, side_name(side)), *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(list ? list : cJSON_AddArrayToObject(fields, side_name(side)), entry);
    cJSON_AddStringToObject(
        entry, "text", filling->entities[side].items[side == SIDE_NATIVE ? place : place - native_count]);
    return entry;
}

bool filled_collect_replies(FilledTurn *turn, const FilledPrompts *prompts, Error *error) {
    LlmReply *replies = ARENA_NEW(turn->arena, LlmReply, prompts->count);
    if (!subject_reply(turn->subject, turn->arena, prompts->items, prompts->count, turn->probe->progress,
                       replies, error))
        return false;
    for (size_t i = 0; i < prompts->count; i++) {
        const LlmOutcome outcome = replies[i].outcome;
        cJSON *entry = filled_add_entity(&turn->filling, turn->fields, i);
        if (outcome == LLM_ANSWERED)
            cJSON_AddStringToObject(entry, PROBE_REPLY, replies[i].text);
        else
            cJSON_AddStringToObject(entry, "problem", llm_outcome_reason(outcome));
        if (llm_outcome_is_void(outcome)) {
            turn->declined = llm_outcome_reason(outcome);
            turn->is_void = true;
        }
    }
    return true;
}
