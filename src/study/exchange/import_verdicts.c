/* Gives a row's verdicts their raters and ids, and settles how each stands to those that the item has. */
#include "study/amend/import_amend.h"

#include "assay/base/strings.h"
#include "assay/core/metric.h"
#include "assay/probes/answers/probing.h"
#include "assay/store/tags.h"
#include "assay/tasks/tasks.h"

typedef struct {
    Import *import;
    Arena *arena;
    const Item *item;
    VerdictList stored; /* all of the item's that can bear on the row, without words */
    IncomingList *incoming;
} Preparation;

static uint64_t written_key(const Item *item, Uid verdict) {
    return hash_bytes(&verdict, sizeof verdict, (uint64_t)item->row);
}

static bool is_new_item(const Import *import, const Item *item) {
    return import->first_new_row && item->row >= import->first_new_row;
}

static bool predates_import(const Preparation *work, const Verdict *stored) {
    const uint64_t key = written_key(work->item, stored->uid);
    return !is_new_item(work->import, work->item) && !map_find(&work->import->written, &key, sizeof key);
}

/* The stored verdict was loaded without its words, but a hashed id vouches for them. */
static bool says_the_same(const Preparation *work, const Verdict *verdict, const Verdict *stored) {
    if (verdict->words.count == 0 && verdict_same_content(verdict, stored))
        return true;
    /* So it does for a label that has been renamed since. */
    if (verdict->words.count == 0 && !store_amendments(work->import->store))
        return false;
    Verdict twin = *verdict;
    twin.replaces = stored->replaces;
    verdict_identify(&twin, work->item->uid);
    if (uid_equal(twin.uid, stored->uid))
        return true;
    store_identify_verdict(work->import->store, &twin, work->item->uid);
    return uid_equal(twin.uid, stored->uid);
}

/* --- What a verdict judges --- */

static bool is_own_answer(const Verdict *verdict, const char *task, const char *rater) {
    return string_equal(verdict->rater, rater) && string_equal(verdict->task, task) &&
           !uid_is_set(verdict->of) && verdict->status == STATUS_ANSWERED && !verdict->part &&
           verdict->repeat == 0;
}

static bool resolve_rater(const Preparation *work, Verdict *verdict, Error *error) {
    /* An answer verifies one on its own task. */
    const TaskType *type = task_type_find(verdict->type);
    const char *task = type && type->can_be_verified ? verdict->task : task_spans.name;
    for (size_t i = 0; i < work->incoming->count; i++) {
        const Incoming *other = &work->incoming->items[i];
        if (!other->is_current || !is_own_answer(other->verdict, task, verdict->of_rater))
            continue;
        if (uid_is_set(verdict->of) && !uid_equal(verdict->of, other->verdict->uid))
            return error_input(error, "\"of\" names %s, who has two %s verdicts here", verdict->of_rater,
                               task);
        verdict->of = other->verdict->uid;
    }
    const Verdict *stored = verdicts_find(&work->stored, task, verdict->of_rater);
    if (!uid_is_set(verdict->of) && stored)
        verdict->of = stored->uid;
    return uid_is_set(verdict->of) ||
           error_input(error, "\"of\" names %s, who has no current %s verdict on this item",
                       verdict->of_rater, task);
}

static bool resolve_id(const Preparation *work, Verdict *verdict, Error *error) {
    const Verdict *judged = verdicts_find_uid(&work->stored, verdict->of);
    for (size_t i = 0; !judged && i < work->incoming->count; i++)
        if (uid_equal(work->incoming->items[i].verdict->uid, verdict->of))
            judged = work->incoming->items[i].verdict;
    if (!judged)
        return error_input(error, "\"of\" is %s, which is no verdict on this item",
                           uid_text(verdict->of).text);
    verdict->of_rater = judged->rater;
    return true;
}

static bool resolve_of(const Preparation *work, Verdict *verdict, Error *error) {
    if (uid_is_set(verdict->of))
        return uid_is_set(verdict->uid) || resolve_id(work, verdict, error);
    return !verdict->of_rater || resolve_rater(work, verdict, error);
}

/* --- How a verdict stands to the others in its slot --- */

/* An export that was edited by hand still has the old ids, and the edit must not be dropped in silence. */
static bool place_with_id(const Preparation *work, Incoming *entry, Error *error) {
    const Verdict *stored = verdicts_find_uid(&work->stored, entry->verdict->uid);
    Verdict brief = *entry->verdict;
    brief.words = (WordList){0};
    entry->is_known = stored != NULL;
    const Amendments *amendments = store_amendments(work->import->store);
    Verdict present = brief;
    entry->is_written = amendments != NULL;
    return !stored || verdict_same_content(&brief, stored) ||
           (amendments && amend_verdict(amendments, work->arena, &present) != AMEND_SAME &&
            verdict_same_answer(&present, stored)) ||
           error_input(error,
                       "the study has %s's verdict %s with other content, and a changed verdict needs "
                       "--replace and no \"id\"",
                       brief.rater, uid_text(brief.uid).text);
}

static bool is_rival(const Verdict *verdict, const Verdict *stored) {
    return verdict_is_head(stored) && verdict_same_slot(verdict, stored) &&
           verdict_is_tags(verdict) == verdict_is_tags(stored) && uid_equal(verdict->run, stored->run) &&
           !uids_contain(&verdict->replaces, stored->uid);
}

/* The stored verdict that makes this one needless, or NULL. Where verdicts replace, going back to an earlier
 * answer is a change; and --replace with one side of a conflict settles it. */
static const Verdict *find_twin(const Preparation *work, const Verdict *verdict, bool replaces) {
    const Verdict *twin = NULL;
    bool has_other_head = false;
    for (size_t i = 0; i < work->stored.count; i++) {
        const Verdict *stored = &work->stored.items[i];
        if ((stored->standing == STANDING_REPLACED && replaces) || !verdict_same_slot(verdict, stored))
            continue;
        if (says_the_same(work, verdict, stored))
            twin = stored;
        else
            has_other_head |= is_rival(verdict, stored) && predates_import(work, stored);
    }
    return has_other_head && work->import->request->replace ? NULL : twin;
}

/* A flag or a note that waits for an answer contradicts none. */
static bool contradicts(const Verdict *verdict, const Verdict *rival) {
    return verdict->status != STATUS_UNJUDGED && rival->status != STATUS_UNJUDGED &&
           !verdict_is_tags(verdict) && !verdict_same_answer(verdict, rival);
}

/* Spans alone do not tell a detector from a person, so the user may say. */
static bool is_by_machine(const Import *import) {
    return options_get(&import->request->options, "origin", NULL) != NULL;
}

static bool is_prediction(const Import *import, const Verdict *verdict) {
    const Format *format = import->file->format;
    return format->holds_predictions ||
           ((format->holds_scores || is_by_machine(import)) && verdict->origin == ORIGIN_MACHINE);
}

static void place_without_id(const Preparation *work, Incoming *entry) {
    Verdict *verdict = entry->verdict;
    const bool replaces =
        work->import->request->replace || work->import->is_restoring || is_prediction(work->import, verdict);
    /* A run's file may be scored anew, or read with other options. That is no conflict. */
    const bool is_metric = verdict->origin == ORIGIN_MACHINE && verdict_is_metric(verdict) &&
                           work->import->file->format != &format_native;
    const Verdict *twin = find_twin(work, verdict, replaces);
    if (twin) {
        verdict->uid = twin->uid;
        entry->is_known = true;
        return;
    }
    for (size_t i = 0; i < work->stored.count; i++) {
        const Verdict *stored = &work->stored.items[i];
        if (!is_rival(verdict, stored))
            continue;
        const bool is_empty = stored->standing == STANDING_CLEARED;
        const bool gives_way = is_empty || is_metric || (replaces && predates_import(work, stored));
        if (gives_way)
            LIST_PUSH(work->arena, &verdict->replaces, stored->uid);
        entry->replaces_old |= gives_way && !is_empty;
        entry->conflicts |= !gives_way && contradicts(verdict, stored);
    }
    LIST_SORT(&verdict->replaces, uid_compare);
    store_identify_verdict(work->import->store, verdict, work->item->uid);
    for (size_t i = 0; i < work->incoming->count; i++) {
        const Incoming *other = &work->incoming->items[i];
        entry->conflicts |=
            other->is_current && is_rival(verdict, other->verdict) && contradicts(verdict, other->verdict);
    }
}

/* A task may have any name, so a misspelt "spans" would be missing from its report without a word. */
static void note_task_name(Import *import, const Verdict *verdict) {
    if (string_equal(verdict->task, verdict->type) || task_type_has_shape(verdict->type, SHAPE_PROBE) ||
        string_equal(verdict->task, PROBE_VALIDITY) || strings_contain(&import->own_tasks, verdict->task))
        return;
    strings_add_unique(import->arena, &import->own_tasks, verdict->task);
    progress_warn(import->progress, "\"%s\" is taken as a task of its own, apart from \"%s\"", verdict->task,
                  verdict->type);
}

static bool prepare(const Preparation *work, Verdict *verdict, bool is_current, Error *error) {
    Import *import = work->import;
    const bool has_id = uid_is_set(verdict->uid);
    if (!has_id && !is_current)
        return error_input(error, "a verdict under \"history\" needs its \"id\", as export writes it");
    if (!has_id && verdict->origin == ORIGIN_IMPORTED && is_by_machine(import) &&
        !string_equal(verdict->rater, RATER_GOLD))
        verdict->origin = ORIGIN_MACHINE;
    if (string_empty(verdict->rater)) {
        const char *fallback = is_prediction(import, verdict) ? import->file->stem : RATER_GOLD;
        verdict->rater = string_or(import->request->rater, fallback);
        import->used_rater = true;
        if (!verdict->rater)
            return error_usage(error, "the input holds predictions; name their rater with --as");
    }
    if (!task_validate(verdict, work->item, error) || !resolve_of(work, verdict, error))
        return false;
    Incoming entry = {.verdict = verdict, .is_current = is_current};
    if (!(has_id ? place_with_id(work, &entry, error)
                 : import_verify_quotes(work->arena, verdict, work->item, error)))
        return false;
    if (!has_id) {
        note_task_name(import, verdict);
        place_without_id(work, &entry);
    }
    LIST_PUSH(work->arena, work->incoming, entry);
    return entry.is_known || entry.is_written || !is_current || verdict_is_tags(verdict) ||
           import_check_run(import, verdict, error);
}

/* The rater of a row whose verdicts name no other verdict, or NULL. Reading only theirs keeps a long table
 * quick when thousands rate one item. */
static const char *lone_rater(const ImportRow *row) {
    const char *rater = row->verdicts.count && !row->history.count ? row->verdicts.items[0].rater : NULL;
    for (size_t i = 0; i < row->verdicts.count; i++) {
        const Verdict *verdict = &row->verdicts.items[i];
        if (string_empty(verdict->rater) || !string_equal(verdict->rater, rater) ||
            uid_is_set(verdict->uid) || uid_is_set(verdict->of) || verdict->of_rater ||
            verdict->replaces.count)
            return NULL;
    }
    return rater;
}

bool import_prepare_verdicts(Import *import, Arena *arena, ImportRow *row, IncomingList *incoming,
                             Error *error) {
    Preparation work = {.import = import, .arena = arena, .item = &row->item, .incoming = incoming};
    if (row->item.row && (row->verdicts.count || row->history.count) &&
        !store_get_verdicts_and_tags(import->store, arena, row->item.row,
                                     (VerdictRequest){.rater = lone_rater(row), .with_history = true},
                                     &work.stored, error))
        return false;
    for (size_t i = 0; i < row->history.count; i++)
        if (!prepare(&work, &row->history.items[i], false, error))
            return false;
    /* Those that judge others go last, when the others have their ids. */
    for (int judging = 0; judging <= 1; judging++) {
        for (size_t i = 0; i < row->verdicts.count; i++) {
            Verdict *verdict = &row->verdicts.items[i];
            const bool judges = verdict->of_rater || uid_is_set(verdict->of);
            if (judges == judging && !prepare(&work, verdict, true, error))
                return false;
        }
    }
    return import_check_lineage(import, &work.stored, incoming, error);
}

/* An export has the records of its runs, so there is nothing to keep in step. */
static bool write_as_written(Import *import, const Item *item, const Incoming *entry, Error *error) {
    Verdict present = *entry->verdict;
    bool added = false;
    if (!entry->is_known && !store_add_written_verdict(import->store, item->row, &present, &added, error))
        return false;
    if (store_verdict_is_removed(import->store, item->row, present.uid)) {
        import->removed_verdicts += !import->has_amendments;
        return true;
    }
    Arena arena = {0};
    amend_verdict(store_amendments(import->store), &arena, &present);
    strings_add_unique(import->arena, &import->summary->raters, present.rater);
    arena_free(&arena);
    import->summary->verdicts_known += !added;
    import->summary->verdicts_added += added;
    import->summary->spans += added ? (int64_t)present.spans.count : 0;
    return true;
}

static bool write_verdict(Import *import, const Item *item, const Incoming *entry, Error *error) {
    const Verdict *verdict = entry->verdict;
    bool added = false;
    ImportRater *rater = import_run_owner(import, verdict, error);
    if (!rater || (!entry->is_known && !store_add_verdict(import->store, item->row, verdict, &added, error)))
        return false;
    strings_add_unique(import->arena, &import->summary->raters, verdict->rater);
    if (!is_new_item(import, item)) {
        const uint64_t key = written_key(item, verdict->uid);
        map_put(import->arena, &import->written, &key, sizeof key);
    }
    import->summary->verdicts_known += !added;
    if (!added)
        return true;
    import_note_old_names(import, verdict);
    import->summary->verdicts_added++;
    import->summary->spans += (int64_t)verdict->spans.count;
    import->replaced += entry->replaces_old;
    import->conflicts += entry->conflicts;
    if (verdict_is_tags(verdict))
        return true;
    if (entry->is_current && !uid_is_set(verdict->run))
        rater->has_verdict_without_run = true;
    else if (entry->is_current && !uids_contain(&rater->runs, verdict->run))
        LIST_PUSH(import->arena, &rater->runs, verdict->run);
    return true;
}

bool import_write_verdicts(Import *import, const Item *item, const IncomingList *incoming, Error *error) {
    for (size_t i = 0; i < incoming->count; i++) {
        /* Part of the row is written by now, so it can no longer be skipped as a bad one. */
        if (!(incoming->items[i].is_written ? write_as_written : write_verdict)(import, item,
                                                                                &incoming->items[i], error))
            return error_set(error, "%s", error->message);
    }
    return true;
}
