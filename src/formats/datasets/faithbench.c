/* FaithBench: a batch of summaries in each file, with several annotators' spans and links to the source. */
#include "formats/generic/row_parts.h"

#include "assay/base/strings.h"
#include "assay/formats/format.h"

#include <string.h>
#include <strings.h>

/* The files do not say who read what. Someone with spans on one sample in this many was given the whole
 * batch; below that, they only looked in, and their silence is no verdict. */
enum { READER_SAMPLES = 10 };

typedef struct {
    const char *name;
    size_t samples; /* that they marked */
} Annotator;

typedef struct {
    LIST(Annotator) annotators;
    size_t samples;
} Batch;

static bool is_sample(const cJSON *json) {
    return json_get(json, "sample_id") && json_get(json, "summary") && json_get(json, "source") &&
           cJSON_IsArray(json_get(json, "annotations"));
}

static FileRole detect(const Sample *sample) {
    return is_sample(sample->row) || is_sample(json_first(json_get(sample->row, "samples"))) ? FILE_ITEMS
                                                                                             : FILE_UNCLAIMED;
}

/* One person can have several ids, so the name comes first. */
static const char *annotator_of(Arena *arena, const cJSON *annotation) {
    static const char *const keys[] = {"annotator_name", "annotator_id", "annotator"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = json_scalar(arena, json_get(annotation, keys[i]));
        if (!string_empty(name))
            return name;
    }
    return NULL;
}

/* --- Who read the batch --- */

static void count_sample(Arena *lasting, Arena *arena, const cJSON *sample, Batch *batch) {
    StringList names = {0};
    JSON_EACH(annotation, json_get(sample, "annotations")) {
        const char *name = annotator_of(arena, annotation);
        if (name)
            strings_add_unique(arena, &names, name);
    }
    for (size_t i = 0; i < names.count; i++) {
        size_t place = 0;
        while (place < batch->annotators.count &&
               !string_equal(batch->annotators.items[place].name, names.items[i]))
            place++;
        if (place == batch->annotators.count)
            LIST_PUSH(lasting, &batch->annotators, (Annotator){arena_string(lasting, names.items[i]), 0});
        batch->annotators.items[place].samples++;
    }
    batch->samples++;
}

static bool count_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)error;
    const cJSON *samples = json_get(json, "samples");
    if (!samples)
        count_sample(reading->arena, arena, json, state);
    JSON_EACH(sample, samples) {
        count_sample(reading->arena, arena, sample, state);
    }
    return true;
}

/* --- Annotations --- */

/* An annotation may carry several labels; the gravest names the span. */
static const char *coarse_label(const StringList *labels, bool *is_unwanted) {
    static const char *const by_gravity[][2] = {
        {"Unwanted.Intrinsic", LABEL_CONFLICT}, {"Unwanted.Instrinsic", LABEL_CONFLICT},
        {"Unwanted.Extrinsic", LABEL_BASELESS}, {"Unwanted", "unwanted"},
        {"Questionable", "questionable"},       {"Benign", "benign"}};
    for (size_t i = 0; i < COUNT_OF(by_gravity); i++) {
        for (size_t j = 0; j < labels->count; j++) {
            if (strncasecmp(labels->items[j] + strspn(labels->items[j], " "), by_gravity[i][0],
                            strlen(by_gravity[i][0])) == 0) {
                *is_unwanted = string_starts(by_gravity[i][0], "Unwanted");
                return by_gravity[i][1];
            }
        }
    }
    return NULL;
}

static bool read_link(Arena *arena, const cJSON *annotation, const Item *item, Span *span, Error *error) {
    Evidence link = {0};
    if (!json_get(annotation, "source_start"))
        return true;
    if (!row_read_range(annotation, "source_start", "source_end", &link.range, error))
        return false;
    const char *quote = json_get_string(annotation, "source_span");
    if (quote && !string_equal(quote, text_slice(arena, item->source, link.range)))
        return error_input(error, "the source's %d-%d is not what \"source_span\" quotes",
                           link.range.start_char, link.range.end_char);
    LIST_PUSH(arena, &span->evidence, link);
    return true;
}

static bool read_span(Arena *arena, const cJSON *annotation, const Item *item, Span *span, bool *is_unwanted,
                      Error *error) {
    const StringList labels = json_strings(arena, json_get(annotation, "label"));
    for (size_t i = 0; i < labels.count; i++)
        labels.items[i] = string_trim(arena, labels.items[i]);
    const char *note = json_get_string(annotation, "note"), *annotator = annotator_of(arena, annotation);
    *span = (Span){.label = coarse_label(&labels, is_unwanted),
                   .fine_label = labels.count ? strings_join(arena, &labels, ", ") : NULL,
                   .note = string_empty(note) ? NULL : note};
    if (annotator) {
        cJSON *extra = json_new_object(arena);
        json_set(extra, "annotator", cJSON_CreateString(annotator));
        span->extra = extra;
    }
    row_quote_span(arena, span, json_get_string(annotation, "summary_span"));
    return row_read_range(annotation, "summary_start", "summary_end", &span->range, error) &&
           read_link(arena, annotation, item, span, error);
}

static void add_annotators(const Reading *reading, Arena *arena, const Batch *batch, const SpanList *pooled,
                           const StringList *with_losses, ImportRow *row) {
    for (size_t i = 0; i < batch->annotators.count; i++) {
        const Annotator *annotator = &batch->annotators.items[i];
        SpanList own = {0};
        for (size_t j = 0; j < pooled->count; j++)
            if (string_equal(json_get_string(pooled->items[j].extra, "annotator"), annotator->name))
                LIST_PUSH(arena, &own, pooled->items[j]);
        if (own.count || annotator->samples * READER_SAMPLES >= batch->samples)
            row_add_kept_spans(reading, arena, row, annotator->name, own,
                               strings_contain(with_losses, annotator->name));
    }
}

static bool read_annotations(const Reading *reading, Arena *arena, const cJSON *annotations,
                             const Batch *batch, ImportRow *row, Error *error) {
    if (!cJSON_IsArray(annotations))
        return error_input(error, "\"annotations\" must be a list, and [] for a summary without spans");
    SpanList gold = {0}, pooled = {0};
    StringList with_losses = {0};
    bool has_lost_gold = false;
    JSON_EACH(annotation, annotations) {
        Span span;
        bool is_unwanted = false;
        if (!json_get(annotation, "summary_start") && json_get(annotation, "source_start")) {
            reading_note(reading, "an annotation marks the source alone, and is left out");
            const StringList labels = json_strings(arena, json_get(annotation, "label"));
            coarse_label(&labels, &is_unwanted);
            has_lost_gold |= is_unwanted;
            LIST_PUSH(arena, &with_losses, string_or(annotator_of(arena, annotation), ""));
            continue;
        }
        if (!read_span(arena, annotation, &row->item, &span, &is_unwanted, error))
            return false;
        if (span.fine_label && !span.label)
            reading_note(reading, "a label is none of FaithBench's, and its span is not gold's");
        LIST_PUSH(arena, &pooled, span);
        if (is_unwanted)
            LIST_PUSH(arena, &gold, span);
    }
    row_add_kept_spans(reading, arena, row, RATER_GOLD, gold, has_lost_gold);
    Verdict *all = row_add_kept_spans(reading, arena, row, RATER_POOLED, pooled, with_losses.count > 0);
    /* Derived from the annotators, so it must not pass for one more of them. */
    if (all)
        all->origin = ORIGIN_MACHINE;
    add_annotators(reading, arena, batch, &pooled, &with_losses, row);
    return true;
}

/* --- Samples --- */

static bool read_sample(Reading *reading, Arena *arena, const cJSON *json, const Batch *batch, Error *error) {
    const cJSON *metadata = json_get(json, "metadata"), *annotations = json_get(json, "annotations");
    /* sample_id restarts in each batch. Without the lasting id, one is made from the texts. */
    ImportRow row = {.item = {.id = json_scalar(arena, json_get(metadata, "raw_sample_id")),
                              .lang = string_or(reading->lang, "en"),
                              .source = json_get_string(json, "source"),
                              .output = json_get_string(json, "summary")}};
    if (!row.item.source || !row.item.output)
        return error_input(error, "\"source\" and \"summary\" must be texts");
    row_keep_metadata(arena, metadata, " raw_sample_id summarizer ", &row.item);
    row_keep_metadata(arena, json, " source summary annotations metadata ", &row.item);
    if (json_get(metadata, "summarizer"))
        json_set_copy(row.item.meta, "model", json_get(metadata, "summarizer"));
    return (!annotations || read_annotations(reading, arena, annotations, batch, &row, error)) &&
           reading->take(reading, arena, &row, error);
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    const cJSON *samples = json_get(json, "samples");
    if (!samples)
        return read_sample(reading, arena, json, state, error);
    size_t number = 0;
    JSON_EACH(sample, samples) {
        number++;
        const bool ok = read_sample(reading, arena, sample, state, error) ||
                        error_prefix(error, "entry %zu of \"samples\"", number);
        if (!reading_settle(reading, reading->source, reading->line, ok, error))
            return false;
    }
    return true;
}

static bool read_file(Reading *reading, Error *error) {
    Batch batch = {0};
    Reading survey = reading_quiet(reading);
    return reading_each_json(&survey, reading->source, count_row, &batch, error) &&
           reading_each_json(reading, reading->source, read_row, &batch, error);
}

const Format format_faithbench = {
    .name = "faithbench",
    .summary = "FaithBench's batches, or their directory",
    .set = "faithbench",
    .detect = detect,
    .read = read_file,
};
