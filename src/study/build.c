/* Runs a recipe, and writes what it made as one batch. */
#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/study/select.h"
#include "build_files.h"

enum { FIRST_ITEMS = 10 };

static bool each_item(Building *building, const char *where, ItemVisitor *visit, void *state, Error *error) {
    const Build *build = building->context;
    IntList rows = {0};
    Arena arena = {0};
    bool ok = selection_rows(build->store, building->arena, &(Selection){.where = where}, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++) {
        Item item;
        ok = progress_advance(building->progress, "Reading the study", (int64_t)i, (int64_t)rows.count,
                              error) &&
             store_get_item(build->store, &arena, rows.items[i], ITEM_WHOLE, &item, error) &&
             visit(state, &arena, &item, error);
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

static void fill_in(Arena *arena, const BuildRequest *request, const char *set, Item *item) {
    item->set = set;
    for (size_t i = 0; i < request->meta.count; i++) {
        item->meta = item->meta ? item->meta : json_new_object(arena);
        json_set(item->meta, request->meta.items[i].key, cJSON_CreateString(request->meta.items[i].value));
    }
    item->occurrence = item->id ? 0 : 1;
    item_identify(arena, item);
}

static const char *describe(Arena *arena, const Item *item) {
    return arena_printf(arena, "%s%s%s  %s", item_headline(item), item->english ? " · " : "",
                        string_or(item->english, ""),
                        json_first(item->meta) ? json_text(arena, item->meta) : "");
}

static bool write_items(Building *building, const char *set, BuildSummary *summary, Error *error) {
    const Build *build = building->context;
    for (size_t i = 0; i < building->items.count; i++) {
        Item *item = &building->items.items[i];
        bool added = false;
        fill_in(building->arena, build->request, set, item);
        if (!item_validate(item, error) || !store_add_item(build->store, item, &added, error) ||
            !store_yield(build->store, error) ||
            !progress_advance(building->progress, "Adding", (int64_t)i, (int64_t)building->items.count,
                              error))
            return false;
        summary->items_added += added;
        building_pass_over(building, "already in the study", !added);
        if (added && summary->first_items.count < FIRST_ITEMS)
            LIST_PUSH(building->arena, &summary->first_items, describe(building->arena, item));
    }
    return true;
}

bool build_items(Store *store, Arena *arena, const BuildRequest *request, const Progress *progress,
                 BuildSummary *summary, Error *error) {
    *summary = (BuildSummary){0};
    const Recipe *recipe = recipe_require(request->recipe, error);
    Build build = {store, request};
    Building building = {.arena = arena,
                         .lang = request->lang,
                         .options = &request->options,
                         .progress = progress,
                         .has_files = request->paths.count > 0,
                         .dry_run = request->dry_run,
                         .each_row = build_each_row,
                         .each_item = each_item,
                         .context = &build};
    if (!recipe ||
        !options_check(&request->options, arena_printf(arena, "%s encoding", recipe->options), error) ||
        !recipe->make(&building, error) || !store_begin_batch(store, progress, error))
        return false;
    const bool is_written = write_items(&building, string_or(request->set, recipe->set), summary, error);
    const bool is_published = store_end_batch(store, is_written && !request->dry_run, error);
    summary->passed_over = building.passed_over;
    summary->remarks = building.remarks;
    return request->dry_run ? is_written : is_published;
}
