/* Writes a person's steps of tagging, and takes them back. */
#include "assay/base/strings.h"
#include "assay/study/tags/tags.h"

/* More rows than this are written as a batch, which lets other writers in. */
enum { MOST_ROWS_AT_ONCE = 2000 };

typedef struct {
    Store *store;
    Arena *arena;
    const char *person, *step;
    Renames renames;
    const char *part;
    TagChange change;
    int64_t written; /* verdicts */
    TagUndo *undo;
} TagStep;

typedef bool RowWriter(TagStep *step, Arena *scratch, int64_t row, const VerdictList *history, Error *error);

static bool write_rows(TagStep *step, const IntList *rows, RowWriter *write, const Progress *progress,
                       int64_t *changed, Error *error) {
    Store *store = step->store;
    const bool is_long = rows->count > MOST_ROWS_AT_ONCE;
    if (!(is_long ? store_begin_batch(store, progress, error) : store_begin(store, error)))
        return false;
    Arena scratch = {0};
    bool ok = store_get_renames(store, step->arena, RENAME_TAG, &step->renames, error);
    *changed = 0;
    for (size_t i = 0; ok && i < rows->count; i++, arena_clear(&scratch)) {
        const int64_t before = step->written;
        VerdictList history = {0};
        ok = store_get_tag_verdicts(store, &scratch, rows->items[i], step->person, &history, error) &&
             write(step, &scratch, rows->items[i], &history, error) &&
             (!is_long || (store_yield(store, error) &&
                           progress_advance(progress, "Tagging", (int64_t)i, (int64_t)rows->count, error)));
        *changed += step->written > before;
    }
    arena_free(&scratch);
    return is_long ? store_end_batch(store, ok, error) : store_end(store, ok, error);
}

static bool append(TagStep *step, int64_t row, const Verdict *verdict, Error *error) {
    step->written++;
    return store_add_verdict(step->store, row, verdict, NULL, error);
}

/* Replaces the verdict with what is left of it, if it loses anything. `left` gathers that. */
static bool remove_from(TagStep *step, Arena *scratch, int64_t row, const Verdict *old, Tagging *left,
                        Error *error) {
    const WrittenNames tags = verdict_tags(scratch, old);
    WrittenNames kept = {0};
    for (size_t i = 0; i < tags.count; i++) {
        const char *name = renames_resolve(&step->renames, tags.items[i]);
        if (strings_contain(&step->change.removed, name))
            continue;
        LIST_PUSH(scratch, &kept, tags.items[i]);
        LIST_PUSH(scratch, &left->tags, name);
    }
    const char *note =
        old->note && !strings_contain(&step->change.removed_notes, old->note) ? old->note : NULL;
    if (note)
        LIST_PUSH(scratch, &left->notes, note);
    if (kept.count == tags.count && note == old->note)
        return true;
    Verdict rest = tags_verdict(scratch, step->person, old->part, &kept, note, step->step);
    LIST_PUSH(scratch, &rest.replaces, old->uid);
    return append(step, row, &rest, error);
}

/* Each tag and note gets a verdict of its own, so that removing one in a copy leaves the others alone. */
static bool change_row(TagStep *step, Arena *scratch, int64_t row, const VerdictList *history, Error *error) {
    const TagChange *change = &step->change;
    Tagging here = {0}, elsewhere = {0};
    for (size_t i = 0; i < history->count; i++) {
        const Verdict *old = &history->items[i];
        const bool is_here = string_equal(old->part, step->part);
        if (verdict_is_head(old) && (is_here || change->reaches_spans) &&
            !remove_from(step, scratch, row, old, is_here ? &here : &elsewhere, error))
            return false;
    }
    for (size_t i = 0; i < change->added.count; i++) {
        if (strings_contain(&here.tags, change->added.items[i]))
            continue;
        WrittenName name = {change->added.items[i],
                            renames_generation(&step->renames, change->added.items[i])};
        const Verdict verdict = tags_verdict(scratch, step->person, step->part,
                                             &(WrittenNames){.items = &name, .count = 1}, NULL, step->step);
        if (!append(step, row, &verdict, error))
            return false;
    }
    if (string_empty(change->note) || strings_contain(&here.notes, change->note))
        return true;
    const Verdict verdict =
        tags_verdict(scratch, step->person, step->part, &(WrittenNames){0}, change->note, step->step);
    return append(step, row, &verdict, error);
}

static bool spell_as_in_use(TagStep *step, const TagChange *change, Error *error) {
    Arena *arena = step->arena;
    StringList known;
    if (!store_list_tags(step->store, arena, &known, error))
        return false;
    step->change = *change;
    step->change.added = step->change.removed = (StringList){0};
    for (size_t i = 0; i < change->added.count; i++) {
        if (!tag_check(change->added.items[i], error))
            return false;
        const char *name = tag_match(arena, &known, change->added.items[i]);
        strings_add_unique(arena, &step->change.added, name);
        strings_add_unique(arena, &known, name);
    }
    for (size_t i = 0; i < change->removed.count; i++)
        LIST_PUSH(arena, &step->change.removed, tag_match(arena, &known, change->removed.items[i]));
    return true;
}

bool tags_change(Store *store, const TagTarget *target, const TagChange *change, const Progress *progress,
                 int64_t *changed, Error *error) {
    Arena arena = {0};
    TagStep step = {.store = store, .arena = &arena, .person = target->person};
    step.part = target->span.end_char > 0 ? part_of_range(&arena, target->span) : NULL;
    const char *latest = NULL;
    bool ok =
        (!string_empty(target->person) || error_usage(error, "tags need a person; name one with --as")) &&
        spell_as_in_use(&step, change, error) &&
        store_last_tag_step(store, &arena, target->person, false, &latest, error);
    step.step = tag_step_after(&arena, latest);
    ok = ok && write_rows(&step, &target->rows, change_row, progress, changed, error);
    arena_free(&arena);
    return ok;
}

/* What stands in the verdict's place now: itself, or what came back when its successors were undone. */
static UidList heads_from(Arena *arena, const VerdictList *history, const Verdict *verdict) {
    UidList line = {0}, heads = {0};
    LIST_PUSH(arena, &line, verdict->uid);
    for (size_t i = 0; i < line.count; i++)
        for (size_t j = 0; j < history->count; j++) {
            const Verdict *other = &history->items[j];
            if (uid_equal(other->uid, line.items[i]) && verdict_is_head(other))
                LIST_PUSH(arena, &heads, other->uid);
            if (uids_contain(&other->replaces, line.items[i]) && !uids_contain(&line, other->uid))
                LIST_PUSH(arena, &line, other->uid);
        }
    return heads;
}

static void note_difference(TagStep *step, const WrittenNames *these, const WrittenNames *those,
                            StringList *names) {
    for (size_t i = 0; i < these->count; i++) {
        bool is_shared = false;
        for (size_t j = 0; j < those->count; j++)
            is_shared |= string_equal(these->items[i].text, those->items[j].text);
        if (!is_shared)
            strings_add_unique(step->arena, names, renames_resolve(&step->renames, these->items[i]));
    }
}

static bool undo_row(TagStep *step, Arena *scratch, int64_t row, const VerdictList *history, Error *error) {
    for (size_t i = 0; i < history->count; i++) {
        const Verdict *done = &history->items[i];
        if (!string_equal(verdict_tag_step(done), step->step))
            continue;
        const Verdict *before =
            done->replaces.count ? verdicts_find_uid(history, done->replaces.items[0]) : NULL;
        const WrittenNames now = verdict_tags(scratch, done),
                           then = before ? verdict_tags(scratch, before) : (WrittenNames){0};
        Verdict back =
            tags_verdict(scratch, step->person, done->part, &then, before ? before->note : NULL, NULL);
        back.undoes = done->uid;
        back.replaces = heads_from(scratch, history, done);
        note_difference(step, &now, &then, &step->undo->removed);
        note_difference(step, &then, &now, &step->undo->restored);
        if (!append(step, row, &back, error))
            return false;
    }
    return true;
}

bool tags_undo(Store *store, Arena *arena, const char *person, TagUndo *undo, Error *error) {
    *undo = (TagUndo){0};
    TagStep step = {.store = store, .arena = arena, .person = person, .undo = undo};
    int64_t changed = 0;
    return store_last_tag_step(store, arena, person, true, &step.step, error) &&
           (!step.step || (store_list_tag_step(store, arena, person, step.step, &undo->rows, error) &&
                           write_rows(&step, &undo->rows, undo_row, NULL, &changed, error)));
}
