/* The `support` scorer: one number for whether a document supports a text, as MiniCheck gives. */
#include "grounds.h"

#include "assay/base/strings.h"
#include "assay/scorers/entailment.h"
#include "assay/text/segment.h"

typedef struct {
    Entailer entailer;
    bool by_sentence;
    double threshold;
    const Searcher *searcher;
} Support;

static const OptionSpec option_table[] = {
    {"threshold", TAKES_NUMBER(0, 1), "0.5", "flag texts with less support"},
    {"unit", TAKES_CHOICE("whole|sentence"), "whole", "by sentence, the weakest gives the score"},
    ENTAILMENT_OPTIONS,
    {0},
};

static bool settle(const Settling *settling, const char *model, Support *support) {
    *support = (Support){0};
    support->by_sentence = settle_is(settling, "unit", "sentence");
    support->threshold = settle_number(settling, "threshold");
    return entailer_settle(settling, model, &support->entailer);
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Support support;
    scorer->model = string_or(scorer->model, ENTAILMENT_MODEL);
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &scorer->settings, error},
                scorer->model, &support))
        return false;
    scorer->question_task = "rank";
    encoder_describe(arena, &support.entailer.encoder, scorer);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Support *support = ARENA_NEW(arena, Support, 1);
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &(Options){0}, error}, scorer->model,
                support))
        return NULL;
    support->searcher = scorer_searcher(scorer);
    return encoder_load(arena, scorer, &support->entailer.encoder, error) ? support : NULL;
}

/* Each of the text's units with its support, and the least of those, which is 1 if it has none. */
static bool judge(const Support *support, const EvidenceSource *library, const char *text, WordList *units,
                  double *least, Error *error) {
    Arena *arena = library->arena;
    const char *document = library_document(library, text, error);
    if (!document)
        return false;
    SegmentList pieces = text_sentences(arena, text, library->item->lang);
    if (!support->by_sentence && pieces.count > 1) {
        pieces.items[0].range.end_char = pieces.items[pieces.count - 1].range.end_char;
        pieces.count = 1;
    }
    Inference *inferences = ARENA_NEW(arena, Inference, pieces.count);
    for (size_t i = 0; i < pieces.count; i++)
        inferences[i] =
            (Inference){.premise = document,
                        .hypothesis = library_hypothesis(arena, library->item,
                                                         text_slice(arena, text, pieces.items[i].range))};
    if (*document && !entailer_judge(&support->entailer, inferences, pieces.count, error))
        return false;
    *least = 1;
    for (size_t i = 0; i < pieces.count; i++) {
        const Word unit = {.range = pieces.items[i].range,
                           .support = score_rounded(inferences[i].entailment)};
        LIST_PUSH(arena, units, unit);
        *least = MIN(*least, unit.support.value);
    }
    return true;
}

static bool score_output(const Support *support, const EvidenceSource *library, Verdict *verdict,
                         Error *error) {
    double least = 0;
    if (!judge(support, library, library->item->output, &verdict->words, &least, error))
        return false;
    json_set(verdict->fields, "support", cJSON_CreateNumber(least));
    verdict->score = score_rounded(1 - least);
    verdict->has_spans = true;
    for (size_t i = 0; i < verdict->words.count; i++) {
        const Word *unit = &verdict->words.items[i];
        if (unit->support.value < support->threshold)
            LIST_PUSH(library->arena, &verdict->spans,
                      (Span){.range = unit->range, .score = score_rounded(1 - unit->support.value)});
    }
    return true;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Support *support = state;
    EvidenceSource library;
    const char *reason = library_open(arena, item, support->searcher, &library);
    *scoring = (Scoring){.state = reason ? SCORING_DECLINED : SCORING_READY, .reason = reason};
    if (reason)
        return true;
    if (item->kind == ITEM_OUTPUT && source_is_empty(arena, item)) {
        (void)scoring_without_source(arena, item, scoring);
        scoring->verdict.fields = json_new_object(arena);
        json_set(scoring->verdict.fields, "support", cJSON_CreateNumber(1 - scoring->verdict.score.value));
        return true;
    }
    scoring->verdict.fields = json_new_object(arena);
    if (item->kind != ITEM_QUESTION)
        return score_output(support, &library, &scoring->verdict, error);
    cJSON *scores = cJSON_AddArrayToObject(scoring->verdict.fields, "scores");
    for (size_t i = 0; i < item->candidates.count; i++) {
        WordList units = {0};
        double least = 0;
        if (!judge(support, &library, item->candidates.items[i].text, &units, &least, error))
            return false;
        /* An empty answer must not win. */
        cJSON_AddItemToArray(scores, cJSON_CreateNumber(units.count ? least : 0));
    }
    return true;
}

const ScorerType scorer_support = {
    .name = "support",
    .summary = "support[:MODEL] gives one score for whether the source, or the corpus, supports a text; on "
               "outputs of several sentences the default model is at chance, so name another",
    .version = "3",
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
