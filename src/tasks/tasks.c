/* The steps that all task types share. */
#include "assay/tasks/tasks.h"

#include "assay/base/strings.h"
#include "assay/core/tags.h"
#include "assay/core/verdict_json.h"

const TaskType *task_type_find(const char *name) {
    const TaskType *const *type = task_types;
    while (*type && !string_equal((*type)->name, name))
        type++;
    return *type;
}

const TaskType *task_type_require(const char *name, ErrorKind kind, Error *error) {
    const TaskType *type = task_type_find(name);
    if (type)
        return type;
    Arena arena = {0};
    StringList known = {0};
    for (const TaskType *const *row = task_types; *row; row++)
        LIST_PUSH(&arena, &known, (*row)->name);
    strings_unknown(error, kind, "task", name, &known);
    arena_free(&arena);
    return NULL;
}

bool task_type_has_shape(const char *name, AnswerShape shape) {
    const TaskType *type = task_type_find(name);
    return type && type->shape == shape;
}

const char *task_name_kinds(Arena *arena, const TaskType *type) {
    StringList kinds = {0};
    for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++)
        if (type->kinds >> kind & 1U)
            LIST_PUSH(arena, &kinds, item_kind_name(kind));
    return arena_printf(arena, "items of the kind %s", strings_join(arena, &kinds, " or "));
}

bool task_validate(const Verdict *verdict, const Item *item, Error *error) {
    if (!verdict_validate(verdict, item, error))
        return false;
    if (verdict_is_tags(verdict))
        return tags_validate(verdict, item, error) || error_prefix(error, "%s's tags", verdict->rater);
    const TaskType *type = task_type_require(verdict->type, ERROR_INPUT, error);
    return type &&
           (verdict->status != STATUS_ANSWERED || !type->validate || type->validate(verdict, item, error) ||
            error_prefix(error, "%s's %s verdict", verdict->rater, verdict->task));
}

const char *task_value(Arena *arena, const Verdict *verdict) {
    const char *value = verdict_value(arena, verdict);
    const TaskType *type = value || verdict->status != STATUS_ANSWERED ? NULL : task_type_find(verdict->type);
    if (!type || type->shape != SHAPE_LABEL)
        return value;
    const StringList keys = strings_split(arena, type->answer_keys, ',');
    return keys.count ? json_scalar(arena, json_get(verdict->fields, keys.items[0])) : NULL;
}

const char *task_describe(Arena *arena, const Verdict *verdict) {
    if (verdict->status != STATUS_ANSWERED)
        return verdict->status == STATUS_SKIPPED ? "skipped" : "not judged";
    const TaskType *type = task_type_find(verdict->type);
    if (type && type->describe)
        return type->describe(arena, verdict);
    const char *value = task_value(arena, verdict);
    return value                   ? value
           : verdict->score.is_set ? arena_printf(arena, "%.3g", verdict->score.value)
                                   : "answered";
}

static cJSON *keep_members(Arena *arena, const cJSON *object, const char *kept) {
    const StringList keys = strings_split(arena, kept, ',');
    cJSON *shown = NULL;
    JSON_EACH(member, object) {
        if (!strings_contain(&keys, member->string))
            continue;
        shown = shown ? shown : json_new_object(arena);
        json_set_copy(shown, member->string, member);
    }
    return shown;
}

Verdict task_strip(Arena *arena, const TaskType *type, const Verdict *verdict) {
    Verdict bare = {.uid = verdict->uid,
                    .task = verdict->task,
                    .type = verdict->type,
                    .rater = "",
                    .status = verdict->status,
                    .has_spans = verdict->has_spans,
                    .fields = keep_members(arena, verdict->fields, type->answer_keys)};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        LIST_PUSH(arena, &bare.spans,
                  (Span){.range = span->range,
                         .label = span->label,
                         .reason = span->reason,
                         .evidence = span->evidence});
    }
    for (size_t i = 0; i < verdict->words.count; i++) {
        const Word *word = &verdict->words.items[i];
        LIST_PUSH(arena, &bare.words,
                  (Word){.range = word->range, .support = word->support, .evidence = word->evidence});
    }
    return bare;
}

void task_blind(Arena *arena, const char *shown_meta, Item *item) {
    item->meta = keep_members(arena, item->meta, shown_meta);
    item->set = NULL; /* a set is often named for a model */
    item->others = (MembershipList){0};
    item->prompt = NULL; /* a chat template names its model */
    CandidateList candidates = {0};
    for (size_t i = 0; i < item->candidates.count; i++)
        LIST_PUSH(arena, &candidates, (Candidate){.text = item->candidates.items[i].text});
    item->candidates = candidates;
}
