/* A pack uses the names of the day that it was made. It is checked under the present ones, and kept as it
 * came, so that its answers follow a rename, and its undoing, like any others. */
#include "merge_amend.h"

#include "assay/base/strings.h"
#include "assay/core/additions.h"
#include "assay/study/amend/amend.h"

bool merge_amend_person(Merging *merging, bool *is_removed, Error *error) {
    const char *person = merging->packed_person;
    if (!store_amendments(merging->store))
        return true;
    if (!store_amendments_at(merging->store, merging->arena, merging->mark, &merging->then, error))
        return false;
    const WrittenName written = {person,
                                 renames_generation(amendments_of(&merging->then, RENAME_RATER), person)};
    const char *present =
        renames_resolve(amendments_of(store_amendments(merging->store), RENAME_RATER), written);
    *is_removed = !present;
    if (string_equal(present, person))
        return true;
    if (!present) {
        progress_warn(merging->progress,
                      "%s: %s was removed from the study, so none of their answers is merged; `assay remove "
                      "%s --list` shows the removals",
                      merging->file->path, person, store_path(merging->store));
        return true;
    }
    merging->file->person = arena_string(merging->arena, present);
    progress_warn(merging->progress, "%s: %s has been renamed, so the answers are merged as %s's",
                  merging->file->path, person, present);
    for (size_t i = 0; i < merging->records.count; i++) {
        Record *record = &merging->records.items[i];
        if (string_equal(record->kind, RECORD_PACK) && string_equal(record->name, person))
            record->name = merging->file->person;
    }
    return true;
}

bool merge_amend_item(Merging *merging, Arena *arena, MergeItem *item) {
    const Amendments *amendments = store_amendments(merging->store);
    if (!amendments)
        return true;
    if (store_item_is_removed(merging->store, item->ours.row)) {
        merge_omit(merging, "items that were removed from the study, with their answers");
        return false;
    }
    for (size_t i = 0; i < item->stored.count; i++)
        amend_verdict(amendments, arena, &item->stored.items[i]);
    VerdictList given = {0};
    for (size_t i = 0; merging->file->person && i < item->given.count; i++) {
        Verdict verdict = item->given.items[i];
        const bool is_own = string_equal(verdict.rater, merging->packed_person);
        if (is_own && verdict_is_addition(&verdict))
            item->added_in = verdict.task;
        if (is_own && (store_verdict_is_removed(merging->store, item->ours.row, verdict.uid) ||
                       store_verdict_is_removed(merging->store, item->ours.row, verdict.of))) {
            merge_omit(merging, "answers that were removed from the study");
            continue;
        }
        if (is_own && verdicts_find_uid(&item->stored, verdict.uid)) {
            merging->file->known_verdicts++;
            continue;
        }
        /* A pack has no say in which generation it means. */
        verdict.fields = json_copy(arena, verdict.fields);
        cJSON_DeleteItemFromObjectCaseSensitive(verdict.fields, AMEND_STAMP);
        stamp_verdict(&merging->then, arena, &verdict);
        LIST_PUSH(arena, &item->packed, verdict);
        amend_verdict(amendments, arena, &verdict);
        /* Only the pack's own person can be them. */
        if (is_own || !string_equal(verdict.rater, merging->file->person))
            LIST_PUSH(arena, &given, verdict);
    }
    item->given = merging->file->person ? given : item->given;
    return true;
}

Verdict merge_amend_written(Merging *merging, Arena *arena, const MergeItem *item, const Verdict *taken) {
    const Verdict *packed = verdicts_find_uid(&item->packed, taken->uid);
    if (!packed)
        return *taken;
    /* Whom the person saw is the study's to say, and so under today's names. */
    Verdict written = *taken;
    written.rater = "";
    written.spans = (SpanList){0};
    written.fields = taken->fields ? json_copy(arena, taken->fields) : json_new_object(arena);
    cJSON_DeleteItemFromObjectCaseSensitive(written.fields, "label");
    if (json_get(packed->fields, AMEND_STAMP))
        json_set_copy(written.fields, AMEND_STAMP, json_get(packed->fields, AMEND_STAMP));
    stamp_verdict(store_amendments(merging->store), arena, &written);
    const cJSON *stamp = json_get(written.fields, AMEND_STAMP), *label = json_get(packed->fields, "label");
    written.rater = packed->rater;
    written.spans = packed->spans;
    written.fields = taken->fields ? json_copy(arena, taken->fields) : json_new_object(arena);
    if (label)
        cJSON_ReplaceItemInObjectCaseSensitive(written.fields, "label", cJSON_Duplicate(label, true));
    if (stamp)
        json_set_copy(written.fields, AMEND_STAMP, stamp);
    return written;
}

static AmendCounts since(AmendCounts now, AmendCounts before) {
    return (AmendCounts){now.removed - before.removed, now.restored - before.restored,
                         now.changed - before.changed};
}

bool merge_amend_finish(Merging *merging, Error *error) {
    AmendEffect effect;
    const char *clash = NULL;
    if (!store_amendments(merging->store))
        return true;
    if (!store_apply_amendments(merging->store, merging->progress, &effect, error) ||
        !store_find_clash(merging->store, merging->arena, &clash, error))
        return false;
    const char *what = amend_describe_effect(
        merging->arena, &(AmendEffect){.items = since(effect.items, merging->effect->items),
                                       .verdicts = since(effect.verdicts, merging->effect->verdicts)});
    *merging->effect = effect;
    if (what)
        progress_warn(merging->progress, "%s: through removals and renames, %s", merging->file->path, what);
    if (clash)
        progress_warn(
            merging->progress,
            "%s: two items with different texts are now %s; `assay remove --where` can take one out",
            merging->file->path, clash);
    return true;
}
