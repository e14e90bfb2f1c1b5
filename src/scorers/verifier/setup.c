/* Settles and loads the verifier's model, and the `lexical` scorer that it works with. */
#include "setup.h"

#include "assay/base/strings.h"
#include "assay/models/train/tuning.h"
#include "assay/text/language.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"

#include <string.h>
#include <strings.h>

const OptionSpec verifier_options[] = {
    {"conflict_threshold", TAKES_NUMBER(0.001, 1), NULL,
     "flag a conflict above this probability (as trained)"},
    {"baseless_threshold", TAKES_NUMBER(0.001, 1), NULL, "likewise for baseless words"},
    {"premise_words", TAKES_COUNT(1, 400), "100", "words of source per claim; more is slower"},
    PRECISION_OPTION("int8"),
    {"examples", TAKES_COUNT(2, NO_LIMIT), "4000", "training: the most claims to learn from"},
    {"epochs", TAKES_COUNT(1, 100), "1", "training: passes over them"},
    {"validation", TAKES_COUNT(2, NO_LIMIT), "500", "training: outputs to calibrate on; at most a quarter"},
    {"balance", TAKES_TEXT("SET:N,..."), NULL, "training: each set's share of both (equal)"},
    {"calibrate", TAKES_TEXT("DIR"), NULL, "training: take this adapter, and do not fine-tune"},
    {0},
};

static bool find_classes(const ModelShape *shape, size_t classes[FINDING_COUNT]) {
    static const char *const starts[FINDING_COUNT] = {"entail", "neutral", "contradict"};
    if (shape->head != HEAD_SEQUENCE || shape->labels.count != FINDING_COUNT)
        return false;
    size_t found = 0;
    for (size_t finding = 0; finding < FINDING_COUNT; finding++)
        for (size_t i = 0; i < FINDING_COUNT; i++)
            if (strncasecmp(shape->labels.items[i], starts[finding], strlen(starts[finding])) == 0) {
                classes[finding] = i;
                found |= 1U << finding;
            }
    return found == (1U << FINDING_COUNT) - 1;
}

bool verifier_settle(const Settling *settling, const char *name, VerifierModel *model) {
    *model = (VerifierModel){.premise_words = settle_count(settling, "premise_words")};
    return encoder_settle(settling, name, &model->encoder) &&
           (find_classes(&model->encoder.shape, model->classes) ||
            error_set(settling->error,
                      "%s does not classify a pair of texts as entailment, neutral or contradiction; give an "
                      "NLI model that does",
                      name));
}

bool verifier_load(Arena *arena, const Scorer *scorer, const Adapter *adapter, VerifierModel *model,
                   Error *error) {
    Encoder *encoder = &model->encoder;
    const TransformerOptions options = {
        .is_int8 = encoder->is_int8, .threads = scorer->spec.threads, .adapter = adapter};
    return (model->token_weight = adapter_tensor(arena, adapter, TUNING_TOKEN_HEAD ".weight", FINDING_COUNT,
                                                 encoder->shape.width, error)) &&
           (model->token_bias =
                adapter_tensor(arena, adapter, TUNING_TOKEN_HEAD ".bias", FINDING_COUNT, 0, error)) &&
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
    lexical->state = scorer_lexical.load(arena, &lexical->scorer, error);
    return lexical->state != NULL;
}

bool verifier_read(const VerifierModel *model, const LexicalHelper *lexical, Arena *arena, const Item *item,
                   VerifierReading *reading, Error *error) {
    Scoring scoring = {0};
    if (!scorer_lexical.score(lexical->state, arena, item, &scoring, error))
        return false;
    *reading = verifier_reading_start(arena, item, &scoring.verdict);
    return verifier_plan(model, reading, error);
}

/* For an item without a language. It must be plain, by the script or by the stop words: an English answer
 * may quote a foreign name. */
static bool is_plainly_not_english(Arena *arena, const Item *item) {
    static const char *const others[] = {"de", "es", "fr", "it"};
    const SegmentList words = text_words(arena, item->output, NULL);
    size_t english = 0, foreign_script = 0, theirs[COUNT_OF(others)] = {0}, most = 0;
    for (size_t i = 0; i < words.count; i++) {
        const Segment word = words.items[i];
        const char *form = text_fold_accents(arena, item->output + word.start_byte,
                                             (size_t)(word.end_byte - word.start_byte));
        english += text_is_stop_word(form, NULL);
        foreign_script += (unsigned char)form[0] >= 0x80;
        for (size_t k = 0; k < COUNT_OF(others); k++) {
            theirs[k] += text_is_stop_word(form, others[k]);
            most = MAX(most, theirs[k]);
        }
    }
    return (2 * foreign_script > words.count && foreign_script > 4 * english) || most > 2 * english + 2;
}

const char *verifier_refuse_language(Arena *arena, const StringList *languages, const Item *item) {
    if (string_empty(item->lang) && languages->count == 1 && string_equal(languages->items[0], "en"))
        return is_plainly_not_english(arena, item) ? "its model knows only English; use lexical" : NULL;
    if (!scorer_language_warning(arena, &(Scorer){.languages = *languages}, item))
        return NULL;
    return arena_printf(arena, "its model does not know %s; use lexical",
                        text_language_name(arena, item->lang));
}
