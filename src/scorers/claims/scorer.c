/* The `claims` scorer: split a text into facts, retrieve evidence for each, and verify it. */
#include "asking.h"

#include "assay/base/strings.h"
#include "assay/scorers/claims/facts.h"
#include "assay/scorers/detector.h"
#include "assay/scorers/entailment.h"
#include "assay/scorers/trail.h"
#include "assay/text/segment.h"

enum { USUAL_PREMISE_WORDS = 70, LLM_PREMISE_WORDS = 250 };

/* As in the nli scorer: a contradiction counts only from premises that speak of the same thing. */
#define CONFLICT_CHANCE 0.5
#define CONFLICT_COVERAGE 0.1
#define USUAL_THRESHOLD 0.3
/* A candidate that claims nothing stands above a wrong one, and below a right one. */
#define SCORE_WITHOUT_FACTS 0.5

typedef enum { BY_LEXICAL, BY_VERIFIER, BY_NLI, BY_LLM } Method;

typedef struct {
    Method method;
    bool gives_spans, splits_by_model, wants_verifiable;
    size_t premise_words;
    Score threshold;
    Detector *detector;
    Entailer entailer;
    Asker asker;
    const Searcher *searcher;
} Checker;

static const OptionSpec option_table[] = {
    {"task", TAKES_CHOICE("claims|spans"), "claims", "what it answers for an output"},
    {"threshold", TAKES_NUMBER(0, 1), NULL,
     "least support of a supported fact (as verifier or lexical flags; else 0.3); not for LLMs"},
    {"premise_words", TAKES_COUNT(1, 100000), NULL, "words of evidence per fact (70; LLMs 250)"},
    {"split", TAKES_CHOICE("model|rules"), "model", "LLMs: what splits the text"},
    {"facts", TAKES_CHOICE("all|verifiable"), "all", "LLMs: which facts to keep"},
    ENTAILMENT_OPTIONS,
    {0},
};

static const char *split_prompt(const Checker *checker) {
    return checker->wants_verifiable ? ASKING_SPLIT_VERIFIABLE : ASKING_SPLIT;
}

static bool settle_llm(const Settling *settling, const char *model, Checker *checker) {
    checker->splits_by_model = settle_is(settling, "split", "model");
    checker->wants_verifiable = settle_is(settling, "facts", "verifiable");
    return (checker->splits_by_model || !checker->wants_verifiable ||
            error_usage(settling->error, "only a model tells what is verifiable; leave out split=rules")) &&
           (checker->asker.llm = llm_open(settling->arena, model, settling->error)) != NULL;
}

static Method method_of(const char *model) {
    return string_equal(model, scorer_lexical.name)    ? BY_LEXICAL
           : string_equal(model, scorer_verifier.name) ? BY_VERIFIER
           : llm_is_endpoint(model)                    ? BY_LLM
                                                       : BY_NLI;
}

static bool settle(const Settling *settling, const Scorer *scorer, Checker *checker) {
    static const char *const keys[] = {
        [BY_LEXICAL] = "task premise_words threshold",
        [BY_VERIFIER] = "task premise_words threshold precision",
        [BY_NLI] = "task premise_words threshold precision adapter entailment contradiction",
        [BY_LLM] = "task premise_words split facts"};
    const char *model = scorer->model;
    const Method method = method_of(model);
    const OptionSpec *taken = options_only(settling->arena, option_table, keys[method]);
    if (!options_check(options_join(settling->arena, taken, search_options), settling->options,
                       settling->error))
        return false;
    *checker = (Checker){.method = method};
    checker->gives_spans = settle_is(settling, "task", "spans");
    checker->premise_words = (size_t)settle_number_or(
        settling, "premise_words", method == BY_LLM ? LLM_PREMISE_WORDS : USUAL_PREMISE_WORDS);
    if (method == BY_LLM)
        return settle_llm(settling, model, checker);
    if (method == BY_NLI || options_get(settling->options, "threshold", NULL))
        checker->threshold = score_of(settle_number_or(settling, "threshold", USUAL_THRESHOLD));
    if (method == BY_NLI)
        return entailer_settle(settling, model, &checker->entailer);
    DetectorSettings settings = {.is_lexical_only = method == BY_LEXICAL};
    if (method == BY_VERIFIER)
        settings.precision = settle_is(settling, "precision", "int8") ? "int8" : "float";
    return (checker->detector = detector_settle(settling->arena, scorer, settings, settling->error)) != NULL;
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Checker checker;
    if (!scorer->model)
        scorer->model = detector_is_installed(arena) ? scorer_verifier.name : scorer_lexical.name;
    else if (string_equal(scorer->model, scorer_nli.name))
        scorer->model = VERIFIER_MODEL;
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &scorer->settings, error}, scorer,
                &checker))
        return false;
    scorer->task = checker.gives_spans ? "spans" : "claims";
    scorer->question_task = "rank";
    if (checker.detector)
        detector_describe(arena, checker.detector, scorer);
    if (checker.method == BY_NLI)
        encoder_describe(arena, &checker.entailer.encoder, scorer);
    if (checker.method != BY_LLM)
        return true;
    scorer->revision = llm_identity(checker.asker.llm);
    scorer->prompts =
        prompts_identify(arena, arena_printf(arena, "%s " ASKING_VERIFY, split_prompt(&checker)), error);
    return scorer->prompts != NULL;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Checker *checker = ARENA_NEW(arena, Checker, 1);
    const bool ok =
        settle(&(Settling){arena, option_table, &scorer->spec.options, &(Options){0}, error}, scorer,
               checker) &&
        (!checker->detector || detector_load(arena, checker->detector, error)) &&
        (checker->method != BY_NLI || encoder_load(arena, scorer, &checker->entailer.encoder, error)) &&
        (checker->method != BY_LLM ||
         (prompt_load(arena, split_prompt(checker), &checker->asker.split, error) &&
          prompt_load(arena, ASKING_VERIFY, &checker->asker.verify, error)));
    checker->searcher = scorer_searcher(scorer);
    return ok ? checker : NULL;
}

/* --- One text --- */

static void label(const Checker *checker, double support, ClaimLabel otherwise, Claim *claim) {
    claim->support = score_rounded(support);
    const double threshold = checker->threshold.is_set ? checker->threshold.value : USUAL_THRESHOLD;
    claim->label = claim->support.value >= threshold ? CLAIM_SUPPORTED : otherwise;
}

/* A fact is as good as its weakest word in the range. A span may be wider than the fault, and reach into the
 * next fact, so only one on that word counts. */
static void label_by_words(const Checker *checker, const Verdict *verdict, Range range,
                           const FactEvidence *finding, Claim *claim) {
    Word weakest = {.range = range, .support = score_of(1)};
    for (size_t i = 0; i < verdict->words.count; i++) {
        const Word *word = &verdict->words.items[i];
        if (range_overlaps(word->range, range) && word->support.value < weakest.support.value)
            weakest = *word;
    }
    const Span *span = verdict_span_at(verdict, weakest.range);
    /* A fact has its subject and few other words, so it shows conflicts that `lexical` calls baseless. */
    const bool is_conflict = (span && string_equal(span->label, LABEL_CONFLICT)) ||
                             (checker->method == BY_LEXICAL && finding->differs);
    const ClaimLabel fault = is_conflict ? CLAIM_INTRINSIC : CLAIM_EXTRINSIC;
    label(checker, weakest.support.value, fault, claim);
    if (!checker->threshold.is_set)
        claim->label = span ? fault : CLAIM_SUPPORTED;
}

/* The text is read whole, as the detectors have learnt to. */
static bool verify_in_source(const Checker *checker, const EvidenceSource *library, const char *text,
                             const FactEvidence *findings, ClaimList *claims, Error *error) {
    Verdict verdict;
    if (!detector_check(checker->detector, library->arena, library->item, library->item->source, text,
                        &verdict, error))
        return false;
    for (size_t i = 0; i < claims->count; i++)
        label_by_words(checker, &verdict, claims->items[i].range, &findings[i], &claims->items[i]);
    return true;
}

static bool verify_in_corpus(const Checker *checker, const EvidenceSource *library,
                             const FactEvidence *findings, ClaimList *claims, Error *error) {
    for (size_t i = 0; i < claims->count; i++) {
        Claim *claim = &claims->items[i];
        Verdict verdict;
        if (!detector_check(checker->detector, library->arena, library->item, findings[i].premise,
                            claim->text, &verdict, error))
            return false;
        label_by_words(checker, &verdict, (Range){0, text_length_char(claim->text)}, &findings[i], claim);
        if (claim->label == CLAIM_INTRINSIC && findings[i].coverage <= CONFLICT_COVERAGE)
            claim->label = CLAIM_EXTRINSIC;
    }
    return true;
}

/* What the model leaves undecided counts as support as far as the rules find it. */
static bool verify_by_nli(const Checker *checker, const EvidenceSource *library, const FactEvidence *findings,
                          ClaimList *claims, Error *error) {
    Inference *inferences = ARENA_NEW(library->arena, Inference, claims->count);
    size_t count = 0;
    for (size_t i = 0; i < claims->count; i++)
        if (*findings[i].premise)
            inferences[count++] = (Inference){
                .premise = findings[i].premise,
                .hypothesis = library_hypothesis(library->arena, library->item, claims->items[i].text)};
    if (!entailer_judge(&checker->entailer, inferences, count, error))
        return false;
    for (size_t i = 0, next = 0; i < claims->count; i++) {
        const Inference said = *findings[i].premise ? inferences[next++] : (Inference){0};
        const bool is_conflict =
            entailer_tells_contradiction(&checker->entailer)
                ? said.contradiction > CONFLICT_CHANCE && findings[i].coverage > CONFLICT_COVERAGE
                : findings[i].differs;
        label(checker, inference_support(&said, findings[i].coverage),
              is_conflict ? CLAIM_INTRINSIC : CLAIM_EXTRINSIC, &claims->items[i]);
    }
    return true;
}

static bool check_text(const Checker *checker, const EvidenceSource *library, const char *text,
                       ClaimList *claims, const char **refusal, Error *error) {
    Arena *arena = library->arena;
    const Item *item = library->item;
    const char *subject = facts_subject(arena, item->question, text, item->lang);
    *claims = checker->splits_by_model ? (ClaimList){0} : facts_split(arena, text, item->lang, subject);
    if (checker->splits_by_model && !asker_split(&checker->asker, arena, item, text, claims, refusal, error))
        return false;
    FactEvidence *findings = ARENA_NEW(arena, FactEvidence, claims->count);
    for (size_t i = 0; i < claims->count; i++)
        if (!library_find(library, subject, checker->premise_words, &claims->items[i], &findings[i], error))
            return false;
    if (checker->method == BY_LLM)
        return asker_verify(&checker->asker, arena, item, findings, claims, refusal, error);
    if (checker->method == BY_NLI)
        return verify_by_nli(checker, library, findings, claims, error);
    if (library->index)
        return verify_in_source(checker, library, text, findings, claims, error);
    if (checker->method == BY_VERIFIER)
        return verify_in_corpus(checker, library, findings, claims, error);
    /* On passages from a corpus, plain overlap does better than `lexical`. */
    for (size_t i = 0; i < claims->count; i++)
        label(checker, findings[i].coverage, findings[i].differs ? CLAIM_INTRINSIC : CLAIM_EXTRINSIC,
              &claims->items[i]);
    return true;
}

/* --- Verdicts --- */

/* Each word has the support and the evidence of the weakest fact that it is part of. */
static void add_words(Arena *arena, const Item *item, const ClaimList *claims, Verdict *verdict) {
    const SegmentList words = text_words(arena, item->output, item->lang);
    for (size_t i = 0; i < words.count; i++)
        LIST_PUSH(arena, &verdict->words, (Word){.range = words.items[i].range, .support = score_of(1)});
    verdict->score = score_of(0);
    for (size_t i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->items[i];
        const EvidenceList places = claim_places(arena, claim);
        verdict->score = score_rounded(MAX(verdict->score.value, 1 - claim->support.value));
        for (size_t at = segments_find(&words, claim->range.start_char);
             at < words.count && range_overlaps(words.items[at].range, claim->range); at++)
            if (claim->support.value <= verdict->words.items[at].support.value)
                verdict->words.items[at] = (Word){words.items[at].range, claim->support, places, NULL};
    }
}

/* To say that nothing was found is the right answer then, and no fact to check. */
static void keep_claimed(Arena *arena, const Item *item, ClaimList *claims) {
    Scoring flagged;
    (void)scoring_without_source(arena, item, &flagged);
    claims->count = flagged.verdict.spans.count ? claims->count : 0;
}

static bool score_output(const Checker *checker, const EvidenceSource *library, Scoring *scoring,
                         Error *error) {
    ClaimList claims;
    if (!check_text(checker, library, library->item->output, &claims, &scoring->reason, error))
        return false;
    if (source_is_empty(library->arena, library->item))
        keep_claimed(library->arena, library->item, &claims);
    const ClaimCounts counts = claims_count(&claims);
    Verdict *verdict = &scoring->verdict;
    claims_write(library->arena, &claims, verdict);
    verdict->has_spans = true;
    verdict->spans = claims_spans(library->arena, &claims);
    if (checker->gives_spans)
        add_words(library->arena, library->item, &claims, verdict);
    else if (counts.judged)
        verdict->score = score_rounded((double)counts.of[CLAIM_SUPPORTED] / (double)counts.judged);
    return true;
}

static Trail trail_of(const EvidenceSource *library, const ClaimList *claims) {
    Arena *arena = library->arena;
    Trail trail = {0};
    StringList lines = {0}, quoted = {0};
    double sum = 0;
    for (size_t i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->items[i];
        const Ground *best = claim->evidence.items;
        sum += claim->support.value;
        LIST_PUSH(arena, &lines, arena_printf(arena, "%s: %s", claim_label_name(claim->label), claim->text));
        if (best)
            strings_add_unique(arena, &quoted,
                               best->text ? best->text
                                          : text_slice(arena, library->item->source, best->range));
    }
    for (size_t i = 0; i < quoted.count; i++)
        LIST_PUSH(arena, &trail.evidence, (TrailEvidence){quoted.items[i], -1});
    trail.reasoning = lines.count ? strings_join(arena, &lines, "\n") : "It states no fact.";
    trail.score = score_rounded(lines.count ? sum / (double)lines.count : SCORE_WITHOUT_FACTS);
    return trail;
}

static bool score_candidates(const Checker *checker, const EvidenceSource *library, Scoring *scoring,
                             Error *error) {
    const CandidateList *candidates = &library->item->candidates;
    scoring->verdict.fields = json_new_object(library->arena);
    cJSON *scores = cJSON_AddArrayToObject(scoring->verdict.fields, "scores");
    TrailList trails = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        ClaimList claims;
        const char *refusal = NULL;
        if (!check_text(checker, library, candidates->items[i].text, &claims, &refusal, error))
            return false;
        /* The others are still asked about, so that a dry run counts them. */
        scoring->reason = string_or(scoring->reason, refusal);
        if (refusal)
            continue;
        const Trail trail = trail_of(library, &claims);
        LIST_PUSH(library->arena, &trails, trail);
        cJSON_AddItemToArray(scores, cJSON_CreateNumber(trail.score.value));
    }
    trails_write(library->arena, &scoring->verdict, &trails);
    return true;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Checker *checker = state;
    EvidenceSource library;
    *scoring = (Scoring){.reason = library_open(arena, item, checker->searcher, &library)};
    const bool ok = scoring->reason || (item->kind == ITEM_QUESTION ? score_candidates : score_output)(
                                           checker, &library, scoring, error);
    scoring->state = scoring->reason ? SCORING_DECLINED : SCORING_READY;
    return ok;
}

const ScorerType scorer_claims = {
    .name = "claims",
    .summary = "claims[:lexical|:verifier|:nli|:MODEL|:@NAME] splits a text into facts, and checks each",
    .version = "4",
    .task = "claims",
    .kinds = 1U << ITEM_OUTPUT | 1U << ITEM_QUESTION,
    .takes_model = true,
    /* An LLM is asked about all of an item's facts at once, which keeps the endpoint busy from one worker. */
    .is_threaded = true,
    .searches = true,
    .offers_spans = true,
    .options = option_table,
    .item_seconds = 1800,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
