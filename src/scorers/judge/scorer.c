/* The `judge` scorer: its options, and how it puts a question to an LLM. */
#include "assay/base/strings.h"
#include "assay/scorers/settle.h"
#include "judge.h"

#include <string.h>

static const struct {
    const char *name, *task;
    ItemKind kind;
    bool (*judge)(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error);
} modes[MODE_COUNT] = {
    [MODE_SCORE] = {"score", "rank", ITEM_QUESTION, judge_score},
    [MODE_RANK] = {"rank", "rank", ITEM_QUESTION, judge_rank},
    [MODE_SPANS] = {"spans", "spans", ITEM_OUTPUT, judge_spans},
    [MODE_RELEVANCE] = {"relevance", "label", ITEM_QUESTION, judge_relevance},
};

static const OptionSpec option_table[] = {
    {"mode", TAKES_CHOICE("auto|score|rank|spans|relevance"), "auto",
     "auto scores questions and marks spans in outputs"},
    {"of", TAKES_TEXT("RATER"), "graded", "whose evidence `mode=relevance` rates"},
    {"explain", TAKES_FLAG, "yes", "ask for a reason first"},
    {"seed", TAKES_COUNT(0, NO_LIMIT), "0", "for shuffling and sampling; another seed asks again"},
    {"temperature", TAKES_NUMBER(0, 2), "0", "for sampling"},
    {"max_tokens", TAKES_COUNT(1, 100000), "1024", "per reply"},
    {0},
};

LlmRequest judge_request(const Judge *judge, Arena *arena, Mode mode, const Item *item, Option value,
                         const Wanted *wanted) {
    /* The reason comes first, so that the answer can follow from it. */
    const bool explains = judge->explains && mode != MODE_SPANS;
    const char *shape =
        arena_printf(arena, "{%s\"%s\": %s}", explains ? "\"reason\": \"one or two sentences\", " : "",
                     wanted->key, wanted->example);
    const Option values[] = {{"question", item->question}, {"source", item->source}, {"shape", shape}, value};
    return (LlmRequest){
        .messages = prompt_fill(arena, &judge->prompts[mode], values, COUNT_OF(values)),
        .schema = arena_printf(arena,
                               "{\"type\":\"object\",\"properties\":{%s\"%s\":%s},\"required\":[%s\"%s\"],"
                               "\"additionalProperties\":false}",
                               explains ? "\"reason\":{\"type\":\"string\"}," : "", wanted->key,
                               wanted->schema, explains ? "\"reason\"," : "", wanted->key),
        .accepts = wanted->accepts,
        .context = wanted->context,
        .max_tokens = (int)judge->max_tokens,
        .temperature = judge->temperature,
        .sample = (int)judge->seed};
}

cJSON *judge_answer(Arena *arena, Scoring *scoring, const char *reason) {
    *scoring = (Scoring){.state = SCORING_READY, .verdict.fields = json_new_object(arena)};
    if (!string_empty(reason))
        json_set(scoring->verdict.fields, "reason", cJSON_CreateString(reason));
    return scoring->verdict.fields;
}

/* MODE_COUNT stands for `auto`. */
static Mode settle_mode(const Settling *settling) {
    const char *name = option_text(option_table, settling->options, "mode");
    LIST_PUSH(settling->arena, settling->settings, (Option){"mode", name});
    Mode mode = 0;
    while (mode < MODE_COUNT && !string_equal(name, modes[mode].name))
        mode++;
    return mode;
}

static bool settle(const Settling *settling, const char *model, Judge *judge, Mode *mode) {
    *judge = (Judge){0};
    if (!llm_is_endpoint(model))
        return error_usage(settling->error,
                           "the judge needs an endpoint: judge:@NAME (see `assay help endpoints`)");
    *mode = settle_mode(settling);
    judge->explains = settle_flag(settling, "explain");
    judge->seed = settle_count(settling, "seed");
    judge->max_tokens = settle_count(settling, "max_tokens");
    judge->temperature = settle_number(settling, "temperature");
    judge->question_mode = *mode == MODE_COUNT ? MODE_SCORE : *mode;
    judge->llm = llm_open(settling->arena, model, settling->error);
    return judge->llm != NULL;
}

static const char *name_prompt(Arena *arena, Mode mode) {
    return arena_printf(arena, "judge-%s", modes[mode].name);
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Judge judge;
    Mode mode = MODE_COUNT;
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &scorer->settings, error},
                scorer->model, &judge, &mode))
        return false;
    if (mode == MODE_COUNT) {
        scorer->question_task = modes[MODE_SCORE].task;
    } else {
        scorer->task = modes[mode].task;
        scorer->kinds = 1U << modes[mode].kind;
    }
    if (options_get(&scorer->spec.options, "of", NULL) && mode != MODE_RELEVANCE)
        return error_usage(error, "the option `of` goes with mode=relevance");
    if (mode == MODE_RELEVANCE) {
        const char *of = option_text(option_table, &scorer->spec.options, "of");
        scorer->task_name = modes[mode].name;
        scorer->input_task = modes[MODE_RANK].task;
        LIST_PUSH(arena, &scorer->settings, (Option){"of", of});
        LIST_PUSH(arena, &scorer->inputs, (ScorerInput){.name = of});
    }
    scorer->revision = llm_identity(judge.llm);
    scorer->prompts = prompts_identify(
        arena, mode == MODE_COUNT ? "judge-score judge-spans" : name_prompt(arena, mode), error);
    return scorer->prompts != NULL;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Judge *judge = ARENA_NEW(arena, Judge, 1);
    Mode mode = MODE_COUNT;
    bool ok = settle(&(Settling){arena, option_table, &scorer->spec.options, &(Options){0}, error},
                     scorer->model, judge, &mode);
    for (Mode each = 0; ok && each < MODE_COUNT; each++)
        if (each == judge->question_mode || (each == MODE_SPANS && mode == MODE_COUNT))
            ok = prompt_load(arena, name_prompt(arena, each), &judge->prompts[each], error);
    return ok ? judge : NULL;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Judge *judge = state;
    const Mode mode = item->kind == ITEM_OUTPUT ? MODE_SPANS : judge->question_mode;
    if (modes[mode].kind != item->kind || !judge->prompts[mode].name)
        return scoring_decline(scoring, arena_printf(arena, "the kind is %s", item_kind_name(item->kind)));
    return modes[mode].judge(judge, arena, item, scoring, error);
}

const ScorerType scorer_judge = {
    .name = "judge",
    .summary = "judge:@NAME has an LLM score or rank answers, or list hallucinated strings",
    .version = "2",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT | 1U << ITEM_QUESTION,
    .takes_model = true,
    .options = option_table,
    /* The endpoint has its own time-out, and an item may also wait for slots and retries. */
    .item_seconds = 6 * 3600,
    .load_seconds = 10,
    .configure = configure,
    .load = load,
    .score = score,
};
