/* Label Studio's JSON export: tasks, each with its data, annotations and predictions. */
#include "annotated.h"
#include "assay/base/strings.h"
#include "tools_write.h"

#include <string.h>

/* The export lacks the project's configuration, so the whole file must tell what was asked. */
typedef struct {
    StringList marked; /* the fields that have spans */
    bool has_ranker;
} Project;

typedef struct {
    Reading *reading;
    Arena *arena;
    const Project *project;
    const cJSON *data;
    const char *source_key;
    StringList candidate_ids;
    Row row;
} Task;

/* One annotation's regions: the spans of the output, and the ranges of the source that they may link to. */
typedef struct {
    const char *rater, *note;
    SpanList spans, places;
    StringList span_ids, place_ids;
    size_t links;
} Answer;

static const cJSON *annotations_of(const cJSON *json) {
    return json_get(json, json_get(json, "annotations") ? "annotations" : "completions");
}

static bool is_minimal(const cJSON *json) {
    JSON_EACH(member, json_get(json, "annotation_id") ? json : NULL) {
        if (json_get(json_first(member), "labels") && json_get(json_first(member), "start"))
            return true;
    }
    return false;
}

static FileRole detect(const Sample *sample) {
    const cJSON *json = sample->row;
    const bool is_task =
        cJSON_IsObject(json_get(json, "data")) &&
        (cJSON_IsArray(annotations_of(json)) || cJSON_IsArray(json_get(json, "predictions")));
    return is_task || is_minimal(json) ? FILE_ITEMS : FILE_UNCLAIMED;
}

static bool is_type(const cJSON *result, const char *type) {
    return string_equal(json_get_string(result, "type"), type);
}

/* A result names a tag, which as a rule has the name of its field. Where it has not, the quote tells. */
static const cJSON *marked_field(Arena *arena, const cJSON *data, const cJSON *result) {
    const char *name = string_or(json_get_string(result, "to_name"), "");
    const cJSON *named = json_get(data, name + (*name == '$'));
    Mark mark;
    Error ignored;
    named = cJSON_IsString(named) ? named : NULL;
    if (!mark_read(json_get(result, "value"), "start", "end", COUNTING_CHARS, &mark, &ignored) ||
        mark_fits(arena, &mark, cJSON_GetStringValue(named)))
        return named;
    JSON_EACH(member, data) {
        if (mark_fits(arena, &mark, cJSON_GetStringValue(member)))
            return member;
    }
    return named;
}

static bool survey_task(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)error;
    Project *project = state;
    const cJSON *const lists[] = {annotations_of(json), json_get(json, "predictions")};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        JSON_EACH(annotation, lists[i]) {
            JSON_EACH(result, json_get(annotation, "result")) {
                const cJSON *field =
                    is_type(result, "labels") ? marked_field(arena, json_get(json, "data"), result) : NULL;
                if (field && field->string)
                    strings_add_unique(reading->arena, &project->marked, field->string);
                project->has_ranker |= is_type(result, "ranker");
            }
        }
    }
    return true;
}

/* --- Regions --- */

/* The place in the list, or its length. */
static size_t index_of(const StringList *ids, const char *id) {
    size_t i = 0;
    while (i < ids->count && !(id && string_equal(ids->items[i], id)))
        i++;
    return i;
}

static Span *find_region(const SpanList *spans, const StringList *ids, const char *id) {
    const size_t i = index_of(ids, id);
    return i < ids->count ? &spans->items[i] : NULL;
}

static const char *joined(Arena *arena, const cJSON *values, const char *separator) {
    const StringList strings = json_strings(arena, values);
    return strings.count ? strings_join(arena, &strings, separator) : NULL;
}

static bool read_region(const Task *task, const cJSON *result, Answer *answer, Error *error) {
    Arena *arena = task->arena;
    const Item *item = &task->row.item;
    const cJSON *value = json_get(result, "value"), *field = marked_field(arena, task->data, result);
    const char *text = field ? field->valuestring : item->output;
    const bool is_source = field && string_equal(field->string, task->source_key);
    if (!text || (!is_source && !string_equal(text, item->output))) {
        reading_note(
            task->reading,
            "a span is in neither the output nor the source, and is left out; --map output=FIELD chooses");
        return true;
    }
    Mark mark;
    Span span = {.label = annotated_label(joined(arena, json_get(value, "labels"), ", ")),
                 .note = joined(arena, json_get(json_get(result, "meta"), "text"), "\n"),
                 .score = score_of(json_get_number(result, "score", json_get_number(value, "score", NAN)))};
    if (!mark_read(value, "start", "end", COUNTING_CHARS, &mark, error) ||
        !mark_place(task->reading, arena, &mark, text, &span.range, error))
        return false;
    LIST_PUSH(arena, is_source ? &answer->places : &answer->spans, span);
    LIST_PUSH(arena, is_source ? &answer->place_ids : &answer->span_ids,
              json_scalar(arena, json_get(result, "id")));
    return true;
}

static void read_relation(const Task *task, const cJSON *result, Answer *answer) {
    Arena *arena = task->arena;
    const bool is_reversed = string_equal(json_get_string(result, "direction"), "left");
    const char *ids[2] = {json_scalar(arena, json_get(result, is_reversed ? "to_id" : "from_id")),
                          json_scalar(arena, json_get(result, is_reversed ? "from_id" : "to_id"))},
               *label = joined(arena, json_get(result, "labels"), ", ");
    Span *from = find_region(&answer->spans, &answer->span_ids, ids[0]),
         *to = find_region(&answer->spans, &answer->span_ids, ids[1]), *own = from ? from : to;
    const Span *place = find_region(&answer->places, &answer->place_ids, ids[from ? 1 : 0]);
    if (from && to) {
        annotated_relate(arena, from, to->range, label);
        if (string_equal(json_get_string(result, "direction"), "bi"))
            annotated_relate(arena, to, from->range, label);
    } else if (own && place) {
        LIST_PUSH(arena, &own->evidence, (Evidence){place->range, place->score});
        answer->links++;
    } else {
        reading_note(task->reading,
                     "a relation does not join a span of the output to another span, and is left out");
    }
}

/* --- Rankings --- */

static bool place_candidates(const Task *task, const cJSON *ids, int32_t place, int32_t step, int32_t *places,
                             Error *error) {
    JSON_EACH(id, ids) {
        const char *name = string_or(json_scalar(task->arena, id), "");
        const size_t i = index_of(&task->candidate_ids, name);
        if (i == task->candidate_ids.count)
            return error_input(error, "a ranking has the id \"%s\", which no list in \"data\" has", name);
        places[i] = place;
        place += step;
    }
    return true;
}

/* A list of ids, that list under the tag's name, or buckets. */
static bool read_ranking(Task *task, const cJSON *result, const char *rater, Error *error) {
    Arena *arena = task->arena;
    const char *name = string_or(json_get_string(result, "from_name"), "");
    const cJSON *ranker = json_get(json_get(result, "value"), "ranker"),
                *list = cJSON_IsArray(ranker) ? ranker : json_get(ranker, name);
    int32_t *places = ARENA_NEW(arena, int32_t, task->candidate_ids.count + 1);
    StringList buckets = strings_split(arena, options_get(task->reading->options, "buckets", ""), ',');
    if (!list && !buckets.count) {
        JSON_EACH(bucket, cJSON_IsObject(ranker) ? ranker : NULL) {
            if (!string_equal(bucket->string, "_"))
                LIST_PUSH(arena, &buckets, bucket->string);
        }
        reading_note(
            task->reading,
            arena_printf(arena,
                         "buckets are taken as ties, in the order %s; --option buckets=A,B gives the order",
                         strings_join(arena, &buckets, ", ")));
    }
    bool ok = place_candidates(task, list, 1, 1, places, error);
    for (size_t i = 0; ok && !list && i < buckets.count; i++)
        ok = place_candidates(task, json_get(ranker, buckets.items[i]), (int32_t)i + 1, 0, places, error);
    if (ok)
        annotated_add_ranks(arena, &task->row, rater, name, places);
    return ok;
}

/* Takes the list that is ranked out of the fields. */
static CandidateList take_candidates(Task *task, cJSON *fields) {
    Arena *arena = task->arena;
    CandidateList candidates = {0};
    JSON_EACH(list, fields) {
        if (!cJSON_IsArray(list) || !json_get(json_first(list), "id") ||
            !(task->project->has_ranker || string_equal(list->string, "candidates")))
            continue;
        JSON_EACH(entry, json_get(task->data, list->string)) {
            const char *key = json_get(entry, "body") ? "body" : json_get(entry, "html") ? "html" : "title";
            const cJSON *meta = annotated_without(arena, entry, arena_printf(arena, " id %s ", key));
            LIST_PUSH(
                arena, &candidates,
                (Candidate){string_or(json_get_string(entry, key), ""), json_first(meta) ? meta : NULL});
            LIST_PUSH(arena, &task->candidate_ids, json_scalar(arena, json_get(entry, "id")));
        }
        cJSON_DeleteItemFromObjectCaseSensitive(fields, arena_string(arena, list->string));
        break;
    }
    return candidates;
}

/* --- Annotations --- */

static bool read_result(Task *task, const cJSON *result, Answer *answer, Error *error) {
    Arena *arena = task->arena;
    const char *type = string_or(json_get_string(result, "type"), ""),
               *name = json_get_string(result, "from_name");
    const cJSON *value = json_get(result, "value");
    const bool is_choice =
                   is_type(result, "choices") || is_type(result, "rating") || is_type(result, "number"),
               is_text = is_type(result, "textarea");
    Span *span = find_region(&answer->spans, &answer->span_ids, json_scalar(arena, json_get(result, "id")));
    if (is_type(result, "ranker"))
        return read_ranking(task, result, answer->rater, error);
    if (is_type(result, "relation"))
        read_relation(task, result, answer);
    else if (span && is_text)
        *(string_equal(name, "reason") ? &span->reason : &span->note) =
            joined(arena, json_get(value, "text"), "\n");
    else if (span && is_choice)
        span->fine_label = joined(arena, json_get(value, type), ", ");
    else if (is_text && !json_get(value, "start"))
        answer->note = arena_printf(arena, "%s%s%s", string_or(answer->note, ""), answer->note ? "\n" : "",
                                    string_or(joined(arena, json_get(value, "text"), "\n"), ""));
    else if (is_choice && !json_get(value, "start"))
        annotated_add_label(arena, &task->row, answer->rater, name, json_get(value, type));
    else
        reading_note(task->reading, arena_printf(arena, "a result of the type \"%s\" is left out", type));
    return true;
}

/* Regions come first, since the other results may refer to them. */
static bool read_results(Task *task, const cJSON *annotation, Answer *answer, Error *error) {
    const cJSON *results = json_get(annotation, "result");
    if (!cJSON_IsArray(results))
        return error_input(error, "an annotation's \"result\" must be a list");
    JSON_EACH(result, results) {
        if (is_type(result, "labels") && !read_region(task, result, answer, error))
            return false;
    }
    JSON_EACH(result, results) {
        if (!is_type(result, "labels") && !read_result(task, result, answer, error))
            return false;
    }
    if (answer->links < answer->places.count)
        reading_note(task->reading,
                     "a span in the source has no relation to one in the output, and is left out");
    const cJSON *has_spans = json_get(annotation, "has_spans");
    const bool was_asked =
        has_spans ? cJSON_IsTrue(has_spans) : task->project->marked.count || !json_first(results);
    if (task->row.item.output && (answer->spans.count || was_asked))
        row_add_spans(task->arena, &task->row, answer->rater, answer->spans);
    return true;
}

static const char *annotator_of(Arena *arena, const cJSON *annotation) {
    const cJSON *by = json_get(annotation, "completed_by");
    const char *name = string_or(json_get_string(annotation, "rater"), json_get_string(by, "email")),
               *id = json_scalar(arena, cJSON_IsObject(by) ? json_get(by, "id") : by);
    return !string_empty(name) ? name : id ? arena_printf(arena, "annotator-%s", id) : NULL;
}

static bool read_annotation(Task *task, const cJSON *annotation, const char *rater, Origin origin,
                            Error *error) {
    VerdictList *verdicts = &task->row.verdicts;
    const size_t first = verdicts->count;
    Answer answer = {.rater = rater};
    if (cJSON_IsTrue(json_get(annotation, "was_cancelled")))
        annotated_add_skip(task->arena, &task->row, rater);
    else if (!read_results(task, annotation, &answer, error))
        return false;
    if (first == verdicts->count && answer.note)
        reading_note(task->reading, "an annotation has only free text, and is left out");
    for (size_t i = first; i < verdicts->count; i++) {
        verdicts->items[i].origin = origin;
        verdicts->items[i].note = i == first ? answer.note : NULL;
        verdicts->items[i].score = score_of(json_get_number(annotation, "score", NAN));
    }
    return true;
}

/* An annotation carries the prediction that it started from, and the task may list that one again. */
static bool read_prediction(Task *task, const cJSON *prediction, StringList *models, Error *error) {
    const char *version = json_scalar(task->arena, json_get(prediction, "model_version")),
               *model = string_empty(version) ? "prediction" : version;
    if (!json_get(prediction, "result") || strings_contain(models, model))
        return true;
    LIST_PUSH(task->arena, models, model);
    return read_annotation(task, prediction, model, ORIGIN_MACHINE, error);
}

static bool read_task(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    Task task = {.reading = reading, .arena = arena, .project = state, .data = json_get(json, "data")};
    if (is_minimal(json))
        return error_set(error,
                         "%s is Label Studio's JSON-MIN, which mixes the answers with the data; export the "
                         "project as JSON",
                         reading->source->name);
    if (!cJSON_IsObject(task.data))
        return error_input(error,
                           "the task has no \"data\", so there is no text that its annotations are about");
    cJSON *fields = json_copy(arena, task.data);
    if (!cJSON_GetObjectItemCaseSensitive(fields, "id") && json_get(json, "id"))
        json_set_copy(fields, "id", json_get(json, "id"));
    const CandidateList candidates = take_candidates(&task, fields);
    if (!annotated_read_item(reading, arena, fields, candidates.count ? NULL : &task.project->marked,
                             candidates, &task.row.item, &task.source_key, error))
        return false;
    row_keep_metadata(arena, json_get(json, "meta"), "", &task.row.item);
    StringList models = {0};
    JSON_EACH(prediction, json_get(json, "predictions")) {
        if (!read_prediction(&task, prediction, &models, error))
            return false;
    }
    JSON_EACH(annotation, annotations_of(json)) {
        if (!read_annotation(&task, annotation, annotator_of(arena, annotation), ORIGIN_IMPORTED, error) ||
            !read_prediction(&task, json_get(annotation, "prediction"), &models, error))
            return false;
    }
    if (json_first(json_get(json, "drafts")))
        reading_note(reading, "a draft is no answer, and is left out");
    return reading->take(reading, arena, &task.row, error);
}

static bool read_file(Reading *reading, Error *error) {
    Project project = {0};
    Reading survey = reading_quiet(reading);
    return reading_each_json(&survey, reading->source, survey_task, &project, error) &&
           reading_each_json(reading, reading->source, read_task, &project, error);
}

const Format format_label_studio = {
    .name = "label-studio",
    .summary = "Label Studio's tasks in JSON, with each rater's spans, labels and rankings",
    .has_set_per_file = true,
    .takes_map = true,
    .names_raters = true,
    .detect = detect,
    .read = read_file,
    .open_view = label_studio_open,
    .write_view = label_studio_write,
    .closing = "\n]\n",
};
