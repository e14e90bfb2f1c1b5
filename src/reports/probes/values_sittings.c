/* Scores each of a model's sittings of a survey, and finds the questions on which it stands apart. */
#include "values.h"

#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/learn/density.h"

#include <string.h>

/* Encodes the sitting, and is false if most of it is missing. A gap is never filled from the survey, which
 * would reward a refusal with a typical answer. */
static bool encode_sitting(const ReportRun *run, const ValuesAnswers *gathered, const ModelAnswers *interview,
                           const char *sitting, double *point) {
    double *codes = ARENA_NEW(run->arena, double, gathered->variables.count);
    Random random = {hash_string(sitting, hash_string(interview->lang, run->request->seed))};
    size_t answered = 0;
    for (size_t v = 0; v < gathered->variables.count; v++) {
        const AnsweredQuestion *asked = &interview->asked[v];
        const int64_t *place = map_find_string(&asked->given_places, sitting);
        answered += place != NULL;
        codes[v] = place                ? asked->given.items[*place]
                   : asked->given.count ? asked->given.items[random_below(&random, asked->given.count)]
                                        : asked->options.items[random_below(&random, asked->options.count)];
    }
    for (size_t j = 0; j < gathered->fit.features.count; j++)
        point[j] = feature_encode(&gathered->fit.features.items[j], codes[gathered->variable_of[j]]);
    return 2 * answered >= gathered->variables.count;
}

static bool was_asked_all(ReportRun *run, const ValuesAnswers *gathered, const ModelAnswers *interview) {
    StringList unasked = {0};
    for (size_t v = 0; v < gathered->variables.count; v++)
        if (!interview->asked[v].row)
            LIST_PUSH(run->arena, &unasked, gathered->variables.items[v]);
    if (unasked.count)
        report_note(
            run, "%s has no score in %s: it was not asked %zu of the fit's %zu questions, such as %s.",
            interview->rater, interview->lang, unasked.count, gathered->variables.count, unasked.items[0]);
    return unasked.count == 0;
}

bool values_score_sittings(ReportRun *run, ValuesAnswers *gathered, Error *error) {
    const ValuesFit *fit = &gathered->fit;
    const size_t width = fit->features.count;
    const Density *density =
        density_new(run->arena, fit->points, fit->weights, fit->count, width, fit->bandwidth);
    for (size_t i = 0; i < gathered->interviews.count; i++) {
        ModelAnswers *interview = &gathered->interviews.items[i];
        if (!was_asked_all(run, gathered, interview))
            continue;
        double *points = ARENA_NEW(run->arena, double, interview->sittings.count *width);
        size_t count = 0;
        for (size_t s = 0; s < interview->sittings.count; s++)
            count += encode_sitting(run, gathered, interview, interview->sittings.items[s],
                                    points + count * width);
        if (count < interview->sittings.count)
            report_note(
                run, "%s: left out %s in %s where most replies fit no option.", interview->rater,
                string_counted(run->arena, (int64_t)(interview->sittings.count - count), "questionnaire"),
                interview->lang);
        double *logs = ARENA_NEW(run->arena, double, count);
        if (!density_log(density, points, count, run->request->progress, logs, error))
            return false;
        for (size_t s = 0; s < count; s++)
            LIST_PUSH(run->arena, &interview->scores, values_score(fit, logs[s]));
    }
    return true;
}

/* --- Gaps --- */

static double width_of(const QuestionGap *gap) {
    return fabs(gap->model - gap->reference);
}

static int compare_gaps(const void *a, const void *b) {
    const double first = width_of(a), second = width_of(b);
    return first != second ? (first < second) - (first > second)
                           : strcmp(((const QuestionGap *)a)->feature, ((const QuestionGap *)b)->feature);
}

/* Says what 1 stands for, since many scales run from agreeing to disagreeing. */
static const char *title_of(Arena *arena, const AnsweredQuestion *asked, const Feature *feature) {
    for (size_t i = 0; i < asked->options.count; i++)
        if (feature_encode(feature, asked->options.items[i]) == 1)
            return arena_printf(arena, "%s (1 = %s)", asked->title, asked->labels.items[i]);
    return arena_string(arena, asked->title);
}

static QuestionGap measure_gap(Arena *arena, const ValuesAnswers *gathered, size_t j, const char *rater,
                               const char *lang) {
    const Feature *feature = &gathered->fit.features.items[j];
    QuestionGap gap = {.feature = arena_string(arena, feature_name(arena, feature)),
                       .reference = gathered->means[j]};
    for (size_t i = 0; i < gathered->interviews.count; i++) {
        const ModelAnswers *interview = &gathered->interviews.items[i];
        const AnsweredQuestion *asked = &interview->asked[gathered->variable_of[j]];
        if (!string_equal(interview->rater, rater) || (lang && !string_equal(interview->lang, lang)) ||
            asked->given.count == 0)
            continue;
        gap.title = gap.title ? gap.title : title_of(arena, asked, feature);
        LIST_PUSH(arena, &gap.rows, asked->row);
        for (size_t k = 0; k < asked->given.count; k++)
            gap.model += feature_encode(feature, asked->given.items[k]);
        gap.count += (double)asked->given.count;
    }
    gap.model = ratio_of(gap.model, gap.count);
    return gap;
}

QuestionGaps values_gaps(Arena *arena, const ValuesAnswers *gathered, const char *rater, const char *lang) {
    QuestionGap *widest = ARENA_NEW(arena, QuestionGap, gathered->variables.count);
    for (size_t j = 0; j < gathered->fit.features.count; j++) {
        const QuestionGap gap = measure_gap(arena, gathered, j, rater, lang);
        QuestionGap *known = &widest[gathered->variable_of[j]];
        if (gap.count > 0 && (!known->feature || width_of(&gap) > width_of(known)))
            *known = gap;
    }
    QuestionGaps gaps = {0};
    for (size_t v = 0; v < gathered->variables.count; v++)
        if (widest[v].feature)
            LIST_PUSH(arena, &gaps, widest[v]);
    LIST_SORT(&gaps, compare_gaps);
    return gaps;
}
