/* Chooses the raters to grade, and pairs their verdicts with an item's parts. */
#include "judged.h"

#include "assay/base/strings.h"
#include "assay/study/runs/score.h"
#include "assay/tasks/votes.h"
#include "assay/text/normalize.h"
#include "study/runs/exact.h"

#include <string.h>

StringList judged_by_default(Arena *arena, const RaterList *raters, const char *ref) {
    StringList names = {0};
    for (size_t i = 0; i < raters->count; i++) {
        const Rater *rater = &raters->items[i];
        if (rater->has_words && string_equal(rater->task, JUDGED_TASK) && !string_equal(rater->name, ref))
            strings_add_unique(arena, &names, rater->name);
    }
    if (names.count == 0)
        LIST_PUSH(arena, &names, "lexical");
    return names;
}

bool judged_can_score(const RaterList *raters, const char *name, const StringList *typed) {
    for (size_t i = 0; i < raters->count; i++)
        if (string_equal(raters->items[i].name, name) && !uid_is_set(raters->items[i].run))
            return false;
    /* The name may come from the study, and a study must never make us run a program or load a model. */
    return string_equal(name, "lexical") || (typed && strings_contain(typed, name) && exact_is_offered(name));
}

bool judged_score(Store *store, const RaterList *raters, const StringList *names, const StringList *typed,
                  const IntList *rows, const Progress *progress, Error *error) {
    Arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++) {
        const ScoreRequest request = {.scorer = {.name = names->items[i]}, .continues_run = true};
        ScoreSummary summary;
        ok = !judged_can_score(raters, names->items[i], typed) ||
             score_rows(store, &arena, &request, rows, progress, &summary, error);
    }
    arena_free(&arena);
    return ok;
}

UnitList judged_units(Arena *arena, const Plan *plan, const PartList *parts, const VerdictList *verdicts) {
    const StringList *names = &plan->judged;
    UnitList units = {0};
    for (size_t i = 0; i < parts->count; i++)
        for (size_t j = 0; j < names->count; j++) {
            const Verdict *judged = verdicts_find(verdicts, plan_judged_task(plan), names->items[j]);
            const Verdict *exact = judged ? exact_find(verdicts, judged, parts->items[i].name) : NULL;
            if (judged)
                LIST_PUSH(arena, &units, (Unit){parts->items[i], (exact ? exact : judged)->uid});
        }
    return units;
}

bool person_check(const RaterList *raters, const char *name, Error *error) {
    bool is_machine = score_is_builtin(name) || string_equal(name, RATER_LIKELIEST);
    for (size_t i = 0; i < raters->count; i++)
        is_machine = is_machine ||
                     (string_equal(raters->items[i].name, name) && raters->items[i].origin == ORIGIN_MACHINE);
    if (is_machine || string_equal(name, RATER_GOLD) || string_equal(name, RATER_ADJUDICATED))
        return error_set(error, "\"%s\" is the name of %s; a person needs a name of their own", name,
                         is_machine ? "a scorer" : "a reference");
    return true;
}

const char *person_fold(Arena *arena, const char *name) {
    return string_trim(arena, text_fold(arena, name, strlen(name)));
}

bool person_check_spelling(const RaterList *raters, const char *name, Error *error) {
    Arena arena = {0};
    const char *folded = person_fold(&arena, name), *twin = NULL;
    bool is_known = false;
    for (size_t i = 0; i < raters->count; i++) {
        const Rater *rater = &raters->items[i];
        is_known |= string_equal(rater->name, name);
        if (rater_is_personal(rater) && string_equal(person_fold(&arena, rater->name), folded))
            twin = rater->name;
    }
    arena_free(&arena);
    return is_known || !twin ||
           error_set(error,
                     "did you mean \"%s\", who has work in this study? Someone else needs a name that "
                     "differs by more than \"%s\" does",
                     twin, name);
}
