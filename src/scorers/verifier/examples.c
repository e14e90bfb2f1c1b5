/* Draws the claims that the model learns from: errors, and the clean ones that look most like errors. */
#include "assay/base/random.h"
#include "training.h"

#define ERROR_SHARE 0.4
#define LEAST_RISK 0.15    /* added to a clean claim's, so that easy ones are drawn too */
#define PREMISE_SHARE 0.83 /* of the words that scoring reads: the time goes into more examples */

/* Where errors are rare, another pass over them teaches more than yet more clean claims. */
enum { CANDIDATES_PER_CLEAN = 3, MOST_CLEAN_PER_ERROR = 4, FEW_CLEAN = 200 };

typedef struct {
    TuningExample example;
    double lot; /* the lowest are drawn */
} Drawn;
typedef LIST(Drawn) DrawnList;

typedef struct {
    const VerifierTraining *training;
    VerifierModel model;
    LexicalHelper lexical;
    Random random;
    DrawnList errors, clean; /* of the set at hand */
} Drawing;

static bool sees(const VerifierReading *reading, const VerifierPass *pass, const EvidenceList *evidence) {
    for (size_t i = 0; i < pass->premises.count; i++)
        for (size_t k = 0; k < evidence->count; k++)
            if (range_overlaps(reading->premises.items[pass->premises.items[i].premise].range,
                               evidence->items[k].range))
                return true;
    return false;
}

/* A conflict with something that the model is not shown would teach it to guess. */
static bool is_fair(const VerifierReading *reading, const VerifierPass *pass, const Verdict *reference) {
    for (size_t i = 0; i < reference->spans.count; i++) {
        const Span *span = &reference->spans.items[i];
        if (range_overlaps(span->range, pass->assertion->range) &&
            finding_of_span(span) == FINDING_CONFLICT && span->evidence.count &&
            !sees(reading, pass, &span->evidence))
            return false;
    }
    return true;
}

static void add_pass(Drawing *drawing, const VerifierReading *reading, const VerifierPass *pass,
                     const TunedItem *item) {
    Arena *arena = drawing->training->arena;
    const TokenList *tokens = &pass->tokens;
    int8_t *labels = ARENA_NEW(arena, int8_t, tokens->count);
    VerifierFinding worst = FINDING_SUPPORTED;
    for (size_t i = 0; i < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        labels[i] = TUNING_NO_LABEL;
        if (token->text != 1 || token->range.start_char == token->range.end_char)
            continue;
        const VerifierFinding finding = finding_at(&item->reference, token->range);
        labels[i] = (int8_t)finding;
        worst = MAX(worst, finding);
    }
    const Score support = verdict_support(&reading->lexical, pass->assertion->range);
    const double weight = worst == FINDING_SUPPORTED && support.is_set ? LEAST_RISK + 1 - support.value : 1;
    const Drawn drawn = {
        .example = {.tokens = {arena_copy(arena, tokens->items, tokens->count * sizeof(Token)),
                               tokens->count},
                    .token_labels = labels,
                    .label = (int32_t)drawing->model.classes[worst],
                    .weight = 1,
                    .cluster = item->cluster},
        .lot = -log1p(-random_unit(&drawing->random)) / weight};
    DrawnList *list = worst == FINDING_SUPPORTED ? &drawing->clean : &drawing->errors;
    LIST_PUSH(arena, list, drawn);
}

static bool add_item(Drawing *drawing, const TunedItem *item, Error *error) {
    Arena scratch = {0};
    VerifierReading reading;
    const bool ok = verifier_read(&drawing->model, &drawing->lexical, &scratch, &item->item, &reading, error);
    for (size_t i = 0; ok && i < reading.passes.count; i++)
        if (!reading.passes.items[i].is_copied &&
            is_fair(&reading, &reading.passes.items[i], &item->reference))
            add_pass(drawing, &reading, &reading.passes.items[i], item);
    arena_free(&scratch);
    return ok || error_prefix(error, "the item %s", item->item.id);
}

static int compare_lots(const void *a, const void *b) {
    return number_compare(&((const Drawn *)a)->lot, &((const Drawn *)b)->lot);
}

static void take(Arena *arena, DrawnList *drawn, size_t most, TuningExamples *examples) {
    LIST_SORT(drawn, compare_lots);
    for (size_t i = 0; i < MIN(drawn->count, most); i++)
        LIST_PUSH(arena, examples, drawn->items[i].example);
}

/* Reads no more of the set than it needs. Adds how many errors it took to *error_count. */
static bool draw_set(Drawing *drawing, const TrainingSet *set, size_t budget, TuningExamples *examples,
                     size_t *error_count, Error *error) {
    const size_t wanted = (size_t)ceil((double)budget * set->share),
                 errors = (size_t)ceil((double)wanted * ERROR_SHARE), clean = wanted - errors;
    drawing->errors = drawing->clean = (DrawnList){0};
    for (size_t i = 0; i < set->training.count && (drawing->errors.count < errors ||
                                                   drawing->clean.count < CANDIDATES_PER_CLEAN * clean);
         i++)
        if (!progress_advance(drawing->training->job->progress, "Choosing the claims",
                              (int64_t)(examples->count + MIN(drawing->errors.count, errors)),
                              (int64_t)budget, error) ||
            !add_item(drawing, set->training.items[i], error))
            return false;
    take(drawing->training->arena, &drawing->errors, errors, examples);
    const size_t useful = MAX(MOST_CLEAN_PER_ERROR * drawing->errors.count, (size_t)FEW_CLEAN);
    take(drawing->training->arena, &drawing->clean, drawing->training->adapts ? MIN(clean, useful) : clean,
         examples);
    *error_count += drawing->errors.count;
    return true;
}

bool training_draw(const VerifierTraining *training, TuningExamples *examples, Error *error) {
    Drawing drawing = {.training = training, .model = training->model, .random = {training->job->seed}};
    drawing.model.premise_words = (size_t)ceil(PREMISE_SHARE * (double)drawing.model.premise_words);
    const size_t budget = training_claim_budget(training);
    size_t error_count = 0;
    bool ok = lexical_helper_load(training->arena, NULL, &drawing.lexical, error);
    for (size_t i = 0; ok && i < training->sets.count; i++)
        ok = draw_set(&drawing, &training->sets.items[i], budget, examples, &error_count, error);
    return ok &&
           (error_count ||
            error_set(error, "no claim that is left to learn from is marked as wrong; " TUNED_LABEL_MORE));
}
