/* Reads a study's renames, and applies them to verdicts and memberships. */
#include "assay/base/strings.h"
#include "naming.h"

#include <string.h>

bool record_is_amendment(const Record *record) {
    return string_equal(record->kind, RECORD_REMOVAL) ||
           (string_equal(record->kind, RECORD_RENAME) && !string_starts(record->name, RENAME_TAG ":"));
}

/* In quotes, since a task's name may have a colon. */
const char *amendments_label_subject(Arena *arena, const char *task) {
    Buffer subject = {0};
    buffer_add_string(&subject, RENAME_LABEL " ");
    json_write_string(&subject, task);
    return buffer_finish(&subject, arena);
}

const Renames *amendments_of(const Amendments *amendments, const char *subject) {
    static const Renames none = {0};
    for (size_t i = 0; i < amendments->count; i++)
        if (string_equal(amendments->items[i].subject, subject))
            return &amendments->items[i].renames;
    return &none;
}

static RenamedSubject subject_of(Arena *arena, const char *name) {
    if (string_starts(name, RENAME_RATER ":") || string_starts(name, RENAME_SET ":"))
        return (RenamedSubject){.subject = arena_copy(arena, name, strcspn(name, ":"))};
    if (!string_starts(name, RENAME_LABEL " \""))
        return (RenamedSubject){0};
    const char *start = strchr(name, '"'), *end = start + 1;
    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    const char *task = cJSON_GetStringValue(
        json_parse(arena, start, (size_t)(end - start) + (*end != 0), NULL, &(Error){0}));
    return (RenamedSubject){.subject = task ? amendments_label_subject(arena, task) : NULL, .task = task};
}

Amendments amendments_read(Arena *arena, const RecordList *records) {
    Amendments amendments = {0};
    StringList seen = {0};
    for (size_t i = 0; i < records->count; i++) {
        if (!string_equal(records->items[i].kind, RECORD_RENAME))
            continue;
        RenamedSubject subject = subject_of(arena, records->items[i].name);
        if (!subject.subject || strings_contain(&seen, subject.subject))
            continue;
        LIST_PUSH(arena, &seen, subject.subject);
        subject.renames = renames_read(arena, records, subject.subject);
        LIST_PUSH(arena, &amendments, subject);
    }
    return amendments;
}

static cJSON *editable(Arena *arena, const cJSON *object) {
    return object ? json_copy(arena, object) : json_new_object(arena);
}

/* --- Verdicts --- */

static void visit_labels(Naming *naming, Verdict *verdict) {
    const char *subject = amendments_label_subject(naming->arena, verdict->task);
    if (amendments_of(naming->amendments, subject)->list.count == 0)
        return;
    naming_visit_member(naming, subject, verdict->fields, "label", REMOVED_STAYS);
    SpanList spans = {0};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        Span span = verdict->spans.items[i];
        span.label = naming_keep(naming, subject, span.label);
        span.fine_label = naming_keep(naming, subject, span.fine_label);
        LIST_PUSH(naming->arena, &spans, span);
    }
    verdict->spans = spans;
}

/* A data set's pooled spans say whose each was. */
static void visit_span_annotators(Naming *naming, Verdict *verdict) {
    SpanList spans = {0};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        Span span = verdict->spans.items[i];
        if (json_get(span.extra, "annotator")) {
            cJSON *extra = json_copy(naming->arena, span.extra);
            naming_visit_member(naming, RENAME_RATER, extra, "annotator", REMOVED_IS_MASKED);
            span.extra = extra;
        }
        LIST_PUSH(naming->arena, &spans, span);
    }
    verdict->spans = spans;
}

static AmendOutcome visit_verdict(Naming *naming, Verdict *verdict) {
    static const char *const seen_keys[] = {"visible", "offered", "by", "evidence_by"};
    Verdict visited = *verdict;
    visited.fields = editable(naming->arena, verdict->fields);
    const char *rater = naming_visit(naming, RENAME_RATER, verdict->rater);
    visited.rater = string_or(rater, verdict->rater);
    visited.of_rater = naming_keep(naming, RENAME_RATER, verdict->of_rater);
    for (size_t i = 0; i < COUNT_OF(seen_keys); i++)
        naming_visit_member(naming, RENAME_RATER, visited.fields, seen_keys[i], REMOVED_IS_MASKED);
    visit_labels(naming, &visited);
    visit_span_annotators(naming, &visited);
    if (!naming_finish(naming, visited.fields))
        return AMEND_SAME;
    visited.fields = json_first(visited.fields) ? visited.fields : NULL;
    *verdict = visited;
    return rater ? AMEND_CHANGED : AMEND_REMOVED;
}

AmendOutcome amend_verdict(const Amendments *amendments, Arena *arena, Verdict *verdict) {
    return visit_verdict(&(Naming){amendments, arena, .written = json_get(verdict->fields, AMEND_STAMP)},
                         verdict);
}

bool stamp_verdict(const Amendments *amendments, Arena *arena, Verdict *verdict) {
    const cJSON *given = json_get(verdict->fields, AMEND_STAMP);
    Naming naming = {amendments, arena, .stamp = editable(arena, cJSON_IsObject(given) ? given : NULL)};
    return visit_verdict(&naming, verdict) != AMEND_SAME;
}

Uid removal_key_of_verdict(Uid item, Uid verdict) {
    return uid_add(item, &verdict, sizeof verdict);
}

/* --- Memberships --- */

AmendOutcome amend_membership(const Amendments *amendments, Arena *arena, Membership *membership) {
    Naming naming = {amendments, arena, .written = json_get(membership->meta, AMEND_STAMP)};
    const char *set = naming_visit(&naming, RENAME_SET, membership->set);
    membership->set = string_or(set, membership->set);
    if (naming.written) {
        membership->meta = json_copy(arena, membership->meta);
        naming_finish(&naming, membership->meta);
    }
    return !set ? AMEND_REMOVED : naming.has_changed || naming.written ? AMEND_CHANGED : AMEND_SAME;
}

bool stamp_membership(const Amendments *amendments, Arena *arena, Membership *membership) {
    Naming naming = {amendments, arena, .stamp = json_new_object(arena)};
    naming_visit(&naming, RENAME_SET, membership->set);
    if (!json_first(naming.stamp))
        return false;
    membership->meta = editable(arena, membership->meta);
    membership->is_name_only = false;
    return naming_finish(&naming, membership->meta);
}

Uid removal_key_of_membership(Uid item, const Membership *membership) {
    const Uid named = uid_add_string(item, membership->set);
    if (membership->is_name_only)
        return named;
    Buffer meta = {0};
    if (json_first(membership->meta))
        json_write(&meta, membership->meta);
    const Uid key = uid_add_string(uid_add_string(named, buffer_string(&meta)), membership->prompt);
    buffer_free(&meta);
    return key;
}
