/* Label Studio's JSON export: tasks, each with its data, annotations and predictions. */
#include "annotated.h"
#include "assay/base/strings.h"
#include "formats/generic/columns.h"
#include "label_studio_project.h"
#include "tools_write.h"

#include <string.h>

typedef struct {
    Reading *reading;
    Arena *arena;
    const Project *project;
    const cJSON *data;
    TextKeys keys;
    StringList candidate_ids;
    ImportRow row;
} Task;

/* One annotation's regions: the spans of the output, and the ranges of the source that they may link to. */
typedef struct {
    const char *rater, *note;
    SpanList spans, places;
    StringList span_ids, place_ids;
    size_t links;
    bool has_lost; /* a region that was left out */
} Answer;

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
        (cJSON_IsArray(label_studio_annotations(json)) || cJSON_IsArray(json_get(json, "predictions")));
    return is_task || is_minimal(json) ? FILE_ITEMS : FILE_UNCLAIMED;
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

/* A taxonomy's choices are paths. */
static cJSON *choices_of(Arena *arena, const cJSON *result) {
    const cJSON *given = json_get(json_get(result, "value"), string_or(json_get_string(result, "type"), ""));
    if (!result_is(result, "taxonomy"))
        return given ? json_copy(arena, given) : NULL;
    cJSON *choices = json_new_array(arena);
    JSON_EACH(path, given) {
        cJSON_AddItemToArray(choices, cJSON_CreateString(string_or(joined(arena, path, " > "), "")));
    }
    return choices;
}

/* A region of HTML counts from the start of a text between two tags, so it is the one that has its quote
 * there. */
static bool place_in_html(Arena *arena, const cJSON *value, const char *html, Range *range, Error *error) {
    Mark mark;
    size_t fits = 0;
    int32_t start_char = 0;
    if (!mark_read(value, "startOffset", "endOffset", COUNTING_UTF16, &mark, error))
        return false;
    for (const char *at = html; *at;) {
        const size_t size = strcspn(at, "<"), tag_size = strcspn(at + size, ">");
        const char *node = arena_copy(arena, at, size);
        Range found;
        if (mark_find(arena, &mark, node, &found) && fits++ == 0)
            *range = (Range){start_char + found.start_char, start_char + found.end_char};
        const char *passed = arena_copy(arena, at, size + tag_size + (at[size + tag_size] != '\0'));
        start_char += text_length_char(passed);
        at += strlen(passed);
    }
    return (fits == 1 && string_equal(json_get_string(value, "start"), json_get_string(value, "end"))) ||
           error_input(error,
                       "a span counts in the rendered page, and its place in the HTML cannot be determined; "
                       "label plain text with the Text tag");
}

static bool read_region(const Task *task, const cJSON *result, Answer *answer, Error *error) {
    Arena *arena = task->arena;
    const Item *item = &task->row.item;
    const cJSON *value = json_get(result, "value"),
                *field = project_find_field(task->reading, arena, task->project, task->data, result,
                                            task->keys.output);
    const char *text = field ? field->valuestring : item_target(item);
    const bool is_source = field && string_equal(field->string, task->keys.source);
    if (!item->output || (!is_source && !string_equal(text, item->output))) {
        reading_note(
            task->reading,
            "a span is in neither the output nor the source, and is left out; --map output=FIELD chooses");
        answer->has_lost = true;
        return true;
    }
    Mark mark;
    Span span = {.label = annotated_label(joined(arena, choices_of(arena, result), ", ")),
                 .note = joined(arena, json_get(json_get(result, "meta"), "text"), "\n"),
                 .score = score_of(json_get_number(result, "score", json_get_number(value, "score", NAN)))};
    if (json_get(value, "startOffset")
            ? !place_in_html(arena, value, text, &span.range, error)
            : !mark_read(value, "start", "end", COUNTING_CHARS, &mark, error) ||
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

static void leave_out(const Task *task, const cJSON *result, Answer *answer) {
    const char *type = string_or(json_get_string(result, "type"), "");
    reading_note(task->reading, arena_printf(task->arena, "a result of the type \"%s\" is left out", type));
    answer->has_lost |= string_ends(type, "labels") || json_get(json_get(result, "value"), "start");
}

static bool read_result(Task *task, const cJSON *result, Answer *answer, Error *error) {
    Arena *arena = task->arena;
    const char *name = json_get_string(result, "from_name");
    const cJSON *value = json_get(result, "value");
    const bool is_choice = result_is(result, "choices") || result_is(result, "rating") ||
                           result_is(result, "number") || result_is(result, "taxonomy"),
               is_text = result_is(result, "textarea");
    Span *span = find_region(&answer->spans, &answer->span_ids, json_scalar(arena, json_get(result, "id")));
    if (result_is(result, "ranker"))
        return read_ranking(task, result, answer->rater, error);
    if (result_is(result, "relation"))
        read_relation(task, result, answer);
    else if (span && is_text)
        *(string_equal(name, "reason") ? &span->reason : &span->note) =
            joined(arena, json_get(value, "text"), "\n");
    else if (span && is_choice)
        span->fine_label = joined(arena, choices_of(arena, result), ", ");
    else if (is_text && !json_get(value, "start"))
        answer->note = arena_printf(arena, "%s%s%s", string_or(answer->note, ""), answer->note ? "\n" : "",
                                    string_or(joined(arena, json_get(value, "text"), "\n"), ""));
    else if (is_choice && !json_get(value, "start"))
        annotated_add_label(arena, &task->row, answer->rater, name, choices_of(arena, result));
    else
        leave_out(task, result, answer);
    return true;
}

/* Regions come first, since the other results may refer to them. */
static bool read_results(Task *task, const cJSON *annotation, Answer *answer, Error *error) {
    const cJSON *results = json_get(annotation, "result");
    if (!cJSON_IsArray(results))
        return error_input(error, "an annotation's \"result\" must be a list");
    JSON_EACH(result, results) {
        if (result_is_region(results, result) && !read_region(task, result, answer, error))
            return false;
    }
    JSON_EACH(result, results) {
        if (!result_is_region(results, result) && !read_result(task, result, answer, error))
            return false;
    }
    if (answer->links < answer->places.count) {
        reading_note(task->reading,
                     "a span in the source has no relation to one in the output, and is left out");
        answer->has_lost = true;
    }
    /* To mark nothing is an answer only where there was something to mark the output with. */
    const Project *project = task->project;
    const cJSON *has_spans = json_get(annotation, "has_spans");
    const bool was_asked = has_spans ? cJSON_IsTrue(has_spans)
                                     : !project->has_results || project->has_unnamed_marks ||
                                           strings_contain(&project->marked, task->keys.output);
    if (task->row.item.output && (answer->spans.count || answer->has_lost || was_asked))
        row_add_kept_spans(task->reading, task->arena, &task->row, answer->rater, answer->spans,
                           answer->has_lost);
    else if (!json_first(results))
        reading_note(task->reading,
                     "an empty annotation is left out, as nobody in the file marked the output");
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
    if (cJSON_IsTrue(json_get(annotation, "was_cancelled")) || cJSON_IsTrue(json_get(annotation, "skipped")))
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

/* A task whose text was uploaded or is in storage has only its address. A model may answer with a web
 * address, and a source may be cited by one, so those count only in a field that has no usual name. */
static bool check_text(Arena *arena, const char *key, const char *text, Error *error) {
    static const char *const stores[] = {"/data/upload/", "/data/local-files/", "/storage-data/", "s3://",
                                         "gs://",         "azure-blob://"};
    if (!key || !text || strchr(text, '\n'))
        return true;
    bool is_address = (string_starts(text, "http://") || string_starts(text, "https://")) &&
                      !strchr(text, ' ') &&
                      (string_equal(key, "text") || field_of_column(arena, key) == FIELD_COUNT ||
                       string_ends(text, ".txt"));
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        is_address |= string_starts(text, stores[i]);
    return !is_address || error_input(error,
                                      "\"%s\" is the address of a file (%.80s), whose text the export lacks; "
                                      "put the text in its place",
                                      key, text);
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
                             candidates, &task.row.item, &task.keys, error) ||
        !check_text(arena, task.keys.output, item_target(&task.row.item), error) ||
        !check_text(arena, task.keys.source, task.row.item.source, error))
        return false;
    row_keep_metadata(arena, json_get(json, "meta"), "", &task.row.item);
    StringList models = {0};
    JSON_EACH(prediction, json_get(json, "predictions")) {
        if (!read_prediction(&task, prediction, &models, error))
            return false;
    }
    JSON_EACH(annotation, label_studio_annotations(json)) {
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
    return project_survey(reading, &project, error) &&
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
