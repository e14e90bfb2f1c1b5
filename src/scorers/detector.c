/* Runs `verifier` and `lexical`, as shipped, inside another scorer. */
#include "assay/scorers/detector.h"

#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/models/hub/hub.h"

#define LEAST_RISK 0.001 /* that verifier takes as a threshold */

/* Each part is asked in turn, until one does not decline. */
struct Detector {
    Scorer parts[2];
    void *states[2];
    size_t count;
};

bool detector_is_recommended(const char *name) {
    return string_equal(name, scorer_lexical.name) || string_equal(name, scorer_verifier.name);
}

bool detector_is_installed(Arena *arena) {
    return hub_locate(arena, VERIFIER_MODEL, &(ModelFiles){0}, &(Error){0});
}

static void add_number(Arena *arena, Options *options, const char *key, double value) {
    LIST_PUSH(arena, options, (Option){key, arena_printf(arena, "%.15g", value)});
}

static bool settle_verifier(Arena *arena, size_t threads, DetectorSettings settings, Scorer *verifier,
                            Error *error) {
    ScorerSpec spec = {.name = scorer_verifier.name, .threads = threads};
    if (settings.precision)
        LIST_PUSH(arena, &spec.options, (Option){"precision", settings.precision});
    if (!scorer_configure(arena, &spec, verifier, error))
        return false;
    if (!settings.threshold.is_set && settings.conflict_weight <= 1)
        return true;
    double conflict_risk = json_get_number(verifier->fitted, "conflict_threshold", 1);
    if (settings.threshold.is_set) {
        conflict_risk = MAX(1 - settings.threshold.value, LEAST_RISK);
        add_number(arena, &spec.options, "baseless_threshold", conflict_risk);
    }
    conflict_risk /= MAX(settings.conflict_weight, 1);
    add_number(arena, &spec.options, "conflict_threshold", MAX(conflict_risk, LEAST_RISK));
    return scorer_configure(arena, &spec, verifier, error);
}

Detector *detector_settle(Arena *arena, const Scorer *scorer, DetectorSettings settings, Error *error) {
    Detector *detector = ARENA_NEW(arena, Detector, 1);
    if (!settings.is_lexical_only &&
        !settle_verifier(arena, scorer->spec.threads, settings, &detector->parts[detector->count++], error))
        return NULL;
    ScorerSpec spec = {.name = scorer_lexical.name};
    if (settings.threshold.is_set)
        add_number(arena, &spec.options, "threshold", settings.threshold.value);
    return scorer_configure(arena, &spec, &detector->parts[detector->count++], error) ? detector : NULL;
}

void detector_describe(Arena *arena, const Detector *detector, Scorer *scorer) {
    /* Verifier's run covers lexical's. */
    scorer->revision = arena_string(arena, uid_text(detector->parts[0].run).text);
    scorer->is_threaded = detector->parts[0].is_threaded;
    for (size_t i = 0; i < detector->count; i++)
        scorer->fitted_on = fitted_join(arena, scorer->fitted_on, detector->parts[i].fitted_on);
}

bool detector_load(Arena *arena, Detector *detector, Error *error) {
    for (size_t i = 0; i < detector->count; i++)
        if (!(detector->states[i] = detector->parts[i].type->load(arena, &detector->parts[i], error)))
            return false;
    return true;
}

bool detector_score(const Detector *detector, Arena *arena, const Item *item, Scoring *scoring,
                    Error *error) {
    *scoring = (Scoring){0};
    for (size_t i = 0; i < detector->count && scoring->state != SCORING_READY; i++)
        if (!detector->parts[i].type->score(detector->states[i], arena, item, scoring, error))
            return false;
    return true;
}

bool detector_check(const Detector *detector, Arena *arena, const Item *item, const char *document,
                    const char *text, Verdict *verdict, Error *error) {
    const bool is_own = document == item->source;
    const Item pair = {.kind = ITEM_OUTPUT,
                       .id = item->id,
                       .lang = item->lang,
                       .question = item->question,
                       .source = document,
                       .passages = is_own ? item->passages : (PassageList){0},
                       .output = text};
    Scoring scoring;
    if (!detector_score(detector, arena, &pair, &scoring, error))
        return false;
    *verdict = scoring.verdict;
    for (size_t i = 0; !is_own && i < verdict->words.count; i++)
        verdict->words.items[i].evidence = (EvidenceList){0};
    for (size_t i = 0; !is_own && i < verdict->spans.count; i++)
        verdict->spans.items[i].evidence = (EvidenceList){0};
    return true;
}
