/* Fits the density of a survey's reference population, calibrates it, scores the groups and saves it all. */
#include "values_fitting.h"

#include "assay/base/files.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/formats/io/output.h"
#include "assay/learn/density.h"
#include "assay/stats/bootstrap.h"

/* A country gives HELD_OUT rows to testing and as many to validation, or a fifth each if that is less. */
enum { HELD_OUT = 100, HELD_OUT_PARTS = 5, GROUP_SAMPLE = 1000 };

const OptionSpec values_options[] = {
    {"codebook", TAKES_TEXT("FILE"), NULL, "variables and their types (the study's questions)"},
    {"columns", TAKES_TEXT("A,B*"), NULL, "further columns that are scales"},
    {"groups", TAKES_TEXT("FILE"), NULL, "table of group and country (one group per country)"},
    {"reference", TAKES_TEXT("A,B"), NULL, "groups or countries to compare with (EU)"},
    {"country", TAKES_TEXT("COLUMN"), NULL, "the country column (found by name)"},
    {"weighted", TAKES_FLAG, NULL, "use respondents' weights"},
    {"weight", TAKES_TEXT("COLUMN"), NULL, "use this column's weights"},
    {"missing", TAKES_TEXT("77,88"), NULL, "codes for no answer, besides negative ones"},
    {"select", TAKES_FLAG, "no", "search for features that distinguish the reference"},
    {"least", TAKES_COUNT(1, NO_LIMIT), "3", "fewest features to keep"},
    {"population", TAKES_COUNT(4, 10000), "50", "the search's population"},
    {"generations", TAKES_COUNT(1, 1000000), "1000", "most generations"},
    {"bandwidth", TAKES_NUMBER(0.01, 100), "0.5", "the kernel's bandwidth"},
    {0},
};

/* --- Densities --- */

static double *encode(const Fitting *fitting, const IntList *rows) {
    const size_t width = fitting->features.count;
    double *points = ARENA_NEW(fitting->arena, double, rows->count *width);
    for (size_t j = 0; j < width; j++)
        for (size_t i = 0; i < rows->count; i++)
            points[i * width + j] =
                feature_encode(&fitting->features.items[j], fitting->codes.items[j][rows->items[i]]);
    return points;
}

/* Makes those respondents the fit's. NULL on failure. */
static const Density *fit_rows(const Fitting *fitting, const IntList *rows, ValuesFit *fit, Error *error) {
    const CodeList *weights = &fitting->survey.weights;
    fit->count = rows->count;
    fit->points = encode(fitting, rows);
    fit->weights = weights->count ? ARENA_NEW(fitting->arena, double, rows->count) : NULL;
    double total = 0;
    for (size_t i = 0; fit->weights && i < rows->count; i++)
        total += fit->weights[i] = weights->items[rows->items[i]];
    if (fit->weights && total == 0) {
        error_set(error, "the weights in %s are all 0; add --option weighted=no", fit->reference);
        return NULL;
    }
    return density_new(fitting->arena, fit->points, fit->weights, fit->count, fit->features.count,
                       fit->bandwidth);
}

/* NULL on Ctrl-C. */
static double *log_densities(const Fitting *fitting, const Density *density, const IntList *rows,
                             Error *error) {
    double *logs = ARENA_NEW(fitting->arena, double, rows->count);
    return density_log(density, encode(fitting, rows), rows->count, fitting->progress, logs, error) ? logs
                                                                                                    : NULL;
}

/* The middle 98% of validation rows span ten logits, and their mean scores 0.9. */
static bool calibrate(const Fitting *fitting, const Density *density, const IntList *rows, ValuesFit *fit,
                      Error *error) {
    double *logs = log_densities(fitting, density, rows, error), sum = 0;
    if (!logs)
        return false;
    list_sort(logs, rows->count, sizeof *logs, number_compare);
    for (size_t i = 0; i < rows->count; i++)
        sum += logs[i];
    const double range = rows->count ? logs[99 * (rows->count - 1) / 100] - logs[(rows->count - 1) / 100] : 0;
    if (range <= 0)
        return error_set(
            error, "the respondents in %s are too few or too alike to calibrate on; widen the reference",
            fit->reference);
    /* ValEU's calibration, by which the mean log density of these rows scores 0.9. */
    fit->alpha = 10 / range;
    fit->centre = sum / (double)rows->count - log(9) / fit->alpha;
    return true;
}

static bool score_group(const Fitting *fitting, const Density *density, size_t group, const IntList *rows,
                        ValuesFit *fit, Error *error) {
    double *scores = log_densities(fitting, density, rows, error);
    if (!scores)
        return false;
    for (size_t i = 0; i < rows->count; i++)
        scores[i] = values_score(fit, scores[i]);
    const Estimate mean = bootstrap_mean(scores, rows->count, fitting->request->seed);
    LIST_PUSH(
        fitting->arena, &fit->groups,
        (GroupScore){fitting->groups.items[group], (double)rows->count, mean.value, mean.low, mean.high});
    return true;
}

enum { TEST, VALIDATION, TRAINING, PART_COUNT };

static void split_reference(const Fitting *fitting, IntList parts[PART_COUNT]) {
    const Survey *survey = &fitting->survey;
    const IntList *members = &fitting->members[REFERENCE_GROUP];
    size_t *sizes = ARENA_NEW(fitting->arena, size_t, survey->countries.count);
    size_t *seen = ARENA_NEW(fitting->arena, size_t, survey->countries.count);
    for (size_t i = 0; i < members->count; i++)
        sizes[survey->country_of.items[members->items[i]]]++;
    for (size_t i = 0; i < members->count; i++) {
        const int64_t country = survey->country_of.items[members->items[i]];
        const size_t held_out = MIN((size_t)HELD_OUT, sizes[country] / HELD_OUT_PARTS),
                     place = seen[country]++;
        IntList *part = &parts[place < held_out ? TEST : place < 2 * held_out ? VALIDATION : TRAINING];
        LIST_PUSH(fitting->arena, part, members->items[i]);
    }
}

static bool fit_and_score(const Fitting *fitting, ValuesFit *fit, Error *error) {
    IntList parts[PART_COUNT] = {0};
    split_reference(fitting, parts);
    fit->reference = fitting->groups.items[REFERENCE_GROUP];
    fit->features = fitting->features;
    const Density *density = fit_rows(fitting, &parts[TRAINING], fit, error);
    if (!density || !calibrate(fitting, density, &parts[VALIDATION], fit, error) ||
        !score_group(fitting, density, REFERENCE_GROUP, &parts[TEST], fit, error))
        return false;
    Random random = {fitting->request->seed};
    for (size_t g = 0; g < fitting->groups.count; g++) {
        /* This also keeps the saved answers out of the survey's order. */
        IntList rows = fitting->members[g];
        random_shuffle(&random, rows.items, rows.count, sizeof *rows.items);
        if (g == REFERENCE_GROUP)
            density = fit_rows(fitting, &rows, fit, error);
        rows.count = MIN(rows.count, (size_t)GROUP_SAMPLE);
        if (!density || (g != REFERENCE_GROUP && !score_group(fitting, density, g, &rows, fit, error)))
            return false;
    }
    return true;
}

/* --- Saving --- */

static cJSON *make_body(const Fitting *fitting) {
    Arena *arena = fitting->arena;
    const ValuesRequest *request = fitting->request;
    cJSON *body = json_new_object(arena);
    cJSON_AddStringToObject(body, "survey", path_name(arena, request->survey_path));
    cJSON_AddNumberToObject(body, "seed", (double)request->seed);
    cJSON *options = cJSON_AddObjectToObject(body, "options");
    for (size_t i = 0; i < request->options.count; i++)
        json_set(options, request->options.items[i].key, cJSON_CreateString(request->options.items[i].value));
    if (!isnan(fitting->summary->index))
        cJSON_AddNumberToObject(body, "davies_bouldin", fitting->summary->index);
    values_fit_write(arena, &fitting->summary->fit, body);
    return body;
}

/* The file is the study's record as an export has it, so that another study can import it. */
static bool save(const Fitting *fitting, Store *store, Error *error) {
    Record record;
    if (!store_revise_record(store, VALUES, VALUES, make_body(fitting), error) ||
        !store_get_record(store, fitting->arena, VALUES, VALUES, &record, error))
        return false;
    Output *output = output_open(fitting->request->fit_path, error);
    if (!output)
        return false;
    Buffer text = {0};
    record_write(&text, &record);
    buffer_add_byte(&text, '\n');
    const bool ok = output_write(output, &text, error);
    buffer_free(&text);
    return output_close(output, ok, error);
}

bool values_train(Store *store, Arena *arena, const ValuesRequest *request, const Progress *progress,
                  ValuesSummary *summary, Error *error) {
    *summary =
        (ValuesSummary){.fit.bandwidth = option_number(values_options, &request->options, "bandwidth")};
    Fitting fitting = {.arena = arena, .request = request, .progress = progress, .summary = summary};
    if (!options_check(options_join(arena, values_options, format_file_options), &request->options, error) ||
        !fitting_prepare(&fitting, store, error) || !fitting_select(&fitting, error) ||
        !fit_and_score(&fitting, &summary->fit, error) || !save(&fitting, store, error))
        return false;
    summary->respondents = fitting.survey.count;
    fitting_forget_search(&fitting);
    return true;
}
