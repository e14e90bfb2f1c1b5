/* Writes a verdict as JSON. Hashed ids are made from these bytes, so their order is part of the format. */
#include "assay/core/verdict_json.h"

#include "assay/base/strings.h"
#include "assay/core/members.h"
#include "verdict_names.h"

static void write_score(Buffer *buffer, const char *key, Score score) {
    if (!score.is_set)
        return;
    json_write_key(buffer, key);
    json_write_number(buffer, score.value);
}

static void open_list(Buffer *buffer, const char *key) {
    json_write_key(buffer, key);
    buffer_add_byte(buffer, '[');
}

static void open_entry(Buffer *buffer, Range range) {
    json_write_comma(buffer);
    buffer_add_byte(buffer, '{');
    member_write_range(buffer, range);
}

static void write_evidence(Buffer *buffer, const EvidenceList *evidence) {
    if (evidence->count == 0)
        return;
    open_list(buffer, "evidence");
    for (size_t i = 0; i < evidence->count; i++) {
        open_entry(buffer, evidence->items[i].range);
        write_score(buffer, "score", evidence->items[i].score);
        buffer_add_byte(buffer, '}');
    }
    buffer_add_byte(buffer, ']');
}

static void write_spans(Buffer *buffer, const SpanList *spans) {
    open_list(buffer, "spans");
    for (size_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        open_entry(buffer, span->range);
        json_write_member(buffer, "label", span->label);
        json_write_member(buffer, "fine_label", span->fine_label);
        write_score(buffer, "score", span->score);
        json_write_member(buffer, "reason", span->reason);
        json_write_member(buffer, "note", span->note);
        write_evidence(buffer, &span->evidence);
        members_write(buffer, span->extra);
        buffer_add_byte(buffer, '}');
    }
    buffer_add_byte(buffer, ']');
}

static void write_words(Buffer *buffer, const WordList *words) {
    open_list(buffer, "words");
    for (size_t i = 0; i < words->count; i++) {
        const Word *word = &words->items[i];
        open_entry(buffer, word->range);
        write_score(buffer, "support", word->support);
        write_evidence(buffer, &word->evidence);
        members_write(buffer, word->extra);
        buffer_add_byte(buffer, '}');
    }
    buffer_add_byte(buffer, ']');
}

static void write_lineage(Buffer *buffer, const Verdict *verdict) {
    json_write_member(buffer, "origin", verdict->origin ? origin_names[verdict->origin] : NULL);
    member_write_uid(buffer, "run", verdict->run);
    member_write_uid(buffer, "undoes", verdict->undoes);
    if (verdict->replaces.count == 0)
        return;
    open_list(buffer, "replaces");
    for (size_t i = 0; i < verdict->replaces.count; i++) {
        json_write_comma(buffer);
        json_write_string(buffer, uid_text(verdict->replaces.items[i]).text);
    }
    buffer_add_byte(buffer, ']');
}

void verdict_write(Buffer *buffer, const Verdict *verdict) {
    buffer_add_byte(buffer, '{');
    member_write_uid(buffer, "id", verdict->uid);
    json_write_member(buffer, "rater", verdict->rater);
    json_write_member(buffer, "task", verdict->task);
    if (!string_equal(verdict->type, verdict->task) || !task_name_implies_type(verdict->task))
        json_write_member(buffer, "task_type", verdict->type);
    member_write_uid(buffer, "of", verdict->of);
    json_write_member(buffer, "of_rater", verdict->of_rater);
    json_write_member(buffer, "part", verdict->part);
    member_write_count(buffer, "repeat", verdict->repeat);
    write_lineage(buffer, verdict);
    json_write_member(buffer, "status", verdict->status ? status_names[verdict->status] : NULL);
    if (verdict->flagged) {
        json_write_key(buffer, "flagged");
        buffer_add_string(buffer, "true");
    }
    json_write_member(buffer, "note", verdict->note);
    write_score(buffer, "score", verdict->score);
    members_write(buffer, verdict->fields);
    if (verdict->has_spans)
        write_spans(buffer, &verdict->spans);
    if (verdict->words.count)
        write_words(buffer, &verdict->words);
    buffer_add_byte(buffer, '}');
}
