/* Which outputs a model can read, and which model suits those that a training is given. */
#include "assay/base/strings.h"
#include "assay/scorers/detector.h"
#include "assay/text/language.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"
#include "training.h"

#define MULTILINGUAL_MODEL "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
#define FEW_FOREIGN 0.2    /* up to this share of the outputs are left out, and do not decide the model */
#define LEAST_ENGLISH 0.15 /* English prose has over twice this share of stop words */

enum { FEWEST_PROSE_WORDS = 12 };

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

/* Few languages can be told from one output, but many outputs together show that they are not English. */
static bool are_untagged_foreign(const TunedItem *items, size_t count) {
    Arena arena = {0};
    double english = 0, all = 0;
    size_t prose = 0, untagged = 0;
    for (const TunedItem *tuned = items; tuned < items + count; tuned++) {
        if (!string_empty(tuned->item.lang))
            continue;
        const size_t words = text_words(&arena, tuned->item.output, NULL).count;
        untagged++;
        if (words >= FEWEST_PROSE_WORDS) {
            prose++;
            all += (double)words;
            english += (double)(words - text_content_words(&arena, tuned->item.output, NULL).count);
        }
        arena_clear(&arena);
    }
    arena_free(&arena);
    return 4 * prose >= untagged && english < LEAST_ENGLISH * all;
}

static bool is_mostly_unknown(const StringList *languages, const TunedItem *items, size_t count) {
    const bool is_english = languages->count == 1 && string_equal(languages->items[0], "en"),
               has_foreign = is_english && are_untagged_foreign(items, count);
    Arena arena = {0};
    size_t unknown = 0;
    for (const TunedItem *tuned = items; tuned < items + count; tuned++) {
        unknown += (has_foreign && string_empty(tuned->item.lang)) ||
                   verifier_refuse_language(&arena, languages, &tuned->item);
        arena_clear(&arena);
    }
    arena_free(&arena);
    return (double)unknown > FEW_FOREIGN * (double)count;
}

static bool is_mostly_foreign(const TunedItem *items, size_t count) {
    const char *english[] = {"en"};
    return is_mostly_unknown(&(StringList){english, 1, 1}, items, count);
}

const char *verifier_choose_model(const TunedItem *items, size_t count) {
    return is_mostly_foreign(items, count) ? MULTILINGUAL_MODEL : NULL;
}

StringList training_model_languages(const VerifierTraining *training) {
    StringList languages = model_languages(training->arena, &training->model.encoder.files);
    if (!languages.count && string_equal(training->scorer->model, VERIFIER_MODEL))
        LIST_PUSH(training->arena, &languages, "en");
    return languages;
}

bool training_check_languages(const VerifierTraining *training, Error *error) {
    const StringList languages = training_model_languages(training);
    return !is_mostly_unknown(&languages, training->job->items, training->job->count) ||
           error_set(
               error,
               "%s knows only %s, and many of the labelled outputs are in another language; get a model "
               "for them with `assay model get " MULTILINGUAL_MODEL
               "`, and train verifier:" MULTILINGUAL_MODEL " without --weights",
               training->scorer->model, strings_join(training->arena, &languages, ", "));
}

cJSON *training_list_languages(const VerifierTraining *training) {
    Arena *arena = training->arena;
    const TuningJob *job = training->job;
    StringList languages = training_model_languages(training);
    if (languages.count)
        return cJSON_CreateStringArray(languages.items, (int)languages.count);
    if (job->start &&
        !(languages = json_strings(arena, json_get(job->start->fitted, FITTED_LANGUAGES))).count)
        return cJSON_CreateArray();
    for (size_t i = 0; i < job->count; i++) {
        const char *lang = job->items[i].item.lang;
        strings_add_unique(arena, &languages, string_empty(lang) ? "en" : lang);
    }
    /* If they would be declined even so, it has learnt a language that has no name. */
    return is_mostly_unknown(&languages, job->items, job->count)
               ? cJSON_CreateArray()
               : cJSON_CreateStringArray(languages.items, (int)languages.count);
}
