/* One CSV table for pandas and R: a row for each span, each ranked candidate and each other verdict. */
#include "assay/base/strings.h"
#include "assay/core/table/table.h"
#include "assay/core/tags.h"
#include "assay/formats/format.h"
#include "assay/tasks/tasks.h"
#include "assay/text/slicer.h"
#include "formats/tools/tools_write.h"

typedef enum {
    CELL_SET,
    CELL_ID,
    CELL_KIND,
    CELL_LANG,
    CELL_RATER,
    CELL_TASK,
    CELL_OF,
    CELL_PART,
    CELL_REPEAT,
    CELL_STATUS,
    CELL_VALUE,
    CELL_SCORE,
    CELL_SECONDS,
    CELL_FLAGGED,
    CELL_NOTE,
    CELL_SPANS,
    CELL_START,
    CELL_STOP,
    CELL_SPAN_TEXT,
    CELL_SPAN_LABEL,
    CELL_SPAN_SCORE,
    CELL_CANDIDATE,
    CELL_QUESTION,
    CELL_TEXT,
    CELL_COUNT
} FlatColumn;

static const char header[] =
    "set,id,kind,lang,rater,task,of,part,repeat,status,value,score,seconds,flagged,note,"
    "spans,start,end,span_text,span_label,span_score,candidate,question,text";

typedef struct {
    const char *cells[CELL_COUNT];
} Line;

static void open_view(Writing *writing) {
    buffer_add_string(writing->text, header);
    for (size_t i = 0; i < writing->meta_keys.count; i++) {
        buffer_add_byte(writing->text, ',');
        table_write_csv_cell(
            writing->text, arena_printf(writing->notes.arena, "meta.%s", writing->meta_keys.items[i]), false);
    }
    buffer_add_byte(writing->text, '\n');
}

/* A negative number is no formula, and a guard before it would make its whole column text. */
static bool is_guarded(const Writing *writing, const char *cell) {
    double number = 0;
    return !writing->is_unguarded && table_cell_needs_guard(cell) &&
           !(*cell == '-' && string_to_number(cell, &number));
}

static void write_cell(const Writing *writing, const char *cell) {
    if (cell)
        table_write_csv_cell(writing->text, cell, is_guarded(writing, cell));
}

static void write_line(const Writing *writing, const Item *item, const Line *line) {
    for (size_t i = 0; i < CELL_COUNT; i++) {
        if (i)
            buffer_add_byte(writing->text, ',');
        write_cell(writing, line->cells[i]);
    }
    for (size_t i = 0; i < writing->meta_keys.count; i++) {
        const cJSON *value = json_get(item->meta, writing->meta_keys.items[i]);
        buffer_add_byte(writing->text, ',');
        if (value)
            write_cell(writing,
                       cJSON_IsString(value) ? value->valuestring : json_text(writing->arena, value));
    }
    buffer_add_byte(writing->text, '\n');
}

static const char *number(Arena *arena, double value) {
    return json_scalar(arena, &(cJSON){.type = cJSON_Number, .valuedouble = value});
}

static const char *score_text(Arena *arena, Score score) {
    return score.is_set ? number(arena, score.value) : NULL;
}

static void write_spans(const Writing *writing, const Item *item, const SpanList *spans, Line line) {
    Arena *arena = writing->arena;
    Slicer target = {.text = item_target(item)};
    /* The offsets are into the cell as it is written. */
    const int shift_char = is_guarded(writing, item_target(item));
    for (size_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        line.cells[CELL_START] = number(arena, span->range.start_char + shift_char);
        line.cells[CELL_STOP] = number(arena, span->range.end_char + shift_char);
        line.cells[CELL_SPAN_TEXT] = slicer_cut(&target, arena, span->range);
        line.cells[CELL_SPAN_LABEL] = span->label;
        line.cells[CELL_SPAN_SCORE] = score_text(arena, span->score);
        write_line(writing, item, &line);
    }
}

static void write_places(const Writing *writing, const Item *item, const Verdict *verdict,
                         const IntList *places, Line line) {
    Arena *arena = writing->arena;
    for (size_t i = 0; i < MIN(places->count, item->candidates.count); i++) {
        line.cells[CELL_CANDIDATE] = number(arena, (double)i + 1);
        line.cells[CELL_TEXT] = item->candidates.items[i].text;
        line.cells[CELL_VALUE] = number(arena, (double)places->items[i]);
        line.cells[CELL_SCORE] =
            json_scalar(arena, cJSON_GetArrayItem(json_get(verdict->fields, "scores"), (int)i));
        write_line(writing, item, &line);
    }
}

static void write_tags(const Writing *writing, const Item *item, const Verdict *verdict, Line line) {
    const WrittenNames tags = verdict_tags(writing->arena, verdict);
    for (size_t i = 0; i < MAX(tags.count, 1); i++) {
        line.cells[CELL_VALUE] = tags.count ? tags.items[i].text : NULL;
        write_line(writing, item, &line);
    }
}

static void write_verdict(Writing *writing, const Item *item, const Verdict *verdict, Line line) {
    static const char *const statuses[] = {
        [STATUS_ANSWERED] = "answered", [STATUS_SKIPPED] = "skipped", [STATUS_UNJUDGED] = "unjudged"};
    Arena *arena = writing->arena;
    const bool is_answered = verdict->status == STATUS_ANSWERED;
    line.cells[CELL_RATER] = verdict->rater;
    line.cells[CELL_TASK] = verdict->task;
    line.cells[CELL_OF] = verdict->of_rater;
    line.cells[CELL_PART] = verdict->part;
    line.cells[CELL_REPEAT] = number(arena, verdict->repeat);
    line.cells[CELL_STATUS] = verdict->standing == STANDING_CONFLICT ? "conflict" : statuses[verdict->status];
    line.cells[CELL_VALUE] = is_answered ? task_value(arena, verdict) : NULL;
    line.cells[CELL_SCORE] = score_text(arena, verdict->score);
    line.cells[CELL_SECONDS] = json_scalar(arena, json_get(verdict->fields, "seconds"));
    line.cells[CELL_FLAGGED] = verdict->flagged ? "1" : "0";
    line.cells[CELL_NOTE] = verdict->note;
    if (verdict_is_tags(verdict)) {
        write_tags(writing, item, verdict, line);
        return;
    }
    line.cells[CELL_SPANS] =
        is_answered && verdict->has_spans ? number(arena, (double)verdict_finding_count(verdict)) : NULL;
    const IntList places = is_answered ? verdict_places(arena, verdict) : (IntList){0};
    if (is_answered && !verdict->has_spans && !line.cells[CELL_VALUE])
        writing_note(
            writing, item,
            arena_printf(arena, "an answer to %s is no single value, and its cell is empty", verdict->task));
    tools_note_losses(writing, item, verdict, LOSS_LINKS | LOSS_WORDS | LOSS_RELATIONS | LOSS_REASONS);
    if (is_answered && verdict->spans.count)
        write_spans(writing, item, &verdict->spans, line);
    else if (places.count)
        write_places(writing, item, verdict, &places, line);
    else
        write_line(writing, item, &line);
}

static bool write_view(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error) {
    (void)error;
    const Line line = {{[CELL_SET] = item->set,
                        [CELL_ID] = item->id,
                        [CELL_KIND] = item_kind_name(item->kind),
                        [CELL_LANG] = item->lang,
                        [CELL_QUESTION] = item->question,
                        [CELL_TEXT] = item_target(item)}};
    bool has_verdict = false, has_spans = false;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict->standing != STANDING_CURRENT && verdict->standing != STANDING_CONFLICT)
            continue;
        write_verdict(writing, item, verdict, line);
        has_verdict = true;
        has_spans |= verdict->spans.count > 0;
    }
    if (!has_verdict && writing->raters.count == 0)
        write_line(writing, item, &line);
    if (has_spans && is_guarded(writing, string_or(item_target(item), "")))
        writing_note(
            writing, item,
            "a text that could pass for a formula has an apostrophe before it, which the offsets count; "
            "--option guard=no leaves it out");
    if (item->source || item->prompt || item->references.count)
        writing_note(writing, item, "the table has no sources, prompts or references");
    writing->written++;
    return true;
}

const Format format_flat = {
    .name = "flat",
    .summary = "one CSV table for pandas and R, with a row for each span or answer",
    .names_raters = true,
    .needs_meta_keys = true,
    .repeats_items = true,
    .open_view = open_view,
    .write_view = write_view,
};
