/* RAGTruth: responses with labelled spans in one file, joined on source_id to their sources in another. */
#include "ragtruth.h"

#include "assay/base/files.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "assay/formats/format.h"
#include "assay/formats/io/outline.h"
#include "formats/generic/own_rows.h"
#include "formats/tools/tools_write.h"

#include <string.h>

typedef struct {
    Map places;         /* source_id to a place in `sources` */
    LIST(Item) sources; /* each holds the part of an item that its responses share */
    bool has_sources;
    int64_t unlabelled;
} Corpus;

static FileRole detect(const Sample *sample) {
    const cJSON *json = sample->row;
    if (!json_get(json, "source_id") || json_get(json, "output") ||
        (!json_get(json, "source_info") && own_rows_have_source(json)))
        return FILE_UNCLAIMED;
    return json_get(json, "response")      ? FILE_ITEMS
           : json_get(json, "source_info") ? FILE_COMPANION
                                           : FILE_UNCLAIMED;
}

/* Copies the members that have no place of their own in an item. */
static void keep_metadata(Arena *arena, const cJSON *json, Item *item) {
    const char *taken[] = {"id",     "response",  "labels",           "source_info",
                           "prompt", "source_id", "source_is_missing"};
    item->meta = item->meta ? item->meta : json_new_object(arena);
    JSON_EACH(member, json) {
        if (!strings_contain(&(StringList){.items = taken, .count = COUNT_OF(taken)}, member->string))
            json_set_copy(item->meta, member->string, member);
    }
}

/* --- Sources --- */

static const char *find_heading(const char *text, const char *heading) {
    for (const char *each = strstr(text, heading); each; each = strstr(each + 1, heading))
        if (each == text || each[-1] == '\n')
            return each;
    return NULL;
}

/* The passages stand in one string, each on a line that starts "passage N:". A range takes in the heading,
 * which responses cite. */
void ragtruth_mark_passages(Arena *arena, Item *item) {
    const char *source = item->source, *start = find_heading(source, "passage 1:");
    while (start) {
        const char *next =
            find_heading(start + 1, arena_printf(arena, "passage %zu:", item->passages.count + 2));
        const char *end = next ? next : start + strlen(start);
        while (strchr(" \r\n", end[-1]))
            end--;
        const Range range = {text_char_of_byte(source, (size_t)(start - source)),
                             text_char_of_byte(source, (size_t)(end - source))};
        LIST_PUSH(arena, &item->passages, (SourcePassage){.range = range});
        start = next;
    }
}

/* Nothing in the item borrows from `json`. */
static bool read_source(Arena *arena, const cJSON *json, Item *item, Error *error) {
    const cJSON *info = json_get(json, "source_info");
    const char *question = json_get_string(info, "question"), *passages = json_get_string(info, "passages");
    if (!cJSON_IsString(info) && !json_first(info))
        return error_input(error, "\"source_info\" must be a text or a record");
    if (cJSON_IsArray(json_get(info, "passages")) && !json_first(json_get(info, "passages")))
        passages = "";
    if (question && passages && cJSON_GetArraySize(info) == 2) {
        item->question = arena_string(arena, question);
        item->source = arena_string(arena, passages);
        ragtruth_mark_passages(arena, item);
    } else {
        item->source =
            cJSON_IsString(info) ? arena_string(arena, info->valuestring) : outline_text(arena, info);
    }
    if (json_get(json, "source_is_missing") && !*item->source)
        item->source = NULL;
    item->prompt = arena_string(arena, json_get_string(json, "prompt"));
    keep_metadata(arena, json, item);
    return true;
}

static bool read_source_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    Corpus *corpus = state;
    const char *id = json_scalar(arena, json_get(json, "source_id"));
    if (string_empty(id))
        return error_input(error, "a source needs a \"source_id\"");
    const int64_t *known = map_find_string(&corpus->places, id);
    Item item = {0};
    if (!read_source(known ? arena : reading->arena, json, &item, error))
        return false;
    if (known)
        return uid_equal(item_content_hash(&item), item_content_hash(&corpus->sources.items[*known])) ||
               error_input(error, "the source_id %s occurs twice, with different texts", id);
    *map_put_string(reading->arena, &corpus->places, id) = (int64_t)corpus->sources.count;
    LIST_PUSH(reading->arena, &corpus->sources, item);
    return true;
}

static bool share_folder(Arena *arena, const Source *a, const Source *b) {
    return a->path && b->path && string_equal(path_folder(arena, a->path), path_folder(arena, b->path));
}

/* The sources that were given from the responses' own folder; else all that were given; else the file that
 * has the usual name beside the responses. */
static bool find_source_files(Reading *reading, SourceList *files, Error *error) {
    static const char *const usual_names[] = {"source_info.jsonl", "source_info.jsonl.gz", "source_info.json",
                                              "source_info.json.gz"};
    Arena *arena = reading->arena;
    for (size_t i = 0; i < reading->companions.count; i++)
        if (share_folder(arena, reading->source, reading->companions.items[i]))
            LIST_PUSH(arena, files, reading->companions.items[i]);
    if (files->count == 0)
        *files = (SourceList){.items = reading->companions.items, .count = reading->companions.count};
    for (size_t i = 0; files->count == 0 && reading->source->path && i < COUNT_OF(usual_names); i++) {
        const char *path =
            arena_printf(arena, "%s/%s", path_folder(arena, reading->source->path), usual_names[i]);
        if (!file_exists(path))
            continue;
        const Source *file = source_of_path(arena, path, NULL, error);
        if (!file)
            return false;
        LIST_PUSH(arena, files, file);
    }
    return true;
}

/* --- Responses --- */

const char *ragtruth_coarse_label(const char *label) {
    return !label                          ? NULL
           : strcasestr(label, "conflict") ? LABEL_CONFLICT
           : strcasestr(label, "baseless") ? LABEL_BASELESS
                                           : label;
}

/* A label in a span's shape. */
static cJSON *as_span(const cJSON *label) {
    cJSON *span = cJSON_CreateObject();
    JSON_EACH(member, cJSON_IsObject(label) ? label : NULL) {
        const bool is_type = string_equal(member->string, "label_type");
        const bool is_comment = string_equal(member->string, "meta") && cJSON_IsString(member);
        if (!cJSON_IsNull(member))
            json_set_copy(span, is_type ? "fine_label" : is_comment ? "reason" : member->string, member);
    }
    const char *coarse = ragtruth_coarse_label(json_get_string(label, "label_type"));
    if (coarse)
        json_set(span, "label", cJSON_CreateString(coarse));
    json_sort_keys(span);
    return span;
}

bool ragtruth_read_labels(Arena *arena, const cJSON *labels, ImportRow *row, Error *error) {
    if (!cJSON_IsArray(labels))
        return error_input(error, "\"labels\" must be a list, and [] for a response without spans");
    cJSON *json = json_new_object(arena), *spans = cJSON_AddArrayToObject(json, "spans");
    JSON_EACH(label, labels) {
        cJSON_AddItemToArray(spans, as_span(label));
    }
    Verdict verdict;
    if (!verdict_read(arena, json, &verdict, error))
        return false;
    verdict.rater = RATER_GOLD;
    LIST_PUSH(arena, &row->verdicts, verdict);
    return true;
}

static bool join_source(const Reading *reading, Arena *arena, const Corpus *corpus, const cJSON *json,
                        Item *item, Error *error) {
    const char *id = json_scalar(arena, json_get(json, "source_id"));
    if (string_empty(id))
        return error_input(error, "a response needs a \"source_id\"");
    const int64_t *place = map_find_string(&corpus->places, id);
    if (json_get(json, "source_info")) {
        if (!read_source(arena, json, item, error))
            return false;
    } else if (place) {
        *item = corpus->sources.items[*place];
        item->meta = json_copy(arena, item->meta);
        item->prompt = string_or(json_get_string(json, "prompt"), item->prompt);
        keep_metadata(arena, json, item);
    } else if (corpus->has_sources) {
        return error_input(error, "no source has the source_id %s", id);
    } else {
        return error_set(error,
                         "%s holds RAGTruth's responses without their sources; put source_info.jsonl "
                         "beside it, or name both files",
                         reading->source->name);
    }
    json_set(item->meta, "source_id", cJSON_CreateString(id));
    return true;
}

static bool read_response(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    Corpus *corpus = state;
    ImportRow row = {.kind = ROW_ITEM};
    if (!join_source(reading, arena, corpus, json, &row.item, error))
        return false;
    row.item.id = json_scalar(arena, json_get(json, "id"));
    row.item.lang = string_or(reading->lang, "en");
    row.item.output = json_scalar(arena, json_get(json, "response"));
    if (!row.item.output)
        return error_input(error, "\"response\" must be a text");
    const cJSON *labels = json_get(json, "labels");
    if ((labels && !ragtruth_read_labels(arena, labels, &row, error)) ||
        !reading->take(reading, arena, &row, error))
        return false;
    corpus->unlabelled += !labels;
    return true;
}

static bool read_file(Reading *reading, Error *error) {
    Corpus corpus = {0};
    SourceList files = {0};
    bool ok = find_source_files(reading, &files, error);
    corpus.has_sources = files.count > 0;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = reading_each_json(reading, files.items[i], read_source_row, &corpus, error);
    ok = ok && reading_each_json(reading, reading->source, read_response, &corpus, error);
    if (ok && corpus.unlabelled)
        progress_warn(reading->progress, "%s: %s without \"labels\", taken as not judged and not as clean",
                      reading->source->name, string_counted(reading->arena, corpus.unlabelled, "response"));
    return ok;
}

const Format format_ragtruth = {
    .name = "ragtruth",
    .summary = "RAGTruth's response.jsonl and source_info.jsonl, or their directory",
    .set = "ragtruth",
    .main_file = "response.jsonl",
    .detect = detect,
    .read = read_file,
    .repeats_items = true,
    .write_view = ragtruth_write,
    .companion_file = "source_info.jsonl",
};
