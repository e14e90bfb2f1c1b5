/* Merges files into a study in one batch, with the checks that packs, shards and copies share. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/study/page_packs/answer_file.h"
#include "assay/study/plan/plan.h"
#include "assay/tasks/tasks.h"
#include "merge_amend.h"
#include "shard_parts.h"
#include "study/exchange/import_parts.h"
#include "study/work/adjudication.h"

enum { MOST_OMISSIONS = 20 };

typedef struct {
    bool (*begin)(Merging *merging, Error *error);
    bool (*choose)(Merging *merging, Arena *arena, MergeItem *item, Error *error);
} MergeSteps;

static MergeSteps steps_for(const MergedFile *file) {
    return file->person  ? (MergeSteps){merge_pack_begin, merge_pack_item}
           : file->shard ? (MergeSteps){merge_shard_begin, merge_shard_item}
                         : (MergeSteps){merge_copy_begin, merge_copy_item};
}

static bool is_copy(const Merging *merging) {
    return !merging->file->person && !merging->file->shard;
}

void merge_omit(Merging *merging, const char *what) {
    what = merging->omissions.count < MOST_OMISSIONS ? what : "other things";
    size_t i = 0;
    while (i < merging->omissions.count && !string_equal(merging->omissions.items[i].what, what))
        i++;
    if (i == merging->omissions.count)
        LIST_PUSH(merging->arena, &merging->omissions,
                  (MergeOmission){arena_string(merging->arena, what), 0});
    merging->omissions.items[i].count++;
}

bool merge_check_twins(const Verdict *given, const Verdict *stored, Error *error) {
    Verdict first = *given, second = *stored;
    verdict_identify(&first, (Uid){0});
    verdict_identify(&second, (Uid){0});
    return uid_equal(first.uid, second.uid) ||
           error_set(error, "the study has the verdict %s with other content", uid_text(given->uid).text);
}

static bool load_item(Merging *merging, Arena *arena, int64_t row, MergeItem *item, Error *error) {
    if (!store_get_written_item(merging->from, arena, row, &item->theirs, error) ||
        !store_get_written_verdicts(merging->from, arena, row, &item->given, error))
        return false;
    Item rehashed = item->theirs;
    item_identify(arena, &rehashed);
    if (!uid_equal(rehashed.uid, item->theirs.uid) || !string_equal(rehashed.id, item->theirs.id))
        return error_set(error, "its text has been changed");
    int64_t our_row = 0;
    if (!store_find_written_item(merging->store, rehashed.id, rehashed.uid, &our_row, error))
        return false;
    merging->shared_items += our_row != 0;
    return !our_row ||
           ((is_copy(merging)
                 ? store_get_written_item(merging->store, arena, our_row, &item->ours, error)
                 : store_get_item(merging->store, arena, our_row, ITEM_WHOLE, &item->ours, error)) &&
            (item->given.count == 0 ||
             store_get_written_verdicts(merging->store, arena, our_row, &item->stored, error)));
}

static bool check_undo(const Import *rules, const MergeItem *item, const Verdict *verdict, Error *error) {
    const Verdict *undone = verdicts_find_uid(&item->stored, verdict->undoes);
    undone = undone ? undone : verdicts_find_uid(&item->taken, verdict->undoes);
    return !uid_is_set(verdict->undoes) || (undone && import_same_slot(rules, undone, verdict)) ||
           error_set(error, "%s's verdict cannot undo %s, which is no answer of theirs to the same question",
                     verdict->rater, uid_text(verdict->undoes).text);
}

static bool check_taken(const Merging *merging, Arena *arena, const MergeItem *item, Error *error) {
    Import rules = {.store = is_copy(merging) ? merging->store : NULL};
    IncomingList incoming = {0};
    for (size_t i = 0; i < item->taken.count; i++) {
        Verdict *verdict = &item->taken.items[i];
        if (!task_validate(verdict, &item->ours, error) || !check_undo(&rules, item, verdict, error))
            return false;
        LIST_PUSH(arena, &incoming, (Incoming){.verdict = verdict, .is_current = true});
    }
    return import_check_lineage(&rules, &item->stored, &incoming, error);
}

static bool add_taken(Merging *merging, Arena *arena, const MergeItem *item, Error *error) {
    const int64_t before = merging->file->verdicts;
    for (size_t i = 0; i < item->taken.count; i++) {
        Verdict present = item->taken.items[i];
        const Verdict *verdict = &present, written = merge_amend_written(merging, arena, item, verdict);
        if (!(verdict->origin == ORIGIN_PERSON
                  ? moves_add(&merging->moves, item->theirs.row, item->ours.row, &written, error)
                  : (merging->file->shard ? store_add_verdict : store_add_written_verdict)(
                        merging->store, item->ours.row, &written, NULL, error)))
            return false;
        const Amendments *amendments = is_copy(merging) ? store_amendments(merging->store) : NULL;
        if (amendments && (amend_verdict(amendments, arena, &present) == AMEND_REMOVED ||
                           store_item_is_removed(merging->store, item->ours.row))) {
            merge_omit(merging, "verdicts of removed raters or items, until that removal is undone");
            continue;
        }
        merging->file->verdicts++;
        strings_add_unique(merging->arena, &merging->file->raters, verdict->rater);
    }
    merging->file->judged_items += merging->file->verdicts > before;
    return true;
}

/* `judged` gets the study's rows on which the file has verdicts. */
static bool merge_items(Merging *merging, IntList *judged, Error *error) {
    Arena arena = {0};
    const IntList rows = merging->rows;
    bool ok = true;
    for (size_t i = 0; ok && i < rows.count; i++, arena_clear(&arena)) {
        MergeItem item = {0};
        ok = load_item(merging, &arena, rows.items[i], &item, error) &&
             ((!is_copy(merging) && !merge_amend_item(merging, &arena, &item)) ||
              (steps_for(merging->file).choose(merging, &arena, &item, error) &&
               check_taken(merging, &arena, &item, error) && add_taken(merging, &arena, &item, error)));
        if (!ok && item.theirs.id)
            error_format_prefix(error, "item %s", item.theirs.id);
        if (item.ours.row && item.given.count)
            LIST_PUSH(merging->arena, judged, item.ours.row);
        ok = ok && store_yield(merging->store, error) &&
             progress_advance(merging->progress, "Merging", (int64_t)i, (int64_t)rows.count, error);
    }
    arena_free(&arena);
    /* There may be more shards than items. */
    return ok && (merging->shared_items || (merging->file->shard && rows.count == 0) ||
                  error_set(error, "it belongs to another study: %s has none of its items",
                            store_path(merging->store)));
}

/* A pack takes in only another copy of itself. */
static bool check_direction(const Merging *merging, Error *error) {
    RecordList packs = {0};
    return store_list_records(merging->store, merging->arena, RECORD_PACK, &packs, error) &&
           (packs.count == 0 || merging->file->shard ||
            string_equal(packs.items[0].name, merging->file->person) ||
            error_set(error,
                      "it cannot go into %s, the pack of %s; the study comes first, and then its packs",
                      store_path(merging->store), packs.items[0].name));
}

static bool merge_open_file(Merging *merging, IntList *judged, Error *error) {
    if (!store_list_written_records(merging->from, merging->arena, &merging->records, error) ||
        !store_list_raters(merging->store, merging->arena, &merging->raters, error) ||
        !store_list_written_rows(merging->from, merging->arena, &merging->rows, error))
        return false;
    for (size_t i = 0; i < merging->records.count; i++)
        if (string_equal(merging->records.items[i].kind, RECORD_PACK)) {
            merging->file->person = merging->records.items[i].name;
            merging->origins = json_get(merging->records.items[i].body, "plans");
            merging->mark = json_get(merging->records.items[i].body, "after");
        } else if (string_equal(merging->records.items[i].kind, RECORD_SHARD) &&
                   merging->records.items[i].body) {
            merging->file->shard = merging->records.items[i].name;
        }
    merging->moves.from = merging->from;
    merging->packed_person = merging->file->person;
    bool is_removed = false;
    if (!check_direction(merging, error) ||
        (merging->file->person && !merge_amend_person(merging, &is_removed, error)))
        return false;
    return is_removed ||
           (steps_for(merging->file).begin(merging, error) && merge_items(merging, judged, error) &&
            moves_write(&merging->moves, merging->store, error) &&
            (!is_copy(merging) || merge_amend_finish(merging, error)));
}

static bool merge_file(Merging *merging, IntList *judged, Error *error) {
    const char *path = merging->file->path;
    if (file_is_same(path, store_path(merging->store)))
        return error_set(error, "%s is the study itself", path);
    if (!file_exists(path))
        return error_set(error, "there is no pack at %s", path);
    int64_t strays = 0;
    merging->from = answer_file_is_meant(path) ? answer_file_open(merging->store, path, &strays, error)
                                               : store_open(path, STORE_READ, error);
    if (!merging->from)
        return false;
    while (strays-- > 0)
        merge_omit(merging, "items that the study does not have");
    store_begin_snapshot(merging->from);
    const bool ok = merge_open_file(merging, judged, error) || error_prefix(error, "%s", path);
    store_end_snapshot(merging->from);
    store_close(merging->from);
    arena_free(&merging->moves.arena);
    for (size_t i = 0; ok && i < merging->omissions.count; i++)
        progress_warn(merging->progress, "%s: ignored %s (%s)", path, merging->omissions.items[i].what,
                      string_count(merging->arena, merging->omissions.items[i].count));
    return ok;
}

/* A line for the slot if that verdict is the first of its rivals, and else NULL. */
static const char *describe_conflict(Arena *arena, const Item *item, const VerdictList *verdicts,
                                     size_t place) {
    const Verdict *verdict = &verdicts->items[place];
    StringList answers = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        if (verdicts->items[i].standing != STANDING_CONFLICT ||
            !verdict_same_slot(&verdicts->items[i], verdict))
            continue;
        if (i < place)
            return NULL;
        LIST_PUSH(arena, &answers, task_describe(arena, &verdicts->items[i]));
    }
    LIST_SORT(&answers, string_compare);
    return arena_printf(arena, "%s/%s, %s%s%s, %s: %s", item->set, item->id, verdict->task,
                        verdict->part ? " " : "", string_or(verdict->part, ""), verdict->rater,
                        strings_join(arena, &answers, " | "));
}

static bool list_conflicts(Store *store, Arena *arena, const IntList *rows, StringList *conflicts,
                           Error *error) {
    Arena scratch = {0};
    Map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++, arena_clear(&scratch)) {
        VerdictList verdicts = {0};
        if ((*map_put(arena, &seen, &rows->items[i], sizeof(int64_t)))++)
            continue;
        ok = store_get_verdicts(store, &scratch, rows->items[i], (VerdictRequest){0}, &verdicts, error);
        for (size_t j = 0; ok && j < verdicts.count; j++) {
            Item item;
            if (verdicts.items[j].standing != STANDING_CONFLICT ||
                !(ok = store_get_item(store, &scratch, rows->items[i], ITEM_BRIEF, &item, error)))
                continue;
            const char *line = describe_conflict(&scratch, &item, &verdicts, j);
            if (line)
                LIST_PUSH(arena, conflicts, arena_string(arena, line));
        }
        ok = ok && store_yield(store, error);
    }
    arena_free(&scratch);
    LIST_SORT(conflicts, string_compare);
    return ok;
}

static bool warn_of_former(Store *store, Arena *arena, const MergeSummary *summary, const Progress *progress,
                           Error *error) {
    StringList tasks = {0}, raters = {0};
    for (size_t i = 0; i < summary->files.count; i++)
        for (size_t j = 0; j < summary->files.items[i].raters.count; j++)
            strings_add_unique(arena, &raters, summary->files.items[i].raters.items[j]);
    bool ok = store_list_planned_tasks(store, arena, &tasks, error);
    for (size_t i = 0; ok && raters.count && i < tasks.count; i++)
        ok = plan_warn_of_former(store, tasks.items[i], &raters, progress, error);
    return ok;
}

bool merge_files(Store *store, Arena *arena, const StringList *paths, bool is_dry_run,
                 const Progress *progress, MergeSummary *summary, Error *error) {
    *summary = (MergeSummary){0};
    if (!store_begin_batch(store, progress, error))
        return false;
    AmendEffect effect = {0};
    const Merging common = {
        .store = store, .arena = arena, .progress = progress, .runs = &summary->runs, .effect = &effect};
    IntList judged = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        MergedFile file = {.path = paths->items[i]};
        Merging merging = common;
        merging.file = &file;
        ok = merge_file(&merging, &judged, error);
        LIST_PUSH(arena, &summary->files, file);
    }
    ok = ok && merge_shards_end(&common, error) && adjudication_review(store, progress, error) &&
         warn_of_former(store, arena, summary, progress, error) &&
         list_conflicts(store, arena, &judged, &summary->conflicts, error);
    return store_end_batch(store, ok && !is_dry_run, error) || (ok && is_dry_run);
}
