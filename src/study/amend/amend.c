/* The steps around every removal, rename and undo, and the names that they check. */
#include "amend_parts.h"

#include "assay/base/strings.h"
#include "assay/store/additions.h"
#include "assay/store/plans.h"
#include "assay/store/sets.h"
#include "assay/store/tags.h"
#include "assay/study/select.h"

enum { MOST_SUGGESTED_SETS = 200 };

bool amend_list_raters(const AmendWork *work, StringList *names, Error *error) {
    RaterList raters;
    StringList tasks = {0};
    if (!store_list_raters(work->store, work->arena, &raters, error) ||
        !store_list_planned_tasks(work->store, work->arena, &tasks, error))
        return false;
    *names = raters_names(work->arena, &raters, NULL);
    for (size_t i = 0; i < tasks.count; i++) {
        PlanList plans = {0};
        if (!store_list_plan_settings(work->store, work->arena, tasks.items[i], &plans, error))
            return false;
        for (size_t j = 0; j < plans.count; j++)
            for (size_t k = 0; k < plans.items[j].annotators.count; k++)
                strings_add_unique(work->arena, names, plans.items[j].annotators.items[k]);
    }
    return store_list_taggers(work->store, work->arena, names, error);
}

/* Says so if the name is one that the study used to have. */
static bool refuse_unknown(const AmendWork *work, const char *subject, const char *name,
                           const StringList *known, Error *error) {
    const Amendments *amendments = store_amendments(work->store);
    const Rename *latest = amendments ? renames_latest(amendments_of(amendments, subject), name) : NULL;
    if (latest && latest->is_removal)
        return error_set(error, "the %s \"%s\" has been removed already", subject, name);
    if (latest)
        return error_set(error, "the %s \"%s\" has been renamed to \"%s\"", subject, name, latest->to.text);
    return strings_unknown(error, ERROR_FAILURE, subject, name, known);
}

bool amend_check_rater(const AmendWork *work, const char *name, Error *error) {
    StringList names;
    return amend_list_raters(work, &names, error) &&
           (strings_contain(&names, name) || refuse_unknown(work, RENAME_RATER, name, &names, error));
}

bool amend_check_set(const AmendWork *work, const char *name, Error *error) {
    int64_t size = 0;
    StringList sets;
    return store_count_set(work->store, name, &size, error) &&
           (size > 0 ||
            (store_list_values(work->store, work->arena, "set", MOST_SUGGESTED_SETS, &sets, error) &&
             refuse_unknown(work, RENAME_SET, name, &sets, error)));
}

bool amend_add_rename(const AmendWork *work, const char *subject, const char *from, const char *to,
                      Error *error) {
    const Amendments *amendments = store_amendments(work->store), none = {0};
    const Renames *renames = amendments_of(amendments ? amendments : &none, subject);
    const Rename rename = {.from = {from, renames_generation(renames, from)},
                           .to = {to, to ? renames_generation(renames, to) : 0},
                           .is_removal = !to,
                           .step = work->step};
    const Record record = rename_record(work->arena, subject, &rename);
    return store_add_record(work->store, &record, NULL, error);
}

static bool refuse_pack(const AmendWork *work, Error *error) {
    RecordList packs;
    return store_list_records(work->store, work->arena, RECORD_PACK, &packs, error) &&
           (packs.count == 0 ||
            error_set(error, "%s is the pack of %s; remove and rename in the study that it was made from",
                      store_path(work->store), packs.items[0].name));
}

/* Only names that become one can make a conflict. */
static bool count_conflicts(const AmendWork *work, int64_t *count, Error *error) {
    IntList rows = {0};
    const bool ok =
        !work->summary->merges || !work->request->rater ||
        selection_rows(work->store, work->arena, &(Selection){.where = "is:conflict"}, &rows, error);
    *count = (int64_t)rows.count;
    return ok;
}

static int64_t count_shared(const IntList *rows, const IntList *sorted) {
    int64_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += added_rows_contain(sorted, rows->items[i]);
    return count;
}

/* Additions come and go with their adders' verdicts, which the store counts only as verdicts. */
static bool apply_and_count(const AmendWork *work, const Progress *progress, Error *error) {
    AmendEffect *effect = &work->summary->effect;
    AddedRows before, after;
    if (!store_list_additions(work->store, work->arena, NULL, &before, error) ||
        !store_apply_amendments(work->store, progress, effect, error) ||
        !store_list_additions(work->store, work->arena, NULL, &after, error))
        return false;
    effect->items.removed += count_shared(&before.standing, &after.withdrawn);
    effect->items.restored += count_shared(&before.withdrawn, &after.standing);
    return true;
}

static bool apply(AmendWork *work, const Progress *progress, Error *error) {
    const char *old_clash = NULL, *clash = NULL;
    int64_t before = 0, after = 0;
    if (!count_conflicts(work, &before, error) ||
        (work->clash_remedy && !store_find_clash(work->store, work->arena, &old_clash, error)) ||
        !apply_and_count(work, progress, error) ||
        (work->clash_remedy && !store_find_clash(work->store, work->arena, &clash, error)) ||
        !count_conflicts(work, &after, error))
        return false;
    work->summary->conflicts = MAX(after - before, 0);
    return !clash || old_clash ||
           error_set(error, "two items with different texts would be %s, so nothing was changed; %s", clash,
                     work->clash_remedy);
}

bool amend_run(AmendWork *work, bool (*add)(AmendWork *work, Error *error), const Progress *progress,
               Error *error) {
    *work->summary = (AmendSummary){.what = amend_describe(work->arena, work->request)};
    if (!store_begin_batch(work->store, progress, error))
        return false;
    bool ok = refuse_pack(work, error) && amend_list(work->store, work->arena, &work->changes, error);
    work->step = 1 + (work->changes.count ? work->changes.items[work->changes.count - 1].step : 0);
    ok = ok && add(work, error) && apply(work, progress, error);
    const bool is_dry_run = work->request->is_dry_run;
    return store_end_batch(work->store, ok && !is_dry_run, error) || (ok && is_dry_run);
}

bool amend_find_annotator(Store *store, Arena *arena, const char *name, const char **renamed,
                          bool *was_removed, Error *error) {
    const Amendments *amendments = store_amendments(store);
    const Renames *raters = amendments ? amendments_of(amendments, RENAME_RATER) : NULL;
    const Rename *latest = raters ? renames_latest(raters, name) : NULL;
    *renamed = latest ? arena_string(arena, renames_resolve(raters, latest->from)) : NULL;
    *was_removed = false;
    Arena scratch = {0};
    RecordList records = {0};
    const bool ok = !latest || *renamed || store_list_written_records(store, &scratch, &records, error);
    for (size_t i = 0; i < records.count; i++) {
        const StringList named = json_strings(&scratch, json_get(records.items[i].body, "annotators"));
        *was_removed |= string_equal(records.items[i].kind, RECORD_PLAN) && strings_contain(&named, name);
    }
    arena_free(&scratch);
    return ok;
}

static void add_counts(Arena *arena, StringList *parts, int64_t items, int64_t verdicts, const char *verb) {
    if (items || verdicts)
        LIST_PUSH(arena, parts,
                  arena_printf(arena, "%s%s%s %s", items ? string_counted(arena, items, "item") : "",
                               items && verdicts ? " and " : "",
                               verdicts ? string_counted(arena, verdicts, "verdict") : "", verb));
}

const char *amend_describe_effect(Arena *arena, const AmendEffect *effect) {
    StringList parts = {0};
    add_counts(arena, &parts, effect->items.removed, effect->verdicts.removed, "removed");
    add_counts(arena, &parts, effect->items.restored, effect->verdicts.restored, "restored");
    add_counts(arena, &parts, effect->items.changed, effect->verdicts.changed, "changed");
    const int64_t items = effect->items.removed + effect->items.restored + effect->items.changed,
                  verdicts = effect->verdicts.removed + effect->verdicts.restored + effect->verdicts.changed;
    if (effect->judged_items > items && effect->judged_items < verdicts)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "on %s%s", string_counted(arena, effect->judged_items, "item"),
                               items ? " in all" : ""));
    return parts.count ? strings_join(arena, &parts, ", ") : NULL;
}
