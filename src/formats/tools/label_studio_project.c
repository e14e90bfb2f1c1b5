/* Works out which field each of a Label Studio project's tags shows. A result names only its tag, which as a
 * rule has the name of its field. Where it has not, the quotes of all its regions tell. */
#include "label_studio_project.h"

#include "annotated.h"
#include "assay/base/strings.h"

#include <string.h>

/* No project has so many, and each region is looked up among them. */
enum { MOST_FITS = 1000 };

const cJSON *label_studio_annotations(const cJSON *task) {
    return json_get(task, json_get(task, "annotations") ? "annotations" : "completions");
}

bool result_is(const cJSON *result, const char *type) {
    return string_equal(json_get_string(result, "type"), type);
}

static bool is_labels(const cJSON *result) {
    return result_is(result, "labels") || result_is(result, "hypertextlabels");
}

bool result_is_region(const cJSON *results, const cJSON *result) {
    if (!result_is(result, "taxonomy") || !json_get(json_get(result, "value"), "start"))
        return is_labels(result);
    JSON_EACH(other, results) {
        if (is_labels(other) && cJSON_Compare(json_get(other, "id"), json_get(result, "id"), true))
            return false;
    }
    return true;
}

static const char *tag_of(const cJSON *result) {
    const char *name = string_or(json_get_string(result, "to_name"), "");
    return name + (*name == '$');
}

static bool is_quoted(Arena *arena, const cJSON *result, const cJSON *member) {
    const cJSON *value = json_get(result, "value");
    const char *quote = json_get_string(value, "text");
    Mark mark;
    Error ignored;
    if (!cJSON_IsString(member) || string_empty(quote))
        return false;
    if (json_get(value, "startOffset"))
        return strstr(member->valuestring, quote) != NULL;
    return mark_read(value, "start", "end", COUNTING_CHARS, &mark, &ignored) &&
           mark_find(arena, &mark, member->valuestring, &(Range){0});
}

static TagFit *find_fit(const Project *project, const char *tag, const char *field) {
    for (size_t i = 0; i < project->fits.count; i++)
        if (string_equal(project->fits.items[i].tag, tag) &&
            string_equal(project->fits.items[i].field, field))
            return &project->fits.items[i];
    return NULL;
}

static void survey_region(Arena *lasting, Arena *arena, Project *project, const cJSON *data,
                          const cJSON *result) {
    const char *tag = tag_of(result);
    bool is_told = false;
    JSON_EACH(member, cJSON_IsObject(data) ? data : NULL) {
        const bool fits = is_quoted(arena, result, member);
        if (!fits && !(cJSON_IsString(member) && string_equal(member->string, tag)))
            continue;
        is_told = true;
        TagFit *known = find_fit(project, tag, member->string);
        if (known)
            known->fits += fits;
        else if (project->fits.count < MOST_FITS)
            LIST_PUSH(lasting, &project->fits,
                      (TagFit){arena_string(lasting, tag), arena_string(lasting, member->string), fits});
    }
    project->has_unnamed_marks |= !is_told;
}

static bool survey_task(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)error;
    Project *project = state;
    const cJSON *const lists[] = {label_studio_annotations(json), json_get(json, "predictions")};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        JSON_EACH(annotation, lists[i]) {
            const cJSON *results = json_get(annotation, "result");
            JSON_EACH(result, results) {
                if (result_is_region(results, result))
                    survey_region(reading->arena, arena, project, json_get(json, "data"), result);
                project->has_ranker |= result_is(result, "ranker");
                project->has_results = true;
            }
        }
    }
    return true;
}

/* The tag's own name settles a tie. */
static int64_t weigh(const TagFit *fit) {
    return fit ? 2 * fit->fits + string_equal(fit->tag, fit->field) : 0;
}

bool project_survey(const Reading *reading, Project *project, Error *error) {
    Reading quiet = reading_quiet(reading);
    if (!reading_each_json(&quiet, reading->source, survey_task, project, error))
        return false;
    for (size_t i = 0; i < project->fits.count; i++) {
        const TagFit *fit = &project->fits.items[i];
        bool is_best = true;
        for (size_t j = 0; j < project->fits.count; j++)
            is_best &= !string_equal(project->fits.items[j].tag, fit->tag) ||
                       weigh(&project->fits.items[j]) <= weigh(fit);
        if (is_best)
            strings_add_unique(reading->arena, &project->marked, fit->field);
    }
    return true;
}

const cJSON *project_find_field(const Reading *reading, Arena *arena, const Project *project,
                                const cJSON *data, const cJSON *result, const char *output_key) {
    const char *tag = tag_of(result);
    const cJSON *best = NULL;
    int64_t most = 0;
    size_t texts = 0;
    bool is_tied = false;
    JSON_EACH(member, data) {
        const int64_t weight = cJSON_IsString(member) ? weigh(find_fit(project, tag, member->string)) : 0;
        texts += cJSON_IsString(member) != 0;
        if (weight == 0 || weight < most)
            continue;
        is_tied = weight == most;
        best = !is_tied || string_equal(member->string, output_key) ? member : best;
        most = weight;
    }
    if (is_tied || (!best && texts > 1))
        reading_note(
            reading,
            arena_printf(
                arena,
                "the quotes do not tell which field the tag \"%s\" shows, and it is taken to be \"%s\"", tag,
                best ? best->string : string_or(output_key, "")));
    return best;
}
