/* Chooses what to take from a whole copy of the study: all that is new. */
#include "assay/base/strings.h"
#include "assay/core/tags.h"
#include "assay/study/corpus/corpus.h"
#include "merge_state.h"

/* Whether the study's rater of that name is a scorer with runs (or, if not `has_run`, anyone else). */
static bool has_rater(const Merging *merging, const char *name, bool has_run) {
    /* A name that was given up may have gone to another kind of rater since. */
    const Amendments *amendments = store_amendments(merging->store);
    if (amendments && renames_generation(amendments_of(amendments, RENAME_RATER), name) > 0)
        return false;
    for (size_t i = 0; i < merging->raters.count; i++)
        if (string_equal(merging->raters.items[i].name, name) &&
            uid_is_set(merging->raters.items[i].run) == has_run)
            return true;
    return false;
}

/* A run would put all of the other rater's verdicts out of date. */
static bool refuse_shared_name(const char *name, Error *error) {
    return error_set(error,
                     "\"%s\" is a scorer in one study and another rater in the other; export its "
                     "verdicts, and import them under another name",
                     name);
}

bool merge_copy_begin(Merging *merging, Error *error) {
    for (size_t i = 0; i < merging->records.count; i++) {
        const Record *record = &merging->records.items[i];
        Plan plan;
        bool added = false;
        if (!*record->kind || record->version < 1 || !record->body)
            return error_set(error, "one of its records is damaged");
        if (string_equal(record->kind, RECORD_RUN) && has_rater(merging, record->name, false))
            return refuse_shared_name(record->name, error);
        if ((string_equal(record->kind, RECORD_PLAN) &&
             !plan_read(merging->arena, record->body, &plan, error)) ||
            !store_add_record(merging->store, record, &added, error))
            return false;
        if (added)
            strings_add_unique(
                merging->arena, &merging->file->records,
                string_equal(record->kind, RECORD_REMOVAL)
                    ? record->kind
                    : arena_printf(merging->arena, "%s %s",
                                   json_get(record->body, "removed") ? RECORD_REMOVAL : record->kind,
                                   record->name));
    }
    return corpus_copy(merging->store, merging->from, merging->progress, &merging->file->passages, error);
}

/* A copy shares one of the item's memberships, whatever either has imported since. This is also what stops a
 * pack that has lost its record from being trusted as a copy. */
static bool is_copied(Arena *arena, const Item *ours, const Item *theirs) {
    const MembershipList own = item_memberships(arena, ours), given = item_memberships(arena, theirs);
    for (size_t i = 0; i < own.count; i++)
        for (size_t j = 0; j < given.count; j++)
            if (membership_covers(&own.items[i], &given.items[j]) ||
                membership_covers(&given.items[j], &own.items[i]))
                return true;
    return false;
}

/* Two copies may have taken it from one pack, each naming whom the person saw as it called them then. */
static bool is_one_answer(const Merging *merging, const Verdict *given, const Verdict *stored) {
    return store_amendments(merging->store) && verdict_same_slot(given, stored) &&
           verdict_same_answer(given, stored);
}

bool merge_copy_item(Merging *merging, Arena *arena, MergeItem *item, Error *error) {
    Item ours = item->ours, theirs = item->theirs;
    /* Each copy may have added other metadata to the membership that they share. */
    if (ours.row && !is_copied(arena, &ours, &theirs) &&
        !(store_get_written_history(merging->store, arena, ours.row, &ours, error) &&
          store_get_written_history(merging->from, arena, theirs.row, &theirs, error)))
        return false;
    if (ours.row && !is_copied(arena, &ours, &theirs))
        return error_set(error, "its set or metadata is not the study's, so the file is neither a pack nor a "
                                "copy of the study; if you trust it, export it and import that");
    bool added = false;
    item->ours = item->theirs;
    if (!store_add_written_item(merging->store, &item->ours, &added, error))
        return false;
    merging->file->items += added;
    for (size_t i = 0; i < item->given.count; i++) {
        const Verdict *given = &item->given.items[i], *stored = verdicts_find_uid(&item->stored, given->uid);
        merging->file->known_verdicts += stored != NULL;
        if (stored && !merge_check_twins(given, stored, error) && !is_one_answer(merging, given, stored))
            return false;
        if (!stored && !verdict_is_tags(given) && has_rater(merging, given->rater, !uid_is_set(given->run)))
            return refuse_shared_name(given->rater, error);
        if (!stored)
            LIST_PUSH(arena, &item->taken, *given);
    }
    return true;
}
