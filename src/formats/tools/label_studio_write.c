/* Writes Label Studio's tasks: people's verdicts as annotations, and machines' as predictions. */
#include "annotated.h"
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "assay/text/slicer.h"
#include "tools_write.h"

typedef struct {
    Arena *arena;
    const Item *item;
    cJSON *results;
} Annotation;

/* Returns the result's value. `id` is NULL for an answer on the whole item. */
static cJSON *add_result(const Annotation *annotation, const char *id, const char *type, const char *from,
                         const char *to) {
    cJSON *result = json_append_object(annotation->results);
    json_set_string(result, "id", id);
    json_set_string(result, "type", type);
    json_set_string(result, "from_name", from);
    json_set_string(result, "to_name", to);
    return cJSON_AddObjectToObject(result, "value");
}

static void set_list(cJSON *value, const char *key, const char *only) {
    json_set(value, key, cJSON_CreateStringArray(&only, 1));
}

static void set_range(cJSON *value, Range range) {
    json_set(value, "start", cJSON_CreateNumber(range.start_char));
    json_set(value, "end", cJSON_CreateNumber(range.end_char));
}

static void add_region(const Annotation *annotation, const char *id, bool in_source, Slicer *text,
                       const Span *span) {
    cJSON *value = add_result(annotation, id, "labels", in_source ? "evidence" : "spans",
                              in_source ? "source" : "output");
    set_range(value, span->range);
    json_set_string(value, "text", slicer_cut(text, annotation->arena, span->range));
    set_list(value, "labels", string_or(span->label, LABEL_NONE));
    if (span->score.is_set)
        json_set(value, "score", cJSON_CreateNumber(span->score.value));
}

static void add_detail(const Annotation *annotation, const char *id, const Span *span, const char *name,
                       const char *text) {
    const bool is_choice = string_equal(name, "fine_label");
    if (!text)
        return;
    cJSON *value = add_result(annotation, id, is_choice ? "choices" : "textarea", name, "output");
    set_range(value, span->range);
    set_list(value, is_choice ? "choices" : "text", text);
}

static void add_relation(const Annotation *annotation, const char *from, const char *to, const char *label) {
    cJSON *result = json_append_object(annotation->results);
    json_set_string(result, "type", "relation");
    json_set_string(result, "from_id", from);
    json_set_string(result, "to_id", to);
    json_set_string(result, "direction", "right");
    if (label)
        set_list(result, "labels", label);
}

static void add_relations(const Annotation *annotation, const char *id, const Span *span,
                          const SpanList *spans) {
    JSON_EACH(relation, json_get(span->extra, SPAN_RELATIONS)) {
        Range range;
        Error ignored;
        size_t i = row_read_range(relation, "start", "end", &range, &ignored) ? 0 : spans->count;
        while (i < spans->count && !range_equal(spans->items[i].range, range))
            i++;
        if (i < spans->count)
            add_relation(annotation, id, arena_printf(annotation->arena, "s%zu", i + 1),
                         json_get_string(relation, "label"));
    }
}

static void add_spans(const Annotation *annotation, const SpanList *spans) {
    Slicer output = {.text = item_target(annotation->item)}, source = {.text = annotation->item->source};
    for (size_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        const char *id = arena_printf(annotation->arena, "s%zu", i + 1);
        add_region(annotation, id, false, &output, span);
        add_detail(annotation, id, span, "fine_label", span->fine_label);
        add_detail(annotation, id, span, "reason", span->reason);
        add_detail(annotation, id, span, "span_note", span->note);
        for (size_t j = 0; j < span->evidence.count; j++) {
            const Evidence *link = &span->evidence.items[j];
            const char *link_id = arena_printf(annotation->arena, "%se%zu", id, j + 1);
            add_region(annotation, link_id, true, &source,
                       &(Span){.range = link->range, .score = link->score, .label = "evidence"});
            add_relation(annotation, id, link_id, NULL);
        }
        add_relations(annotation, id, span, spans);
    }
}

/* False for a ranking with a tie. */
static bool add_ranking(const Annotation *annotation, const Verdict *verdict) {
    const IntList places = verdict_places(annotation->arena, verdict);
    const char **ids = ARENA_NEW(annotation->arena, const char *, places.count + 1);
    for (size_t i = 0; i < places.count; i++) {
        if (ids[places.items[i] - 1])
            return false;
        ids[places.items[i] - 1] = arena_printf(annotation->arena, "%zu", i + 1);
    }
    cJSON *value = add_result(annotation, NULL, "ranker", verdict->task, "candidates");
    json_set(cJSON_AddObjectToObject(value, "ranker"), verdict->task,
             cJSON_CreateStringArray(ids, (int)places.count));
    return true;
}

/* Why the verdict has no place, or NULL once it is added. */
static const char *add_verdict(const Annotation *annotation, const Verdict *verdict) {
    const char *shown = annotation->item->candidates.count ? "question" : "output";
    if (verdict->standing == STANDING_CONFLICT)
        return "is in a conflict";
    if (!verdict_counts(verdict))
        return "is a skip, a draft or a repeat";
    if (uid_is_set(verdict->of) || verdict->part)
        return "judges a part or another verdict";
    if (string_equal(verdict->task, "spans"))
        add_spans(annotation, &verdict->spans);
    else if (task_type_has_shape(verdict->type, SHAPE_LABEL))
        set_list(add_result(annotation, NULL, "choices", verdict->task, shown), "choices",
                 string_or(task_value(annotation->arena, verdict), ""));
    else if (!task_type_has_shape(verdict->type, SHAPE_RANKING))
        return "is of a task that the layout has no place for";
    else if (!add_ranking(annotation, verdict))
        return "has a tie";
    if (verdict->note)
        set_list(add_result(annotation, NULL, "textarea", "note", shown), "text", verdict->note);
    return NULL;
}

static void add_rater(Writing *writing, const Item *item, const VerdictList *verdicts, const char *rater,
                      cJSON *task) {
    Arena *arena = writing->arena;
    cJSON *json = json_new_object(arena);
    const Annotation annotation = {arena, item, cJSON_AddArrayToObject(json, "result")};
    const Verdict *written = NULL;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (!string_equal(verdict->rater, rater) || !verdict_is_head(verdict) ||
            verdict->standing == STANDING_CLEARED || verdict->standing == STANDING_DUPLICATE)
            continue;
        const char *why = add_verdict(&annotation, verdict);
        if (why)
            writing_note(
                writing, item,
                arena_printf(arena, "%s's %s verdict %s, and is not written", rater, verdict->task, why));
        else
            tools_note_losses(writing, item, verdict, LOSS_WORDS);
        if (!why &&
            (verdict->flagged || json_get(verdict->fields, "scores") || verdict_has_corrections(verdict)))
            writing_note(writing, item,
                         "the layout has no place for flags, corrections or the scores of candidates");
        written = why ? written : verdict;
    }
    if (!written)
        return;
    const bool is_machine = verdict_likely_origin(written) == ORIGIN_MACHINE;
    /* Label Studio refuses a "completed_by" who has no account there. */
    json_set_string(json, is_machine ? "model_version" : "rater", rater);
    json_set(json, "has_spans", cJSON_CreateBool(verdicts_find(verdicts, "spans", rater) != NULL));
    if (string_equal(rater, RATER_GOLD))
        json_set(json, "ground_truth", cJSON_CreateTrue());
    if (written->score.is_set)
        json_set(json, "score", cJSON_CreateNumber(written->score.value));
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(task, is_machine ? "predictions" : "annotations"),
                         cJSON_Duplicate(json, true));
}

static void add_candidates(Arena *arena, const Item *item, cJSON *data) {
    cJSON *list = item->candidates.count ? cJSON_AddArrayToObject(data, "candidates") : NULL;
    for (size_t i = 0; i < item->candidates.count; i++) {
        cJSON *entry = json_append_object(list);
        JSON_EACH(member, item->candidates.items[i].meta) {
            json_set_copy(entry, member->string, member);
        }
        json_set_string(entry, "id", arena_printf(arena, "%zu", i + 1));
        json_set_string(entry, "body", item->candidates.items[i].text);
    }
}

bool label_studio_write(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error) {
    (void)error;
    Arena *arena = writing->arena;
    if (item->kind == ITEM_PROBE || (!item->output && !item->text && !item->candidates.count)) {
        writing_note(writing, item, "a probe, or an item with no text or candidates to judge, is left out");
        return true;
    }
    if (!item->output && item->text)
        writing_note(writing, item, "the text of an entity, a context or a unit is written as an output");
    cJSON *task = json_new_object(arena), *data = tools_item_fields(arena, item, "output");
    add_candidates(arena, item, data);
    json_set_copy(task, "data", data);
    cJSON_AddArrayToObject(task, "annotations");
    cJSON_AddArrayToObject(task, "predictions");
    StringList raters = {0};
    for (size_t i = 0; i < verdicts->count; i++)
        strings_add_unique(arena, &raters, verdicts->items[i].rater);
    for (size_t i = 0; i < raters.count; i++)
        add_rater(writing, item, verdicts, raters.items[i], task);
    tools_note_losses(writing, item, NULL, LOSS_PASSAGES);
    buffer_add_string(writing->text, writing->written++ ? ",\n" : "\n");
    json_write(writing->text, task);
    return true;
}

void label_studio_open(Writing *writing) {
    buffer_add_byte(writing->text, '[');
}
