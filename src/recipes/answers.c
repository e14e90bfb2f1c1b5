/* The `answers` recipe: each model answers a set's prompts afresh, as in EuroEval's hallucination task. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/net/prompt.h"
#include "assay/probes/answers/fresh.h"
#include "derived.h"
#include "questions.h"

typedef enum { ASK_QUESTION, ASK_WITH_SOURCE, ASK_SUMMARY, ASK_COUNT } Asking;

typedef struct {
    const char *name; /* without the @ */
    Llm *llm;
    const char *settings; /* all that decides its answers, besides the prompts */
    int64_t answered, cut_off, unsent;
    PassedOverList failed;
} Answerer;

typedef struct {
    Building *building;
    PromptTemplate prompts[ASK_COUNT];
    double count, temperature, max_tokens;
    LIST(Answerer) answerers;
    ItemList inputs; /* the distinct ones */
    Map seen_inputs, ids_in_set;
} Answering;

static const OptionSpec option_table[] = {
    {"count", TAKES_COUNT(1, NO_LIMIT), NULL, "only the first N distinct prompts"},
    {"temperature", TAKES_NUMBER(0, 2), "0", "for sampling"},
    {"max_tokens", TAKES_COUNT(1, 100000), "512", "per answer"},
    {0},
};

static bool configure(Answering *answering, Error *error) {
    static const char *const prompt_names[ASK_COUNT] = {"build-answer", "build-answer-source",
                                                        "build-answer-summary"};
    const Building *building = answering->building;
    Arena *arena = building->arena;
    const Options *options = building->options;
    answering->count = option_number(option_table, options, "count");
    answering->temperature = option_number(option_table, options, "temperature");
    answering->max_tokens = option_number(option_table, options, "max_tokens");
    bool ok = building->models.count || error_usage(error, "name the model that answers with --model @NAME");
    for (Asking each = 0; ok && each < ASK_COUNT; each++)
        ok = prompt_load(arena, prompt_names[each], &answering->prompts[each], error);
    for (size_t i = 0; ok && i < building->models.count; i++) {
        const char *name = building->models.items[i];
        if (strings_contain(&(StringList){.items = building->models.items, .count = i}, name))
            continue;
        Answerer answerer = {.name = name + 1, .llm = derived_open_endpoint(arena, name, error)};
        if (!answerer.llm)
            return false;
        answerer.settings = arena_printf(arena, "%s temperature=%g max_tokens=%d", llm_identity(answerer.llm),
                                         answering->temperature, (int)answering->max_tokens);
        LIST_PUSH(arena, &answering->answerers, answerer);
    }
    return ok;
}

/* --- What is asked --- */

static Uid input_key(const Item *item) {
    return uid_add_string(uid_add_string(uid_add_string((Uid){0}, item->lang), item->question), item->source);
}

static bool take_input(void *state, Arena *scratch, const Item *origin, Error *error) {
    (void)scratch;
    (void)error;
    Answering *answering = state;
    Building *building = answering->building;
    if (string_empty(origin->question) && string_empty(origin->source)) {
        building_pass_over(building, "it has neither a question nor a source", 1);
        return true;
    }
    /* A data set has several models' outputs for each prompt. */
    Item keyed = *origin;
    keyed.lang = string_or(origin->lang, building->lang);
    const Uid key = input_key(&keyed);
    if ((*map_put(building->arena, &answering->seen_inputs, &key, sizeof key))++ == 0 &&
        (answering->count == 0 || answering->inputs.count < (size_t)answering->count))
        LIST_PUSH(building->arena, &answering->inputs, derived_item(building->arena, &keyed));
    return true;
}

static bool read_inputs(Answering *answering, Error *error) {
    Building *building = answering->building;
    if (!building->has_files)
        return derived_each_origin(building, "kind:output OR kind:question", take_input, answering, error) &&
               (answering->inputs.count ||
                error_set(error,
                          "no item with a question or a source is selected outside the set %s; import some, "
                          "or name a file of questions",
                          building->set));
    QuestionList questions = {0};
    bool ok = questions_read(building, &questions, error);
    for (size_t i = 0; ok && i < questions.count; i++) {
        const Question *each = &questions.items[i];
        const Item origin = {.id = each->id,
                             .lang = each->lang,
                             .question = each->text,
                             .source = each->source,
                             .references = each->references};
        ok = take_input(answering, NULL, &origin, error);
    }
    return ok;
}

/* A prompt that came with the data is sent as it is. */
static LlmMessages compose(const Answering *answering, Arena *arena, const Item *input) {
    LlmMessages messages = {0};
    if (!string_empty(input->prompt)) {
        LIST_PUSH(arena, &messages, (LlmMessage){"user", input->prompt});
        return messages;
    }
    const Option values[] = {{"question", input->question}, {"source", input->source}};
    const Asking asking = string_empty(input->source)     ? ASK_QUESTION
                          : string_empty(input->question) ? ASK_SUMMARY
                                                          : ASK_WITH_SOURCE;
    return prompt_fill(arena, &answering->prompts[asking], values, COUNT_OF(values));
}

/* --- Answering --- */

static const char *answer_id(Arena *arena, const Answerer *answerer, const Item *input) {
    const Uid key = uid_add_string(input_key(input), answerer->settings);
    return arena_printf(arena, "%s-%.12s", answerer->name, uid_text(key).text);
}

/* One name for two models, or two ways of asking, would be one row in every report. */
static bool take_stock(void *state, Arena *arena, const Item *item, Error *error) {
    (void)arena;
    Answering *answering = state;
    const char *settings = json_get_string(item->meta, FRESH_SETTINGS);
    map_put_string(answering->building->arena, &answering->ids_in_set, item->id);
    for (size_t i = 0; settings && i < answering->answerers.count; i++) {
        const Answerer *answerer = &answering->answerers.items[i];
        if (string_equal(json_get_string(item->meta, "model"), answerer->name) &&
            !string_equal(settings, answerer->settings))
            return error_set(error,
                             "the set %s has answers of @%s from \"%s\", and these would be from \"%s\"; "
                             "put them in another with --set",
                             answering->building->set, answerer->name, settings, answerer->settings);
    }
    return true;
}

static Item make_answer(Arena *arena, const Answerer *answerer, const Item *input, const LlmRequest *request,
                        const LlmReply *reply) {
    Item item = *input;
    StringList turns = {0};
    for (size_t i = 0; i < request->messages.count; i++)
        LIST_PUSH(arena, &turns, request->messages.items[i].content);
    item.id = answer_id(arena, answerer, input);
    item.prompt = strings_join(arena, &turns, "\n\n");
    item.output = reply->text;
    item.meta = json_copy(arena, input->meta);
    cJSON_AddStringToObject(item.meta, "model", answerer->name);
    cJSON_AddStringToObject(item.meta, FRESH_SETTINGS, answerer->settings);
    if (reply->is_cut)
        cJSON_AddTrueToObject(item.meta, "cut_off");
    return item;
}

static bool answer_some(const Answering *answering, Answerer *answerer, Arena *arena, const Item *inputs,
                        size_t count, Error *error) {
    Building *building = answering->building;
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, count);
    LlmReply *replies = ARENA_NEW(arena, LlmReply, count);
    for (size_t i = 0; i < count; i++)
        requests[i] = (LlmRequest){.messages = compose(answering, arena, &inputs[i]),
                                   .max_tokens = (int)answering->max_tokens,
                                   .temperature = answering->temperature,
                                   .sample = (int)(building->seed % INT32_MAX),
                                   .may_be_cut = true};
    if (!llm_ask_all(answerer->llm, arena, requests, count, NULL, replies, error))
        return false;
    MadeList made = {0};
    for (size_t i = 0; i < count; i++) {
        /* The limit is part of the benchmark, so what was written before it counts. */
        answerer->cut_off += replies[i].outcome == LLM_ANSWERED && replies[i].is_cut;
        if (replies[i].outcome == LLM_ANSWERED)
            LIST_PUSH(arena, &made,
                      (Made){.item = make_answer(arena, answerer, &inputs[i], &requests[i], &replies[i])});
        else if (replies[i].outcome == LLM_UNSENT)
            answerer->unsent++;
        else
            passed_over_add(building->arena, &answerer->failed, llm_outcome_reason(replies[i].outcome), 1);
    }
    building->dropped += (int64_t)(count - made.count);
    answerer->answered += (int64_t)made.count;
    return building->save(building, arena, &made, error);
}

static void report(Building *building, const Answerer *answerer, size_t wanted) {
    Arena *arena = building->arena;
    const char *prompts = string_counted(arena, (int64_t)wanted, "prompt");
    if (answerer->unsent)
        LIST_PUSH(arena, &building->remarks,
                  arena_printf(arena, "@%s would be asked %s of %s", answerer->name,
                               string_count(arena, answerer->unsent), prompts));
    else
        LIST_PUSH(arena, &building->remarks,
                  arena_printf(arena, "@%s answered %s of %s", answerer->name,
                               string_count(arena, answerer->answered), prompts));
    if (answerer->cut_off)
        LIST_PUSH(
            arena, &building->remarks,
            arena_printf(arena, "  kept %s: cut off at max_tokens", string_count(arena, answerer->cut_off)));
    for (size_t i = 0; i < answerer->failed.count; i++)
        LIST_PUSH(arena, &building->remarks,
                  arena_printf(arena, "  dropped %s: %s",
                               string_count(arena, answerer->failed.items[i].count),
                               answerer->failed.items[i].what));
}

static bool answer_all(const Answering *answering, Answerer *answerer, Error *error) {
    Building *building = answering->building;
    Arena arena = {0};
    ItemList wanted = {0};
    for (size_t i = 0; i < answering->inputs.count; i++)
        if (map_find_string(&answering->ids_in_set, answer_id(&arena, answerer, &answering->inputs.items[i])))
            building_pass_over(building, "already in the set", 1);
        else
            LIST_PUSH(building->arena, &wanted, answering->inputs.items[i]);
    const char *activity = arena_printf(building->arena, "Asking @%s", answerer->name);
    const size_t step = derived_step(answerer->llm);
    bool ok = true;
    for (size_t next = 0; ok && next < wanted.count; next += step) {
        arena_clear(&arena);
        ok = progress_advance(building->progress, activity, (int64_t)next, (int64_t)wanted.count, error) &&
             answer_some(answering, answerer, &arena, wanted.items + next, MIN(step, wanted.count - next),
                         error);
    }
    arena_free(&arena);
    if (wanted.count)
        report(building, answerer, wanted.count);
    return ok;
}

static bool make(Building *building, Error *error) {
    Answering answering = {.building = building};
    bool ok = configure(&answering, error) && read_inputs(&answering, error) &&
              building->each_item(building, questions_own_set(building), take_stock, &answering, error);
    for (size_t i = 0; ok && i < answering.answerers.count; i++)
        ok = answer_all(&answering, &answering.answerers.items[i], error);
    return ok;
}

const Recipe recipe_answers = {
    .name = "answers",
    .summary = "each model's own answers to the study's prompts or questions",
    .set = "answers",
    .options = option_table,
    .takes_models = true,
    .takes_where = true,
    .make = make,
};
