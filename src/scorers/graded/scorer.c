/* The `graded` scorer and its trainer: each answer by itself, from 0 to 1, by the evidence that it finds. */
#include "assay/base/strings.h"
#include "assay/scorers/claims/facts.h"
#include "examine.h"

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    return examiner_load(arena, scorer, error);
}

static bool score_question(const Examiner *examiner, Arena *arena, const Item *item, Scoring *scoring,
                           Error *error) {
    const StringList answers = item_candidate_texts(arena, item);
    Examination examination;
    if (!examiner_inquire(examiner, arena, item, item->question, &answers, &examination, error) ||
        !examiner_rate(examiner, &examination, error))
        return false;
    if (examination.reason)
        return scoring_decline(scoring, examination.reason);
    scoring->verdict = examiner_rank(examiner, arena, &examination);
    return true;
}

/* Rankings teach an order and no threshold, so the facts get a support and no label. */
static bool score_output(const Examiner *examiner, Arena *arena, const Item *item, Scoring *scoring,
                         Error *error) {
    const char *subject = facts_subject(arena, item->question, item->output, item->lang);
    ClaimList facts = facts_split(arena, item->output, item->lang, subject);
    if (facts.count && !examiner->can_search && source_is_empty(arena, item)) {
        for (size_t i = 0; i < facts.count; i++)
            facts.items[i].support = score_of(0);
        claims_write(arena, &facts, &scoring->verdict);
        scoring->verdict.score = score_of(0);
        trails_write(arena, &scoring->verdict, &(TrailList){0});
        return true;
    }
    StringList texts = {0};
    for (size_t i = 0; i < facts.count; i++)
        LIST_PUSH(arena, &texts, facts.items[i].text);
    Examination examination;
    if (!examiner_inquire(examiner, arena, item, string_or(subject, item->question), &texts, &examination,
                          error) ||
        !examiner_rate(examiner, &examination, error))
        return false;
    if (examination.reason)
        return scoring_decline(scoring, examination.reason);
    const TrailList trails = examiner_conclude(examiner, arena, &examination);
    double mean = 0;
    for (size_t i = 0; i < trails.count; i++) {
        const Trail *trail = &trails.items[i];
        facts.items[i].support = trail->score;
        if (trail->evidence.count)
            LIST_PUSH(arena, &facts.items[i].evidence, (Ground){.text = trail->evidence.items[0].text});
        mean += trail->score.value / (double)trails.count;
    }
    claims_write(arena, &facts, &scoring->verdict);
    scoring->verdict.score = score_rounded(mean);
    trails_write(arena, &scoring->verdict, &trails);
    return true;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    *scoring = (Scoring){.state = SCORING_READY};
    return (item->kind == ITEM_OUTPUT ? score_output : score_question)(state, arena, item, scoring, error);
}

static bool prepare(void *state, Arena *arena, Arena *scratch, const Item *item, const Verdict *reference,
                    const void **example, Error *error) {
    const StringList answers = item_candidate_texts(scratch, item);
    Examination examination;
    if (!examiner_inquire(state, scratch, item, item->question, &answers, &examination, error))
        return false;
    if (examination.reason)
        return true;
    const Ranked ranked = examination_ranked(arena, &examination, reference);
    *example = arena_copy(arena, &ranked, sizeof ranked);
    return true;
}

static const cJSON *fit(Arena *arena, const Scorer *scorer, const void *const *examples,
                        const size_t *clusters, size_t count, uint64_t seed, Error *error) {
    (void)clusters;
    (void)seed;
    Ranked *questions = ARENA_NEW(arena, Ranked, count);
    for (size_t i = 0; i < count; i++)
        questions[i] = *(const Ranked *)examples[i];
    cJSON *fitted = json_new_object(arena);
    Grader grader;
    if (!grader_fit(arena, questions, count, HEAD_PLAIN, &grader, error))
        return NULL;
    grader_write(&grader, fitted, HEAD_PLAIN);
    const char *nli = options_get(&scorer->settings, "nli", "off");
    if (string_equal(nli, "off"))
        return fitted;
    if (!grader_fit(arena, questions, count, HEAD_NLI, &grader, error))
        return NULL;
    cJSON_AddStringToObject(grader_write(&grader, fitted, HEAD_NLI), "model", nli);
    return fitted;
}

static const Trainer linear_trainer = {.shipped = "assets/weights/graded.json",
                                       .prepare = prepare,
                                       .fit = fit},
                     tuning_trainer = {.shipped = "assets/weights/graded", .tune = graded_tune};

/* clang-format off */
#define GRADED_TYPE \
    .name = "graded", \
    .summary = "searches for evidence on each answer or fact, condenses it, and scores from 0 to 1", \
    .version = "3", \
    .task = "rank", \
    .kinds = 1U << ITEM_QUESTION | 1U << ITEM_OUTPUT, \
    .takes_model = true, \
    .searches = true, \
    .options = graded_options, \
    .item_seconds = 3600, \
    .load_seconds = 300, \
    .configure = setup_configure, \
    .load = load, \
    .score = score
/* clang-format on */

const ScorerType scorer_graded = {GRADED_TYPE, .trainer = &linear_trainer, .tuned = &scorer_graded_tuned};
const ScorerType scorer_graded_tuned = {GRADED_TYPE, .trainer = &tuning_trainer};
