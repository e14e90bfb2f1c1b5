/* Brings removed items back when their file is imported again, and leaves them out when an old export is. */
#include "import_amend.h"

#include "assay/base/strings.h"
#include "assay/study/amend/amend.h"

bool import_row_is_written(const Import *import, const Item *item) {
    const bool is_recast = import->request->set || import->request->meta.count;
    return uid_is_set(item->uid) && store_amendments(import->store) && (import->has_amendments || !is_recast);
}

bool import_amend_item(Import *import, Item *item, bool is_written, bool *is_left_out, Error *error) {
    Store *store = import->store;
    int64_t row = 0;
    bool added = false;
    if (!store_amendments(store))
        return true;
    if (!store_find_written_item(store, item->id, item->uid, &row, error))
        return false;
    if (!row && !is_written)
        return true;
    item->set = string_or(item->set, import->file->set);
    if (!(is_written ? store_add_written_item : store_add_item)(store, item, &added, error))
        return false;
    const bool is_removed = store_item_is_removed(store, item->row);
    import->is_restoring = added && row && !is_written;
    import->restored_items += import->is_restoring;
    import->removed_items += is_removed && !import->has_amendments;
    import->summary->items_added += added;
    import->summary->items_known += !added && !is_removed;
    *is_left_out = is_removed && !is_written;
    return true;
}

void import_note_old_names(Import *import, const Verdict *verdict) {
    const Amendments *amendments = store_amendments(import->store);
    Arena arena = {0};
    Verdict written = *verdict;
    if (amendments && stamp_verdict(amendments, &arena, &written))
        JSON_EACH(name, json_get(written.fields, AMEND_STAMP)) {
            strings_add_unique(import->arena, &import->old_names, name->string);
        }
    arena_free(&arena);
}

/* The file may mean someone new, or may only be older than the change. */
static void warn_of_old_names(const Import *import, const RenamedSubject *subject) {
    const StringList in_use = raters_names(import->arena, &import->earlier_raters, NULL);
    for (size_t i = 0; i < subject->renames.list.count; i++) {
        const Rename *rename = &subject->renames.list.items[i];
        const char *name = rename->from.text, *noun = subject->task ? RENAME_LABEL : RENAME_RATER;
        if (rename != renames_latest(&subject->renames, name) ||
            (!subject->task && strings_contain(&in_use, name)) ||
            !strings_contain(&import->old_names,
                             arena_printf(import->arena, "%s:%s", subject->subject, name)))
            continue;
        if (rename->is_removal)
            progress_warn(import->progress,
                          "the rater \"%s\" had been removed, and is back with only this import's verdicts",
                          name);
        else
            progress_warn(
                import->progress,
                "the %s \"%s\" had been renamed to \"%s\", and is now in use again; if they are the same, "
                "rename it once more",
                noun, name, rename->to.text);
    }
}

void import_warn_of_amendments(const Import *import) {
    const Amendments *amendments = store_amendments(import->store);
    for (size_t i = 0; amendments && i < amendments->count; i++)
        warn_of_old_names(import, &amendments->items[i]);
    const char *study = store_path(import->store);
    const AmendEffect *effect = &import->effect;
    const char *what = import->has_amendments ? amend_describe_effect(import->arena, effect) : NULL;
    if (what)
        progress_warn(import->progress, "through the file's removals and renames, %s", what);
    if (import->restored_items)
        progress_warn(import->progress,
                      "%s that had been removed came back, with this import's metadata and %s from before",
                      string_counted(import->arena, import->restored_items, "item"),
                      string_counted(import->arena, effect->verdicts.restored, "verdict"));
    if (import->removed_items)
        progress_warn(import->progress,
                      "left out %s that had been removed; see `assay remove %s --list`, and --undo",
                      string_counted(import->arena, import->removed_items, "item"), study);
    if (import->removed_verdicts)
        progress_warn(import->progress,
                      "left out %s that had been removed; see `assay remove %s --list`, and --undo",
                      string_counted(import->arena, import->removed_verdicts, "verdict"), study);
}
