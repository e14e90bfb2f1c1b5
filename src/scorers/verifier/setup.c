/* Settles and loads the verifier's model, and the `lexical` scorer that it works with. */
#include "setup.h"

#include "assay/base/strings.h"
#include "assay/learn/calibrate.h"
#include "assay/models/train/tuning.h"
#include "assay/scorers/tuned.h"

#include <string.h>
#include <strings.h>

const OptionSpec verifier_options[] = {
    {"conflict_threshold", TAKES_NUMBER(0.001, 1), NULL,
     "flag a conflict above this probability (as trained)"},
    {"baseless_threshold", TAKES_NUMBER(0.001, 1), NULL, "likewise for baseless words"},
    {"premise_words", TAKES_COUNT(1, 400), "90", "words of source per claim; more is slower"},
    PRECISION_OPTION("int8"),
    START_OPTION,
    {"examples", TAKES_COUNT(2, NO_LIMIT), NULL, "training: the most claims (12 per output, up to 4000)"},
    {"epochs", TAKES_COUNT(1, 100), NULL, "training: passes over them (more for fewer claims)"},
    {"validation", TAKES_COUNT(2, NO_LIMIT), "500", "training: outputs to calibrate on; at most a quarter"},
    {"balance", TAKES_TEXT("SET:N,..."), NULL, "training: each set's share of both (equal)"},
    {"calibrate", TAKES_TEXT("DIR"), NULL, "training: take this adapter, and do not fine-tune"},
    {0},
};

static bool has_three_way_head(const ModelShape *shape) {
    return shape->head == HEAD_SEQUENCE && shape->output_count == FINDING_COUNT;
}

/* An NLI model's head knows the findings already. Any other learns them in their own order. */
static void find_classes(const ModelShape *shape, size_t classes[FINDING_COUNT]) {
    static const char *const starts[FINDING_COUNT] = {"entail", "neutral", "contradict"};
    size_t found = 0;
    for (size_t finding = 0; has_three_way_head(shape) && finding < FINDING_COUNT; finding++)
        for (size_t i = 0; i < MIN(shape->labels.count, (size_t)FINDING_COUNT); i++)
            if (strncasecmp(shape->labels.items[i], starts[finding], strlen(starts[finding])) == 0) {
                classes[finding] = i;
                found |= 1U << finding;
            }
    for (size_t finding = 0; found != (1U << FINDING_COUNT) - 1 && finding < FINDING_COUNT; finding++)
        classes[finding] = finding;
}

bool verifier_settle(const Settling *settling, const char *name, VerifierModel *model) {
    *model = (VerifierModel){.premise_words = settle_count(settling, "premise_words")};
    if (!encoder_settle(settling, name, &model->encoder))
        return false;
    find_classes(&model->encoder.shape, model->classes);
    return true;
}

static bool read_head(Arena *arena, const Adapter *adapter, const char *name, size_t width,
                      const float **weight, const float **bias, Error *error) {
    return (*weight = adapter_tensor(arena, adapter, arena_printf(arena, "%s.weight", name), FINDING_COUNT,
                                     width, error)) &&
           (*bias = adapter_tensor(arena, adapter, arena_printf(arena, "%s.bias", name), FINDING_COUNT, 0,
                                   error));
}

bool verifier_load(Arena *arena, const Scorer *scorer, const Adapter *adapter, VerifierModel *model,
                   Error *error) {
    Encoder *encoder = &model->encoder;
    const size_t width = encoder->shape.width;
    const TransformerOptions options = {
        .is_int8 = encoder->is_int8, .threads = scorer->spec.threads, .adapter = adapter};
    return read_head(arena, adapter, TUNING_TOKEN_HEAD, width, &model->token_weight, &model->token_bias,
                     error) &&
           (has_three_way_head(&encoder->shape) ||
            read_head(arena, adapter, TUNING_SEQUENCE_HEAD, width, &model->sentence_weight,
                      &model->sentence_bias, error)) &&
           model_load(arena, &encoder->files, options, &encoder->model, error);
}

bool lexical_helper_configure(Arena *arena, LexicalHelper *lexical, Error *error) {
    return scorer_configure(arena, &(ScorerSpec){.name = scorer_lexical.name}, &lexical->scorer, error);
}

bool lexical_helper_load(Arena *arena, const cJSON *fitted, LexicalHelper *lexical, Error *error) {
    if (!lexical_helper_configure(arena, lexical, error))
        return false;
    if (fitted)
        lexical->scorer.fitted = fitted;
    lexical->own_state = NULL;
    lexical->state = scorer_lexical.load(arena, &lexical->scorer, error);
    return lexical->state != NULL;
}

bool lexical_helper_add_own(Arena *arena, const cJSON *own, LexicalHelper *lexical, Error *error) {
    if (!own)
        return true;
    LexicalHelper second;
    const cJSON *fitted = json_get(own, "fitted");
    lexical->own_share = json_get_number(own, "share", 0);
    if (!cJSON_IsObject(fitted) || !(lexical->own_share > 0 && lexical->own_share <= 1))
        return error_set(error, "the weights are damaged; train them again");
    if (!string_equal(json_get_string(own, "version"), scorer_lexical.version))
        return error_set(error, "these weights hold a fit of another version of lexical; train them again");
    if (!lexical_helper_load(arena, fitted, &second, error))
        return false;
    lexical->own_state = second.state;
    return true;
}

static double log_odds_of(Score support) {
    const double least = 1e-4, bounded = CLAMP(support.value, least, 1 - least);
    return log(bounded / (1 - bounded));
}

/* Both fits see the same words. The spans stay the shipped fit's, which has met more kinds of conflict. */
static bool blend_own(const LexicalHelper *lexical, Arena *arena, const Item *item, WordList *words,
                      Error *error) {
    Scoring own = {0};
    if (!scorer_lexical.score(lexical->own_state, arena, item, &own, error))
        return false;
    for (size_t i = 0; i < MIN(words->count, own.verdict.words.count); i++) {
        Score *support = &words->items[i].support;
        const Score other = own.verdict.words.items[i].support;
        if (support->is_set && other.is_set)
            support->value = sigmoid((1 - lexical->own_share) * log_odds_of(*support) +
                                     lexical->own_share * log_odds_of(other));
    }
    return true;
}

bool verifier_read(const VerifierModel *model, const LexicalHelper *lexical, Arena *arena, const Item *item,
                   VerifierReading *reading, Error *error) {
    Scoring scoring = {0};
    if (!scorer_lexical.score(lexical->state, arena, item, &scoring, error) ||
        (lexical->own_state && !blend_own(lexical, arena, item, &scoring.verdict.words, error)))
        return false;
    *reading = verifier_reading_start(arena, item, &scoring.verdict);
    return verifier_plan(model, reading, error);
}
