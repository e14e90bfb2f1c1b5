/* Renames and merges tags, by records. */
#include "assay/base/strings.h"
#include "assay/study/tags/tags.h"

/* Verdicts may have come without the records of the renames that they had seen. */
static bool present_name(Store *store, const Renames *renames, const char *text, WrittenName *name,
                         Error *error) {
    int32_t written = 0;
    if (!store_tag_generation(store, text, &written, error))
        return false;
    const int32_t recorded = renames_generation(renames, text);
    *name = (WrittenName){text, MAX(written, recorded)};
    return true;
}

static bool add_rename(Store *store, Arena *arena, const char *from, const char *to, bool *merged,
                       Error *error) {
    StringList used, others = {0};
    Renames renames;
    if (!tag_check(to, error) || !store_list_tags(store, arena, &used, error) ||
        !store_get_renames(store, arena, RENAME_TAG, &renames, error))
        return false;
    from = tag_match(arena, &used, from);
    if (!strings_contain(&used, from))
        return used.count ? strings_unknown(error, ERROR_FAILURE, "tag", from, &used)
                          : error_set(error, "nothing is tagged yet; # in the list tags an item");
    if (string_equal(from, to))
        return error_set(error, "the tag is called \"%s\" already", to);
    for (size_t i = 0; i < used.count; i++)
        if (!string_equal(used.items[i], from))
            LIST_PUSH(arena, &others, used.items[i]);
    to = tag_match(arena, &others, to);
    *merged = strings_contain(&others, to);
    Rename rename = {0};
    if (!present_name(store, &renames, from, &rename.from, error) ||
        !present_name(store, &renames, to, &rename.to, error))
        return false;
    const Record record = rename_record(arena, RENAME_TAG, &rename);
    return store_add_record(store, &record, NULL, error);
}

bool tags_rename(Store *store, const char *from, const char *to, bool *merged, Error *error) {
    Arena arena = {0};
    const bool ok = store_begin(store, error) && store_end(store,
                                                           add_rename(store, &arena, tag_tidy(&arena, from),
                                                                      tag_tidy(&arena, to), merged, error),
                                                           error);
    arena_free(&arena);
    return ok;
}

bool tags_undo_rename(Store *store, Arena *arena, const char *from, const char **to, Error *error) {
    Renames renames;
    if (!store_get_renames(store, arena, RENAME_TAG, &renames, error))
        return false;
    const Rename *latest = renames_latest(&renames, tag_tidy(arena, from));
    if (!latest)
        return error_set(error, "the tag \"%s\" has not been renamed; give the name that it had before",
                         from);
    *to = renames_resolve(&renames, latest->to);
    const Record record =
        rename_record(arena, RENAME_TAG, &(Rename){.from = latest->from, .is_undone = true});
    return store_add_record(store, &record, NULL, error);
}
