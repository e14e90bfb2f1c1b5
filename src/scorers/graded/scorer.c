/* The `graded` scorer and its trainer: each answer by itself, from 0 to 1, by the evidence that it finds. */
#include "assay/base/strings.h"
#include "assay/scorers/claims/facts.h"
#include "setup.h"

#define NO_OPINION 0.5

typedef struct {
    GradedSetup setup;
    Agent agent;
    Grader grader;
    const Lexicon *lexicon;
    const Cues *cues;
    const Searcher *searcher;
    bool can_search;
} State;

typedef struct {
    Signals signals;
    Trail trail;
    LlmOutcome outcome; /* there is a score only with LLM_ANSWERED */
} Examined;

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    State *state = ARENA_NEW(arena, State, 1);
    *state = (State){.grader = grader_untrained(),
                     .lexicon = lexicon_get(),
                     .cues = cues_load(arena),
                     .searcher = scorer->searcher,
                     .can_search = scorer_searcher(scorer) != NULL};
    const GradedSetup *setup = &state->setup;
    const bool ok =
        setup_load(arena, scorer, &state->setup, error) &&
        (!setup->endpoint || agent_load(arena, setup->endpoint, &state->agent, error)) &&
        (!scorer->fitted ||
         grader_read(json_get(scorer->fitted, setup->nli ? HEAD_NLI : HEAD_PLAIN), &state->grader, error));
    return ok ? state : NULL;
}

/* For an output, `question` is its subject and `answer` one of its facts. */
static bool examine(const State *state, Arena *arena, const Item *item, const char *question,
                    const char *answer, Examined *examined, Error *error) {
    const GradedSetup *setup = &state->setup;
    const bool is_english = lexicon_covers(item->lang), is_fact = item->kind == ITEM_OUTPUT;
    const TermReader reader = {arena, item->lang, is_english ? state->lexicon : NULL,
                               is_english ? state->cues : NULL, state->searcher};
    Inquiry inquiry = inquiry_open(&reader, setup->budget, string_or(question, ""), answer, is_fact);
    inquiry.trail.claim = is_fact ? answer : NULL;
    if (!string_empty(item->source))
        inquiry_read_source(&inquiry, item);
    examined->outcome = LLM_ANSWERED;
    if (setup->endpoint ? !agent_drive(&state->agent, &inquiry, &examined->outcome, error)
                        : !rules_drive(&inquiry, error))
        return false;
    if (examined->outcome != LLM_ANSWERED)
        return true;
    examined->signals = signals_measure(&inquiry);
    if (setup->nli && !setup_infer(setup, &inquiry, &examined->signals, error))
        return false;
    double value = inquiry.is_unrelated ? NO_OPINION : grader_score(&state->grader, &examined->signals);
    if (setup->checkpoint && !setup_regress(setup, &inquiry, &value, error))
        return false;
    examined->trail = inquiry.trail;
    examined->trail.score = score_rounded(value);
    return true;
}

/* Sets a trail for each answer, or else *reason. A dry run goes through them all, to count their requests. */
static bool examine_all(const State *state, Arena *arena, const Item *item, const char *question,
                        const StringList *answers, Signals *signals, TrailList *trails, const char **reason,
                        Error *error) {
    *reason = answers->count ? NULL : item->kind == ITEM_OUTPUT ? "no facts" : "no answers";
    if (!*reason && state->setup.budget.searches && !state->can_search && string_empty(item->source))
        *reason = "no evidence; add some with `assay corpus STUDY add`";
    Examined examined = {0};
    for (size_t i = 0; i < answers->count && (!*reason || examined.outcome == LLM_UNSENT); i++) {
        if (!examine(state, arena, item, question, answers->items[i], &examined, error))
            return false;
        if (examined.outcome != LLM_ANSWERED)
            *reason = llm_outcome_reason(examined.outcome);
        if (signals)
            signals[i] = examined.signals;
        LIST_PUSH(arena, trails, examined.trail);
    }
    return true;
}

static bool score_question(const State *state, Arena *arena, const Item *item, TrailList *trails,
                           Scoring *scoring, Error *error) {
    const StringList answers = item_candidate_texts(arena, item);
    if (!examine_all(state, arena, item, item->question, &answers, NULL, trails, &scoring->reason, error))
        return false;
    scoring->verdict.fields = json_new_object(arena);
    cJSON *scores = cJSON_AddArrayToObject(scoring->verdict.fields, "scores");
    for (size_t i = 0; i < trails->count; i++)
        cJSON_AddItemToArray(scores, cJSON_CreateNumber(trails->items[i].score.value));
    if (trails->count && string_equal(trails->items[0].stop, STOP_UNRELATED))
        cJSON_AddStringToObject(scoring->verdict.fields, CAVEAT, "nothing on the question was found");
    return true;
}

/* Rankings teach an order and no threshold, so the facts get a support and no label. */
static bool score_output(const State *state, Arena *arena, const Item *item, TrailList *trails,
                         Scoring *scoring, Error *error) {
    const char *subject = facts_subject(arena, item->question, item->output, item->lang);
    ClaimList facts = facts_split(arena, item->output, item->lang, subject);
    if (facts.count && !state->can_search && source_is_empty(arena, item)) {
        for (size_t i = 0; i < facts.count; i++)
            facts.items[i].support = score_of(0);
        claims_write(arena, &facts, &scoring->verdict);
        scoring->verdict.score = score_of(0);
        return true;
    }
    StringList texts = {0};
    for (size_t i = 0; i < facts.count; i++)
        LIST_PUSH(arena, &texts, facts.items[i].text);
    if (!examine_all(state, arena, item, string_or(subject, item->question), &texts, NULL, trails,
                     &scoring->reason, error))
        return false;
    double mean = 0;
    for (size_t i = 0; i < trails->count; i++) {
        const Trail *trail = &trails->items[i];
        facts.items[i].support = trail->score;
        if (trail->evidence.count)
            LIST_PUSH(arena, &facts.items[i].evidence, (Ground){.text = trail->evidence.items[0].text});
        mean += trail->score.value / (double)trails->count;
    }
    claims_write(arena, &facts, &scoring->verdict);
    scoring->verdict.score = score_rounded(mean);
    return true;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    TrailList trails = {0};
    *scoring = (Scoring){.state = SCORING_READY};
    if (!(item->kind == ITEM_OUTPUT ? score_output : score_question)(state, arena, item, &trails, scoring,
                                                                     error))
        return false;
    if (scoring->reason)
        return scoring_decline(scoring, scoring->reason);
    trails_write(arena, &scoring->verdict, &trails);
    return true;
}

static bool prepare(void *loaded, Arena *arena, Arena *scratch, const Item *item, const Verdict *reference,
                    const void **example, Error *error) {
    const StringList answers = item_candidate_texts(scratch, item);
    Signals *signals = ARENA_NEW(arena, Signals, answers.count + 1);
    const char *reason = NULL;
    if (!examine_all(loaded, scratch, item, item->question, &answers, signals, &(TrailList){0}, &reason,
                     error))
        return false;
    if (!reason)
        *example = arena_copy(arena, &(Ranked){signals, verdict_places(arena, reference)}, sizeof(Ranked));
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
    if (!grader_fit(arena, questions, count, SIGNAL_ENTAILMENT, &grader, error))
        return NULL;
    grader_write(&grader, fitted, HEAD_PLAIN);
    const char *nli = options_get(&scorer->settings, "nli", "off");
    if (string_equal(nli, "off"))
        return fitted;
    if (!grader_fit(arena, questions, count, SIGNAL_COUNT, &grader, error))
        return NULL;
    cJSON_AddStringToObject(grader_write(&grader, fitted, HEAD_NLI), "model", nli);
    return fitted;
}

static const Trainer trainer = {.shipped = "assets/weights/graded.json", .prepare = prepare, .fit = fit};

const ScorerType scorer_graded = {
    .name = "graded",
    .summary = "searches for evidence on each answer or fact, condenses it, and scores from 0 to 1",
    .version = "2",
    .task = "rank",
    .kinds = 1U << ITEM_QUESTION | 1U << ITEM_OUTPUT,
    .takes_model = true,
    .searches = true,
    .trainer = &trainer,
    .options = graded_options,
    .item_seconds = 3600,
    .load_seconds = 120,
    .configure = setup_configure,
    .load = load,
    .score = score,
};
