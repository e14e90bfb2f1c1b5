/* LettuceDetect's training data: a prompt, an answer and its labels. The source is inside the prompt. */
#include "formats/generic/own_rows.h"
#include "formats/generic/row_parts.h"
#include "formats/io/literal.h"
#include "formats/tools/tools_write.h"
#include "ragtruth.h"

#include "assay/base/strings.h"
#include "assay/core/synthetic.h"
#include "assay/formats/format.h"
#include "assay/formats/io/outline.h"
#include "assay/scorers/detector_prompt.h"

#include <string.h>

/* A prompt opens with `opening`. Its source starts after the first `lead` from there on and runs to the last
 * `close`; a question stands between the opening and `after_question`. */
typedef struct {
    const char *opening, *after_question, *lead, *close;
    bool is_record;
} Layout;

static const Layout layouts[] = {
    {"Briefly answer the following question:\n", "\nBear in mind that your response", "passages:\n",
     "\nIn case the passages do not contain", false},
    {"Summarize the following ", NULL, ":\n", "\noutput:", false},
    {"Instruction:\nWrite an objective overview", NULL, "Structured data:\n", "\nOverview:", true},
};

static FileRole detect(const Sample *sample) {
    const cJSON *json = sample->row, *labels = json_get(json, "labels");
    const bool has_spans =
        cJSON_IsArray(labels) && (!json_first(labels) || json_get(json_first(labels), "start"));
    const bool is_named = json_get(json, "task_type") && json_get(json, "dataset");
    return json_get(json, "prompt") && json_get(json, "answer") &&
                   ((has_spans && json_get(json, "task_type")) || is_named ||
                    (has_spans && cJSON_GetArraySize(json) == 3)) &&
                   !own_rows_have_source(json)
               ? FILE_ITEMS
               : FILE_UNCLAIMED;
}

static const char *find_last(const char *text, const char *part) {
    const char *last = NULL;
    for (const char *each = strstr(text, part); each; each = strstr(each + 1, part))
        last = each;
    return last;
}

static bool take_apart(Arena *arena, const Layout *layout, Item *item) {
    if (!string_starts(item->prompt, layout->opening))
        return false;
    const char *question = item->prompt + strlen(layout->opening);
    const char *rest = layout->after_question ? strstr(question, layout->after_question) : question;
    const char *lead = rest ? strstr(rest, layout->lead) : NULL;
    /* The lead ends the line that it is looked for in. */
    if (!lead || lead + strlen(layout->lead) - 1 != strchr(rest + 1, '\n'))
        return false;
    const char *start = lead + strlen(layout->lead), *end = find_last(start, layout->close);
    if (!end)
        return false;
    item->source = arena_copy(arena, start, (size_t)(end - start));
    const cJSON *record = layout->is_record ? literal_parse(arena, item->source) : NULL;
    if (json_first(record))
        item->source = outline_text(arena, record);
    if (layout->after_question) {
        item->question = arena_copy(arena, question, (size_t)(rest - question));
        ragtruth_mark_passages(arena, item);
    }
    return true;
}

static void find_source(const Reading *reading, Arena *arena, Item *item) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (take_apart(arena, &layouts[i], item))
            return;
    reading_note(reading, "a prompt is in no known layout, so all of it is taken as the source");
    item->source = item->prompt;
}

static bool read_labels(Arena *arena, const cJSON *labels, ImportRow *row, Error *error) {
    if (!ragtruth_read_labels(arena, labels, row, error))
        return false;
    if (json_get(row->item.meta, META_SYNTHETIC) && json_get_string(row->item.meta, "error")) {
        row->verdicts.items[0].rater = RATER_SYNTHETIC;
        row->verdicts.items[0].origin = ORIGIN_MACHINE;
    }
    SpanList *spans = &row->verdicts.items[0].spans;
    for (size_t i = 0; i < spans->count; i++) {
        Span *span = &spans->items[i];
        const char *coarse = ragtruth_coarse_label(span->label);
        span->fine_label = string_equal(coarse, span->label) ? span->fine_label : span->label;
        span->label = coarse;
    }
    return true;
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    ImportRow row = {.item = {.id = json_scalar(arena, json_get(json, "id")),
                              .lang = json_get_string(json, "language"),
                              .prompt = json_get_string(json, "prompt"),
                              .output = json_scalar(arena, json_get(json, "answer"))}};
    if (!row.item.prompt || !row.item.output)
        return error_input(error, "\"prompt\" and \"answer\" must be texts");
    find_source(reading, arena, &row.item);
    row_keep_metadata(arena, json, " id language prompt answer labels ", &row.item);
    const cJSON *labels = json_get(json, "labels");
    if (!labels)
        reading_note(reading, "a row without \"labels\" is taken as not judged, and not as clean");
    return (!labels || read_labels(arena, labels, &row, error)) && reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, NULL, error);
}

/* --- Writing --- */

/* The item's own where a detector would be given the like, and else the one that `classifier` builds. */
static const char *prompt_of(Arena *arena, const Item *item) {
    for (size_t i = 0; item->prompt && i < COUNT_OF(layouts); i++)
        if (string_equal(item->prompt, item->source) ||
            take_apart(arena, &layouts[i], &(Item){.prompt = item->prompt}))
            return item->prompt;
    const char *passages = detector_passages(arena, "passage", item);
    return string_empty(item->question)
               ? arena_printf(arena, DETECTOR_SUMMARY_PROMPT("%s"), passages)
               : arena_printf(arena, DETECTOR_QUESTION_PROMPT("%s", "%zu", "%s"), item->question,
                              MAX(item->passages.count, 1), passages);
}

static void add_labels(const Verdict *verdict, cJSON *json) {
    cJSON *labels = cJSON_AddArrayToObject(json, "labels");
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        const bool is_ragtruths =
            span->fine_label && string_equal(ragtruth_coarse_label(span->fine_label), span->label);
        cJSON *label = cJSON_CreateObject();
        cJSON_AddNumberToObject(label, "start", span->range.start_char);
        cJSON_AddNumberToObject(label, "end", span->range.end_char);
        cJSON_AddStringToObject(label, "label",
                                is_ragtruths ? span->fine_label : string_or(span->label, "hallucinated"));
        cJSON_AddItemToArray(labels, label);
    }
}

static bool write_view(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error) {
    (void)error;
    Arena *arena = writing->arena;
    const Verdict *verdict = verdicts_find(verdicts, "spans", writing->ref);
    verdict = verdict ? verdict : verdicts_find(verdicts, "spans", RATER_SYNTHETIC);
    if (!item->output || string_empty(item->source) || !verdict) {
        writing_note(writing, item,
                     verdict
                         ? "an item without a source and an output is left out"
                         : arena_printf(arena, "an item that %s has not judged is left out", writing->ref));
        return true;
    }
    if (verdict_unplaced_count(verdict)) {
        writing_note(writing, item, "an item whose verdict has a quote that is not in the text is left out");
        return true;
    }
    const Option usual[] = {{"split", "train"},
                            {"task_type", string_empty(item->question) ? "Summary" : "QA"},
                            {"dataset", item->set},
                            {META_SYNTHETIC, NULL},
                            {"error", NULL}};
    cJSON *json = json_new_object(arena);
    cJSON_AddStringToObject(json, "prompt", prompt_of(arena, item));
    cJSON_AddStringToObject(json, "answer", item->output);
    add_labels(tools_drop_citations(writing, item, verdict), json);
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        const char *value = string_or(json_get_string(item->meta, usual[i].key), usual[i].value);
        if (value)
            cJSON_AddStringToObject(json, usual[i].key, value);
    }
    cJSON_AddStringToObject(json, "language", string_or(item->lang, "en"));
    buffer_add_string(writing->text, writing->written++ ? ",\n" : "\n");
    json_write(writing->text, json);
    return true;
}

static void write_opening(Buffer *text) {
    buffer_add_byte(text, '[');
}

const Format format_lettucedetect = {
    .name = "lettucedetect",
    .summary = "LettuceDetect's prompts, answers and labels",
    .detect = detect,
    .read = read_file,
    .write_opening = write_opening,
    .closing = "\n]\n",
    .write_view = write_view,
};
