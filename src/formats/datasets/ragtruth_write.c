/* Writes one rater's spans in RAGTruth's layout: as its two files, or with the source on each line. */
#include "assay/base/strings.h"
#include "assay/text/slicer.h"
#include "formats/tools/tools_write.h"
#include "ragtruth.h"

#include <string.h>

static bool belongs_to_source(const char *key) {
    return string_equal(key, "task_type") || string_equal(key, "source");
}

static cJSON *source_members(Arena *arena, const Item *item) {
    cJSON *json = json_new_object(arena);
    JSON_EACH(member, item->meta) {
        if (belongs_to_source(member->string))
            json_set_copy(json, member->string, member);
    }
    cJSON *record = item->question ? cJSON_AddObjectToObject(json, "source_info") : NULL;
    if (record)
        json_set_string(record, "question", item->question);
    json_set_string(record ? record : json, record ? "passages" : "source_info", string_or(item->source, ""));
    /* The layout's readers need a text, and "" alone is a retrieval that found nothing. */
    if (!item->source)
        json_set(json, "source_is_missing", cJSON_CreateTrue());
    json_set_string(json, "prompt", item->prompt);
    return json;
}

/* The item's own source_id, unless another source has it. Writes a new source to the second file. */
static const char *place_source(Writing *writing, const Item *item, cJSON *source) {
    Arena *arena = writing->arena;
    const char *text = json_text(arena, source), *id = json_scalar(arena, json_get(item->meta, "source_id"));
    const int64_t hash = (int64_t)(hash_bytes(text, strlen(text), 0) >> 1 | 1);
    const int64_t *known = id ? map_find_string(&writing->seen, arena_printf(arena, "source %s", id)) : NULL;
    if (string_empty(id) || (known && *known != hash))
        id = arena_printf(arena, "%016llx", (unsigned long long)hash);
    int64_t *entry =
        map_put_string(writing->notes.arena, &writing->seen, arena_printf(arena, "source %s", id));
    json_set_string(source, "source_id", id);
    if (!*entry && writing->companion) {
        json_write(writing->companion, source);
        buffer_add_byte(writing->companion, '\n');
    }
    *entry = hash;
    return id;
}

static void add_label(Arena *arena, Slicer *output, const Span *span, cJSON *labels) {
    cJSON *label = json_append_object(labels);
    JSON_EACH(member, span->extra) {
        json_set_copy(label, member->string, member);
    }
    json_set(label, "start", cJSON_CreateNumber(span->range.start_char));
    json_set(label, "end", cJSON_CreateNumber(span->range.end_char));
    json_set_string(label, "text", slicer_cut(output, arena, span->range));
    json_set(label, "meta", span->reason ? cJSON_CreateString(span->reason) : cJSON_CreateNull());
    const bool is_finer =
        span->fine_label && string_equal(ragtruth_coarse_label(span->fine_label), span->label);
    json_set_string(label, "label_type", is_finer ? span->fine_label : span->label);
}

static void note_losses(Writing *writing, const Item *item, const Verdict *verdict) {
    Item marked = {.source = string_or(item->source, "")};
    ragtruth_mark_passages(writing->arena, &marked);
    tools_note_losses(writing, item, verdict,
                      LOSS_LINKS | LOSS_SPAN_DETAILS | LOSS_NOTES | LOSS_WORDS |
                          (marked.passages.count ? 0 : LOSS_PASSAGES));
    if (!string_equal(item->lang, "en"))
        writing_note(writing, item, "the layout has no place for a language, and is read as English");
    if (item->references.count)
        writing_note(writing, item, "the layout has no place for references");
    if (string_equal(json_get_string(item->meta, "task_type"), "Data2txt"))
        writing_note(writing, item,
                     "a business's record is written as the text that the study has, not as JSON");
}

bool ragtruth_write(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error) {
    Arena *arena = writing->arena;
    const Verdict *verdict = NULL;
    if (!item->output) {
        writing_note(writing, item, "an item without an output is left out");
        return true;
    }
    if (!tools_choose_spans(writing, item, verdicts, &verdict, error))
        return false;
    verdict = tools_drop_citations(writing, item, verdict);
    cJSON *json = json_new_object(arena), *source = source_members(arena, item);
    const bool is_taken =
        (*map_put_string(writing->notes.arena, &writing->seen, arena_printf(arena, "id %s", item->id)))++ > 0;
    if (is_taken)
        writing_note(writing, item, "an id that another set has too is written as SET/ID");
    json_set_string(json, "id", is_taken ? arena_printf(arena, "%s/%s", item->set, item->id) : item->id);
    json_set_string(json, "source_id", place_source(writing, item, source));
    JSON_EACH(member, item->meta) {
        if (strstr(" id labels response output source_info prompt ",
                   arena_printf(arena, " %s ", member->string)))
            writing_note(writing, item,
                         arena_printf(arena, "the metadata's \"%s\" is not written: the layout has its own",
                                      member->string));
        else if (!belongs_to_source(member->string) && !string_equal(member->string, "source_id"))
            json_set_copy(json, member->string, member);
    }
    cJSON *labels = verdict ? cJSON_AddArrayToObject(json, "labels") : NULL;
    Slicer output = {.text = item->output};
    for (size_t i = 0; verdict && i < verdict->spans.count; i++)
        add_label(arena, &output, &verdict->spans.items[i], labels);
    json_set_string(json, "response", item->output);
    JSON_EACH(member, writing->companion ? NULL : source) {
        json_set_copy(json, member->string, member);
    }
    note_losses(writing, item, verdict);
    json_write(writing->text, json);
    buffer_add_byte(writing->text, '\n');
    writing->written++;
    return true;
}
