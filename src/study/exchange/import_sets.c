/* Chooses the set for a tool's results. A file is one run, and tools give every run's file the same name, so
 * a run that would mix with another gets a set of its own. */
#include "import_parts.h"

#include "assay/base/strings.h"
#include "assay/core/membership.h"
#include "assay/store/sets.h"

#include <string.h>

/* What a first reading of the file has in common with the study. */
typedef struct {
    Import *import;
    Arena arena;
    Map occurrences, seen;
    Map shared; /* for each set, how many of the file's items it has */
    int64_t items;
    bool needs_all, is_cut_short;
    bool clashes_in_folder;
} RunSurvey;

static bool count_item(Reading *reading, Arena *arena, ImportRow *row, Error *error) {
    RunSurvey *survey = reading->context;
    Store *store = survey->import->store;
    Item *item = &row->item, known;
    item->lang = string_empty(item->lang) ? reading->lang : item->lang;
    import_identify(&survey->arena, &survey->occurrences, arena, item);
    if (!import_part_by_metrics(survey->import, arena, row, true, error))
        return false;
    if ((*map_put(&survey->arena, &survey->seen, &item->uid, sizeof item->uid))++)
        return true;
    survey->is_cut_short = ++survey->items > 1 && !survey->needs_all;
    IntList namesakes = {0};
    if (survey->is_cut_short)
        return error_set(error, "two rows are enough");
    if (!store_find_item(store, item->id, item->uid, &item->row, error) ||
        !store_find_items(store, arena, survey->import->file->folder_set, item->id, &namesakes, error) ||
        (item->row && !store_get_item(store, arena, item->row, ITEM_BRIEF, &known, error)))
        return false;
    survey->clashes_in_folder |= namesakes.count && namesakes.items[0] != item->row;
    const MembershipList all = item->row ? item_memberships(arena, &known) : (MembershipList){0};
    StringList sets = {0};
    for (size_t i = 0; i < all.count; i++)
        strings_add_unique(arena, &sets, all.items[i].set);
    for (size_t i = 0; i < sets.count; i++)
        ++*map_put_string(&survey->arena, &survey->shared, sets.items[i]);
    return true;
}

static bool pace(Reading *reading, int64_t offset_byte, Error *error) {
    const RunSurvey *survey = reading->context;
    return store_yield(survey->import->store, error) &&
           progress_advance(NULL, "Reading", offset_byte, 0, error);
}

/* The first name that is free, or whose set is this run: the file again, a part of it, or a log that grew. */
static bool find_name(const RunSurvey *survey, ImportFile *file, Error *error) {
    Import *import = survey->import;
    const char *first = file->set;
    const bool tries_parent =
        file->parent && string_equal(first, file->stem) && strchr(file->source->name, '/');
    for (int attempt = 0;; attempt++) {
        if (attempt > 0)
            file->set = attempt == 1 && tries_parent
                            ? arena_printf(import->arena, "%s-%s", file->parent, first)
                            : arena_printf(import->arena, "%s-%d", first, attempt + !tries_parent);
        int64_t size = 0;
        const int64_t *found = map_find_string(&survey->shared, file->set), shared = found ? *found : 0;
        if (!store_count_set(import->store, file->set, &size, error))
            return false;
        if (shared != size && shared != survey->items)
            continue;
        if (attempt > 0 && size == 0)
            progress_warn(import->progress,
                          "the set \"%s\" holds another run, so %s is the set \"%s\"; --set names one", first,
                          file->source->name, file->set);
        return true;
    }
}

bool import_choose_set(Import *import, const Reading *reading, ImportFile *file, Error *error) {
    /* A data set's shards are called train-00000-of-00002. */
    if (strstr(file->source->name, "-of-0")) {
        file->set = string_or(file->folder_set, file->set);
        return true;
    }
    int64_t size = 0;
    if (!store_count_set(import->store, file->set, &size, error))
        return false;
    if (size == 0 && !file->folder_set)
        return true;
    RunSurvey survey = {.import = import, .needs_all = size > 0};
    Reading first = reading_quiet(reading);
    first.arena = &survey.arena;
    first.take = count_item;
    first.pace = pace;
    first.context = &survey;
    bool ok = file->format->read(&first, error) || survey.is_cut_short;
    /* A directory with a file for each conversation is one run. */
    if (ok && file->folder_set && survey.items == 1 && !survey.clashes_in_folder &&
        string_equal(first.layout, "chat"))
        file->set = file->folder_set;
    else if (ok && size > 0)
        ok = find_name(&survey, file, error);
    arena_free(&survey.arena);
    return ok;
}
