/* Encodes a survey's answers, and turns a fit into JSON and back. */
#include "assay/probes/answers/values.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"

#include <stdlib.h>
#include <string.h>

const char *values_variable(const Item *item) {
    return string_or(json_get_string(item->meta, VALUES_META_VARIABLE), item->id);
}

double values_code(const Item *item, size_t option) {
    return json_get_number(item->candidates.items[option].meta, VALUES_META_CODE, (double)option + 1);
}

double feature_encode(const Feature *feature, double code) {
    if (feature->is_indicator)
        return code == feature->low;
    const double share = (code - feature->low) / (feature->high - feature->low);
    return CLAMP(share, 0.0, 1.0);
}

const char *feature_name(Arena *arena, const Feature *feature) {
    return feature->is_indicator ? arena_printf(arena, "%s:%g", feature->variable, feature->low)
                                 : feature->variable;
}

double values_score(const ValuesFit *fit, double log_density) {
    return 1 / (1 + exp(-fit->alpha * (log_density - fit->centre)));
}

/* --- Writing --- */

/* Millions of answers take few values, so each is written once, and a text gives each answer's place among
 * them. As a JSON array they would take gigabytes to parse. */
static void write_numbers(Arena *arena, cJSON *body, const char *key, const double *numbers, size_t count) {
    cJSON *object = cJSON_AddObjectToObject(body, key), *levels = cJSON_AddArrayToObject(object, "levels");
    Map places = {0};
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t known = places.count, place = map_number(arena, &places, &numbers[i], sizeof *numbers);
        if (place == known)
            cJSON_AddItemToArray(levels, cJSON_CreateNumber(numbers[i]));
        buffer_printf(&text, i ? " %zu" : "%zu", place);
    }
    cJSON_AddStringToObject(object, "places", buffer_string(&text));
    buffer_free(&text);
}

static cJSON *add_object(cJSON *array, const char *key, const char *name) {
    cJSON *object = json_append_object(array);
    cJSON_AddStringToObject(object, key, name);
    return object;
}

void values_fit_write(Arena *arena, const ValuesFit *fit, cJSON *body) {
    cJSON_AddStringToObject(body, "reference", fit->reference);
    cJSON_AddNumberToObject(body, "bandwidth", fit->bandwidth);
    cJSON_AddNumberToObject(body, "alpha", fit->alpha);
    cJSON_AddNumberToObject(body, "centre", fit->centre);
    cJSON_AddNumberToObject(body, "respondents", (double)fit->count);
    cJSON *features = cJSON_AddArrayToObject(body, "features"),
          *groups = cJSON_AddArrayToObject(body, "groups");
    for (size_t i = 0; i < fit->features.count; i++) {
        const Feature *feature = &fit->features.items[i];
        cJSON *object = add_object(features, "variable", feature->variable);
        cJSON_AddNumberToObject(object, feature->is_indicator ? "code" : "low", feature->low);
        if (!feature->is_indicator)
            cJSON_AddNumberToObject(object, "high", feature->high);
    }
    for (size_t i = 0; i < fit->groups.count; i++) {
        const GroupScore *group = &fit->groups.items[i];
        cJSON *object = add_object(groups, "name", group->name);
        cJSON_AddNumberToObject(object, "n", group->count);
        cJSON_AddNumberToObject(object, "score", group->score);
        cJSON_AddNumberToObject(object, "score_low", group->low);
        cJSON_AddNumberToObject(object, "score_high", group->high);
    }
    write_numbers(arena, body, "answers", fit->points, fit->count * fit->features.count);
    if (fit->weights)
        write_numbers(arena, body, "weights", fit->weights, fit->count);
}

/* --- Reading --- */

/* NULL unless there are exactly `count`, all from `least` to `most`. */
static double *read_numbers(Arena *arena, const cJSON *object, size_t count, double least, double most) {
    LIST(double) levels = {0};
    JSON_EACH(level, json_get(object, "levels")) {
        if (!cJSON_IsNumber(level) || !(level->valuedouble >= least && level->valuedouble <= most))
            return NULL;
        LIST_PUSH(arena, &levels, level->valuedouble);
    }
    const char *at = json_get_string(object, "places");
    if (!at || strlen(at) < count)
        return NULL;
    double *numbers = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        const size_t place = strtoul(at, &end, 10);
        if (end == at || place >= levels.count)
            return NULL;
        numbers[i] = levels.items[place];
        at = end;
    }
    return *at ? NULL : numbers;
}

static bool read_lists(Arena *arena, const cJSON *body, ValuesFit *fit) {
    JSON_EACH(object, json_get(body, "features")) {
        const bool is_indicator = json_get(object, "code") != NULL;
        const Feature feature = {json_get_string(object, "variable"), is_indicator,
                                 json_get_number(object, is_indicator ? "code" : "low", NAN),
                                 json_get_number(object, "high", NAN)};
        if (!feature.variable || !isfinite(feature.low) || (!is_indicator && !(feature.high > feature.low)))
            return false;
        LIST_PUSH(arena, &fit->features, feature);
    }
    JSON_EACH(object, json_get(body, "groups")) {
        LIST_PUSH(arena, &fit->groups,
                  (GroupScore){string_or(json_get_string(object, "name"), ""),
                               json_get_number(object, "n", 0), json_get_number(object, "score", NAN),
                               json_get_number(object, "score_low", NAN),
                               json_get_number(object, "score_high", NAN)});
    }
    return fit->features.count > 0;
}

bool values_fit_read(Arena *arena, const cJSON *body, ValuesFit *fit, Error *error) {
    *fit = (ValuesFit){.reference = json_get_string(body, "reference"),
                       .bandwidth = json_get_number(body, "bandwidth", NAN),
                       .alpha = json_get_number(body, "alpha", NAN),
                       .centre = json_get_number(body, "centre", NAN)};
    int32_t count = 0;
    const cJSON *weights = json_get(body, "weights");
    if (fit->reference && fit->bandwidth > 0 && fit->alpha > 0 && isfinite(fit->centre) &&
        json_integer(json_get(body, "respondents"), 1, INT32_MAX, &count) && read_lists(arena, body, fit)) {
        fit->count = (size_t)count;
        fit->points = read_numbers(arena, json_get(body, "answers"), fit->count * fit->features.count, 0, 1);
        fit->weights = weights ? read_numbers(arena, weights, fit->count, 0, INFINITY) : NULL;
    }
    return (fit->points && (!weights || fit->weights)) ||
           error_set(error, "the study's fit for `values` is damaged; make it again with `assay train STUDY "
                            "values SURVEY`");
}
