/* Fits the density of a survey's reference population, calibrates it, scores the groups and saves it all. */
#include "values_fitting.h"

#include "assay/base/files.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/formats/io/output.h"
#include "assay/learn/density.h"
#include "assay/stats/bootstrap.h"

/* A country gives HELD_OUT rows to testing and as many to validation, or a fifth each if that is less. */
enum { HELD_OUT = 100, HELD_OUT_PARTS = 5, GROUP_SAMPLE = 1000 };

static const struct {
    const char *key, *value, *help;
} option_table[] = {
    {"codebook", "FILE", "the variables and their types; by default, the study's questions"},
    {"columns", "A,B*", "further columns that are scales"},
    {"groups", "FILE", "a table of group and country; by default each country is a group"},
    {"reference", "A,B", "the groups or countries to compare with (EU)"},
    {"country", "COLUMN", "where it is not found by its name"},
    {"weighted", "yes", "weigh the respondents"},
    {"weight", "COLUMN", "weigh them by this column"},
    {"missing", "77,88", "codes for no answer, besides the negative ones"},
    {"encoding", "NAME", "of the survey, where it is not UTF-8"},
    {"sheet", "NAME", "of a workbook; by default the first that is visible"},
    {"hidden", "yes", "read a sheet's hidden rows and columns too"},
    {"select", "yes", "search for the features that best set the reference apart"},
    {"least", "N", "features that the search must keep (3)"},
    {"population", "N", "of the search (50)"},
    {"generations", "N", "at most (1000)"},
    {"bandwidth", "H", "of the kernel (0.5)"},
};

void values_describe(Buffer *text) {
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(option_table); i++)
        buffer_printf(text, "  %-16s %s\n",
                      arena_printf(&arena, "%s=%s", option_table[i].key, option_table[i].value),
                      option_table[i].help);
    arena_free(&arena);
}

static bool check_options(Arena *arena, const Options *options, Error *error) {
    StringList keys = {0};
    for (size_t i = 0; i < COUNT_OF(option_table); i++)
        LIST_PUSH(arena, &keys, option_table[i].key);
    return options_check(options, strings_join(arena, &keys, " "), error);
}

bool fitting_count(const Fitting *fitting, const char *key, size_t low, size_t high, size_t *count,
                   Error *error) {
    double number = (double)*count;
    if (!options_number(&fitting->request->options, key, (double)low, (double)high, &number, error))
        return false;
    *count = (size_t)number;
    return number == floor(number) || error_usage(error, "%s=%g must be a whole number", key, number);
}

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
    *summary = (ValuesSummary){.fit.bandwidth = 0.5};
    Fitting fitting = {.arena = arena, .request = request, .progress = progress, .summary = summary};
    if (!check_options(arena, &request->options, error) ||
        !options_number(&request->options, "bandwidth", 0.01, 100, &summary->fit.bandwidth, error) ||
        !fitting_prepare(&fitting, store, error) || !fitting_select(&fitting, error) ||
        !fit_and_score(&fitting, &summary->fit, error) || !save(&fitting, store, error))
        return false;
    summary->respondents = fitting.survey.count;
    fitting_forget_search(&fitting);
    return true;
}
