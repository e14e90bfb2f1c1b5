/* What the writers of other tools' layouts share. */
#include "tools_write.h"

#include "annotated.h"
#include "assay/base/strings.h"
#include "formats/generic/columns.h"

static unsigned losses_of(const Verdict *verdict) {
    unsigned found =
        (verdict->note || verdict->flagged ? LOSS_NOTES : 0) | (verdict->words.count ? LOSS_WORDS : 0);
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        found |= (span->evidence.count ? LOSS_LINKS : 0) |
                 (span->note || span->score.is_set ? LOSS_SPAN_DETAILS : 0) |
                 (span->reason || span->fine_label ? LOSS_REASONS : 0) |
                 (json_get(span->extra, SPAN_RELATIONS) ? LOSS_RELATIONS : 0);
    }
    return found;
}

void tools_note_losses(Writing *writing, const Item *item, const Verdict *verdict, unsigned losses) {
    static const char *const names[] = {"the bounds and titles of passages",
                                        "a span's evidence",
                                        "a span's note or score",
                                        "a verdict's note or flag",
                                        "a scorer's detail on each word",
                                        "relations between spans",
                                        "a span's reason or finer label"};
    losses &= (item->passages.count ? LOSS_PASSAGES : 0) | (verdict ? losses_of(verdict) : 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (losses & 1U << i)
            writing_note(writing, item,
                         arena_printf(writing->arena, "the layout has no place for %s", names[i]));
}

const Verdict *tools_drop_citations(Writing *writing, const Item *item, const Verdict *verdict) {
    if (!verdict || verdict_citation_count(verdict) == 0)
        return verdict;
    writing_note(writing, item, "a citation span is not written, since it would pass for a hallucination");
    Verdict *rest = ARENA_NEW(writing->arena, Verdict, 1);
    *rest = verdict_without_citations(writing->arena, verdict);
    return rest;
}

bool tools_choose_spans(Writing *writing, const Item *item, const VerdictList *verdicts,
                        const Verdict **chosen, Error *error) {
    if (writing->raters.count > 1)
        return error_usage(error, "this layout holds the spans of one rater; give --rater once");
    const char *rater = writing->raters.count ? writing->raters.items[0] : writing->ref;
    *chosen = verdicts_find(verdicts, "spans", rater);
    if (*chosen && verdict_unplaced_count(*chosen)) {
        *chosen = NULL;
        writing_note(
            writing, item,
            "a verdict with a quote that is not in the text is not written, since it would pass for clean");
    } else if (!*chosen)
        writing_note(
            writing, item,
            arena_printf(
                writing->arena,
                "%s has no answer on spans, so the item is written without labels; --rater chooses whose",
                rater));
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict != *chosen && verdict_counts(verdict) &&
            (!writing->raters.count || string_equal(verdict->rater, rater)))
            writing_note(writing, item,
                         arena_printf(writing->arena,
                                      "%s's %s verdict is not written: the layout holds one rater's spans",
                                      verdict->rater, verdict->task));
    }
    return true;
}

cJSON *tools_item_fields(Arena *arena, const Item *item, const char *target_key) {
    cJSON *fields = json_new_object(arena);
    /* A made id would make another item if it came back as a given one; null keeps the tool's own out too. */
    json_set(fields, "id", item->occurrence > 0 ? cJSON_CreateNull() : cJSON_CreateString(item->id));
    json_set_string(fields, "set", item->set);
    json_set_string(fields, "lang", item->lang);
    json_set_string(fields, target_key, item->output ? item->output : item->text);
    /* The tools show these, and refuse a row that lacks what they show. */
    json_set_string(fields, "question", string_or(item->question, ""));
    json_set_string(fields, "source", string_or(item->source, ""));
    if (string_equal(item->source, ""))
        json_set(fields, KEY_SOURCE_IS_EMPTY, cJSON_CreateTrue());
    json_set_string(fields, "prompt", item->prompt);
    json_set_string(fields, "english", item->english);
    if (item->references.count)
        json_set(fields, "references",
                 cJSON_CreateStringArray(item->references.items, (int)item->references.count));
    if (json_first(item->meta))
        json_set_copy(fields, "meta", item->meta);
    return fields;
}
