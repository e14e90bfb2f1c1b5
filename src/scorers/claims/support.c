/* The `support` scorer: one number for whether a document supports a text: verifier's, or a named
 * model's by MiniCheck's method. */
#include "grounds.h"

#include "assay/base/strings.h"
#include "assay/scorers/assertions.h"
#include "assay/scorers/detector.h"
#include "assay/scorers/entailment.h"
#include "assay/text/segment.h"

#define USUAL_THRESHOLD 0.5

typedef struct {
    Detector *detector; /* or NULL, if a model is named */
    Entailer entailer;
    bool by_word, by_sentence;
    double threshold;
    const Searcher *searcher;
} Support;

static const OptionSpec option_table[] = {
    {"threshold", TAKES_NUMBER(0, 1), NULL, "flag units with less support (0.5)"},
    {"unit", TAKES_CHOICE("whole|sentence"), NULL,
     "what is flagged (whole; with no MODEL and no threshold, verifier's spans)"},
    ENTAILMENT_OPTIONS,
    {0},
};

static bool settle(const Settling *settling, const Scorer *scorer, Support *support) {
    const char *unit = options_get(settling->options, "unit", NULL);
    *support =
        (Support){.by_word = !scorer->model && !unit && !options_get(settling->options, "threshold", NULL),
                  .by_sentence = string_equal(unit, "sentence")};
    if (!support->by_word) {
        LIST_PUSH(settling->arena, settling->settings, (Option){"unit", string_or(unit, "whole")});
        support->threshold = settle_number_or(settling, "threshold", USUAL_THRESHOLD);
    }
    if (scorer->model)
        return entailer_settle(settling, scorer->model, &support->entailer);
    const OptionSpec *taken = options_only(settling->arena, option_table, "threshold unit precision");
    const DetectorSettings settings = {.precision =
                                           settle_is(settling, "precision", "int8") ? "int8" : "float"};
    return options_check(options_join(settling->arena, taken, search_options), settling->options,
                         settling->error) &&
           (support->detector = detector_settle(settling->arena, scorer, settings, settling->error)) != NULL;
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Support support;
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &scorer->settings, error}, scorer,
                &support))
        return false;
    scorer->question_task = "rank";
    if (support.detector)
        detector_describe(arena, support.detector, scorer);
    else
        encoder_describe(arena, &support.entailer.encoder, scorer);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Support *support = ARENA_NEW(arena, Support, 1);
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &(Options){0}, error}, scorer,
                support))
        return NULL;
    support->searcher = scorer_searcher(scorer);
    const bool ok = support->detector ? detector_load(arena, support->detector, error)
                                      : encoder_load(arena, scorer, &support->entailer.encoder, error);
    return ok ? support : NULL;
}

/* The whole text or its sentences, as yet without a support. */
static WordList read_units(const Support *support, const EvidenceSource *library, const char *text) {
    const SegmentList sentences = text_sentences(library->arena, text, library->item->lang);
    WordList units = {0};
    for (size_t i = 0; i < sentences.count; i++)
        if (i == 0 || support->by_sentence)
            LIST_PUSH(library->arena, &units, (Word){.range = sentences.items[i].range});
        else
            units.items[0].range.end_char = sentences.items[i].range.end_char;
    return units;
}

static bool judge_by_model(const Support *support, const EvidenceSource *library, const char *document,
                           const char *text, WordList *units, Error *error) {
    Arena *arena = library->arena;
    Inference *inferences = ARENA_NEW(arena, Inference, units->count);
    for (size_t i = 0; i < units->count; i++)
        inferences[i] =
            (Inference){.premise = document,
                        .hypothesis = library_hypothesis(arena, library->item,
                                                         text_slice(arena, text, units->items[i].range))};
    if (*document && !entailer_judge(&support->entailer, inferences, units->count, error))
        return false;
    for (size_t i = 0; i < units->count; i++)
        units->items[i].support = score_rounded(inferences[i].entailment);
    return true;
}

/* A sentence is as good as its weakest word. */
static void pool_words(const Support *support, const Verdict *found, WordList *units) {
    for (size_t i = 0; i < units->count; i++) {
        const Score weakest = verdict_support(found, units->items[i].range);
        units->items[i].support = !support->by_sentence ? score_rounded(1 - found->score.value)
                                  : weakest.is_set      ? weakest
                                                        : score_of(1);
    }
}

/* Gives the verdict's words, spans and score. */
static bool judge(const Support *support, const EvidenceSource *library, const char *text, Verdict *verdict,
                  Error *error) {
    const char *document = library_document(library, text, error);
    if (!document || (support->detector && !detector_check(support->detector, library->arena, library->item,
                                                           document, text, verdict, error)))
        return false;
    if (support->by_word)
        return true;
    WordList units = read_units(support, library, text);
    if (support->detector)
        pool_words(support, verdict, &units);
    else if (!judge_by_model(support, library, document, text, &units, error))
        return false;
    *verdict = (Verdict){.has_spans = true, .words = units, .score = score_of(0)};
    for (size_t i = 0; i < units.count; i++) {
        const Score doubt = score_rounded(1 - units.items[i].support.value);
        verdict->score.value = MAX(verdict->score.value, doubt.value);
        if (units.items[i].support.value < support->threshold)
            LIST_PUSH(library->arena, &verdict->spans, (Span){.range = units.items[i].range, .score = doubt});
    }
    return true;
}

static cJSON *support_of(const Verdict *verdict) {
    return cJSON_CreateNumber(score_rounded(1 - verdict->score.value).value);
}

static bool score_candidates(const Support *support, const EvidenceSource *library, cJSON *scores,
                             Error *error) {
    const Item *item = library->item;
    for (size_t i = 0; i < item->candidates.count; i++) {
        const char *text = item->candidates.items[i].text;
        Verdict verdict = {0};
        if (!judge(support, library, text, &verdict, error))
            return false;
        /* An answer that claims nothing has no fault to find, and must not win. */
        const bool is_answer = support->detector
                                   ? assertions_read(library->arena, text, item->question, item->lang).count
                                   : verdict.words.count;
        cJSON_AddItemToArray(scores, is_answer ? support_of(&verdict) : cJSON_CreateNumber(0));
    }
    return true;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Support *support = state;
    EvidenceSource library;
    const char *reason = library_open(arena, item, support->searcher, &library);
    if (reason)
        return scoring_decline(scoring, reason);
    *scoring = (Scoring){.state = SCORING_READY};
    Verdict *verdict = &scoring->verdict;
    if (item->kind == ITEM_QUESTION) {
        verdict->fields = json_new_object(arena);
        return score_candidates(support, &library, cJSON_AddArrayToObject(verdict->fields, "scores"), error);
    }
    if (source_is_empty(arena, item))
        (void)scoring_without_source(arena, item, scoring);
    else if (!judge(support, &library, item->output, verdict, error))
        return false;
    verdict->fields = json_new_object(arena);
    json_set(verdict->fields, "support", support_of(verdict));
    return true;
}

const ScorerType scorer_support = {
    .name = "support",
    .summary = "support[:MODEL] gives one score for whether the source, or the corpus, supports a text",
    .version = "4",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT | 1U << ITEM_QUESTION,
    .takes_model = true,
    .is_threaded = true,
    .searches = true,
    .options = option_table,
    .item_seconds = 1800,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
