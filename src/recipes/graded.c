/* The `graded` recipe: from questions to three ranked answers each, until the set has as many as are wanted.
 */
#include "graded.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "derived.h"

#include <string.h>

/* What the set has already. */
typedef struct {
    Building *building;
    bool keeps_corrected;
    Map questions;
    int64_t verified, waiting, rejected;
} ExistingItems;

static const OptionSpec option_table[] = {
    {"count", TAKES_COUNT(1, NO_LIMIT), NULL, "stop at N unrejected questions in the set (all)"},
    {"judge", TAKES_TEXT("@NAME"), NULL, "filters, picks and ranks (the first `--model`)"},
    {"verifier", TAKES_TEXT("@NAME"), NULL, "checks each ranking (the judge, a weak check)"},
    {"samples", TAKES_COUNT(1, 100), "4", "answers per model and question"},
    {"temperature", TAKES_NUMBER(0, 2), "1", "for sampling"},
    {"max_tokens", TAKES_COUNT(1, 100000), "128", "per answer"},
    {"filter", TAKES_FLAG, "yes", "keep only questions with one verifiable answer"},
    {"pick", TAKES_CHOICE("judge|overlap"), "judge", "grade answers by the judge, or by token F1"},
    {"corrected", TAKES_CHOICE("keep|reject"), "keep", "rankings that a person corrected"},
    {0},
};

static bool open_endpoint(Arena *arena, const char *name, Endpoint *endpoint, Error *error) {
    *endpoint = (Endpoint){name, derived_open_endpoint(arena, name, error)};
    return endpoint->llm != NULL;
}

static bool open_endpoints(Graded *graded, Error *error) {
    const Building *building = graded->building;
    const char *judge =
        options_get(building->options, "judge", building->models.count ? building->models.items[0] : NULL);
    if (!judge)
        return error_usage(error,
                           "name the models that answer with --model @NAME, or, where the questions have "
                           "answers, the one that ranks them with --option judge=@NAME");
    for (size_t i = 0; i < building->models.count; i++) {
        Endpoint sampler;
        if (!open_endpoint(building->arena, building->models.items[i], &sampler, error))
            return false;
        LIST_PUSH(building->arena, &graded->samplers, sampler);
    }
    return open_endpoint(building->arena, judge, &graded->judge, error) &&
           open_endpoint(building->arena, options_get(building->options, "verifier", judge),
                         &graded->verifier, error);
}

static bool configure(Graded *graded, Error *error) {
    const Options *options = graded->building->options;
    Arena *arena = graded->building->arena;
    graded->samples = option_number(option_table, options, "samples");
    graded->temperature = option_number(option_table, options, "temperature");
    graded->max_tokens = option_number(option_table, options, "max_tokens");
    graded->filters = option_flag(option_table, options, "filter");
    graded->picks_by_overlap = option_is(option_table, options, "pick", "overlap");
    bool ok = true;
    for (Stage stage = 0; ok && stage < STAGE_COUNT; stage++)
        ok = prompt_load(arena, arena_printf(arena, "build-%s", graded_stage_name(stage)),
                         &graded->prompts[stage], error);
    return ok && open_endpoints(graded, error);
}

/* Unlike an answer's key it keeps all that may tell two questions apart, such as a sign. */
static const char *question_key(Arena *arena, const char *text) {
    const StringList words = strings_split(arena, text_fold(arena, text, strlen(text)), ' ');
    char *key = arena_string(arena, strings_join(arena, &words, " "));
    for (size_t size = strlen(key); size && strchr(" ?.", key[size - 1]); size--)
        key[size - 1] = '\0';
    return key;
}

/* One person's objection is enough to reject a question. */
static bool take_stock(void *state, Arena *arena, const Item *item, Error *error) {
    ExistingItems *stock = state;
    VerdictList verdicts;
    if (!stock->building->get_verdicts(stock->building, arena, item, &verdicts, error))
        return false;
    map_put_string(stock->building->arena, &stock->questions,
                   question_key(arena, string_or(item->question, "")));
    bool is_rejected = false, is_verified = false;
    for (size_t i = 0; i < verdicts.count; i++) {
        const Verdict *verdict = &verdicts.items[i];
        if (!string_equal(verdict->task, "rank") || verdict->repeat || verdict->origin == ORIGIN_MACHINE)
            continue;
        const bool verifies = verdict_counts(verdict) && uid_is_set(verdict->of);
        is_verified |= verifies;
        is_rejected |=
            (verdict->status == STATUS_SKIPPED && json_get(verdict->fields, "problem")) ||
            (verifies && !stock->keeps_corrected && cJSON_IsFalse(json_get(verdict->fields, "accepted")));
    }
    if (verdicts_find(&verdicts, "rank", GRADED_RATER))
        ++*(is_rejected ? &stock->rejected : is_verified ? &stock->verified : &stock->waiting);
    return true;
}

static void keep_new(Building *building, const ExistingItems *stock, QuestionList *questions) {
    Arena arena = {0};
    Map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < questions->count; i++) {
        const char *key = question_key(&arena, questions->items[i].text);
        if ((*map_put_string(&arena, &seen, key))++)
            building_pass_over(building, "the question is repeated", 1);
        else if (map_find_string(&stock->questions, key))
            building_pass_over(building, "already in the set", 1);
        else
            questions->items[kept++] = questions->items[i];
    }
    questions->count = kept;
    arena_free(&arena);
}

/* A step takes no more questions than are still wanted, so nothing is asked in vain. */
static bool top_up(Graded *graded, const QuestionList *questions, int64_t wanted, int64_t *added,
                   Error *error) {
    Building *building = graded->building;
    const size_t most = derived_step(graded->judge.llm);
    Arena arena = {0};
    bool ok = true;
    for (size_t next = 0; ok && next < questions->count && *added + graded->assumed < wanted;) {
        const int64_t done = *added + graded->assumed;
        const size_t count = MIN(MIN(most, questions->count - next), (size_t)(wanted - done));
        const bool has_target = wanted < (int64_t)questions->count;
        MadeList made = {0};
        ok = progress_advance(building->progress, "Building", has_target ? done : (int64_t)next,
                              has_target ? wanted : (int64_t)questions->count, error) &&
             graded_run_stages(graded, &arena, questions->items + next, count, &made, error) &&
             building->save(building, &arena, &made, error);
        *added += ok ? (int64_t)made.count : 0;
        building->dropped += (int64_t)(count - made.count);
        next += count;
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

static void report_stages(const Graded *graded) {
    Building *building = graded->building;
    Arena *arena = building->arena;
    for (Stage stage = graded->filters ? STAGE_FILTER : STAGE_SAMPLE; stage < STAGE_COUNT; stage++) {
        if (graded->stages[stage].entered == 0)
            continue;
        LIST_PUSH(arena, &building->remarks,
                  arena_printf(arena, "%-7s kept %s of %s", graded_stage_name(stage),
                               string_count(arena, graded->stages[stage].kept),
                               string_counted(arena, graded->stages[stage].entered, "question")));
        if (stage == STAGE_SAMPLE && graded->answers + graded->failed_answers)
            LIST_PUSH(arena, &building->remarks,
                      arena_printf(arena, "          %s: %s repeated, %s empty, refused or cut off",
                                   string_counted(arena, graded->answers + graded->failed_answers, "answer"),
                                   string_count(arena, graded->duplicate_answers),
                                   string_count(arena, graded->failed_answers)));
        const PassedOverList *dropped = &graded->stages[stage].dropped;
        for (size_t i = 0; i < dropped->count; i++)
            LIST_PUSH(arena, &building->remarks,
                      arena_printf(arena, "          dropped %s: %s",
                                   string_count(arena, dropped->items[i].count), dropped->items[i].what));
    }
    if (graded->assumed)
        LIST_PUSH(arena, &building->remarks,
                  arena_printf(
                      arena, "With replies missing, %s passed on trust; real drops will change the requests.",
                      string_counted(arena, graded->assumed, "question")));
}

static void report_stock(Building *building, const ExistingItems *stock, int64_t lacking) {
    Arena *arena = building->arena;
    LIST_PUSH(arena, &building->remarks,
              arena_printf(arena, "people  verified %s, rejected %s, and have %s to go%s",
                           string_count(arena, stock->verified), string_count(arena, stock->rejected),
                           string_count(arena, stock->waiting),
                           stock->waiting ? ": assay open STUDY --as NAME --verify " GRADED_RATER : ""));
    if (lacking > 0)
        LIST_PUSH(arena, &building->remarks,
                  arena_printf(arena,
                               "The questions ran out %s short of the count; give more, or more samples.",
                               string_count(arena, lacking)));
}

static bool make(Building *building, Error *error) {
    Graded graded = {.building = building};
    ExistingItems stock = {.building = building};
    QuestionList questions = {0};
    const double count = option_number(option_table, building->options, "count");
    if (!configure(&graded, error) || !questions_read(building, &questions, error))
        return false;
    stock.keeps_corrected = option_is(option_table, building->options, "corrected", "keep");
    if (!building->each_item(building, questions_own_set(building), take_stock, &stock, error))
        return false;
    keep_new(building, &stock, &questions);
    const int64_t wanted =
        count > 0 ? (int64_t)count - stock.verified - stock.waiting : (int64_t)questions.count;
    int64_t added = 0;
    const bool ok = top_up(&graded, &questions, wanted, &added, error);
    stock.waiting += building->dry_run ? 0 : added;
    report_stages(&graded);
    report_stock(building, &stock, ok && count > 0 ? wanted - added - graded.assumed : 0);
    return ok;
}

const Recipe recipe_graded = {
    .name = "graded",
    .summary = "questions with three answers of differing correctness, ranked for people to verify",
    .set = "graded",
    .options = option_table,
    .takes_models = true,
    .takes_where = true,
    .make = make,
};
