/* Runs a recipe, and writes what it makes in batches. */
#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/formats/format.h"
#include "assay/probes/answers/fresh.h"
#include "assay/study/select.h"
#include "assay/tasks/tasks.h"
#include "build_files.h"
#include "study/runs/runs.h"

enum { FIRST_ITEMS = 10 };

static bool each_item(Building *building, const char *where, ItemVisitor *visit, void *state, Error *error) {
    const Build *build = building->context;
    IntList rows = {0};
    Arena arena = {0};
    bool ok = selection_rows(build->store, building->arena,
                             &(Selection){.where = where, .ref = build->request->ref}, &rows, error);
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

static bool get_verdicts(Building *building, Arena *arena, const Item *item, VerdictList *verdicts,
                         Error *error) {
    const Build *build = building->context;
    return store_get_verdicts(build->store, arena, item->row, (VerdictRequest){0}, verdicts, error);
}

static bool write_one(Building *building, Arena *arena, Made *made, bool *added, Error *error) {
    const Build *build = building->context;
    fill_in(arena, build->request, building->set, &made->item);
    if (!item_validate(&made->item, error) || !store_add_item(build->store, &made->item, added, error))
        return false;
    for (size_t i = 0; *added && i < made->verdicts.count; i++) {
        Verdict *verdict = &made->verdicts.items[i];
        verdict_identify(verdict, made->item.uid);
        if (!task_validate(verdict, &made->item, error) ||
            !store_add_verdict(build->store, made->item.row, verdict, NULL, error))
            return false;
    }
    return store_yield(build->store, error);
}

static bool save(Building *building, Arena *arena, MadeList *made, Error *error) {
    const Build *build = building->context;
    StringList *first_items = &build->summary->first_items;
    int64_t added_count = 0;
    if (made->count == 0)
        return true;
    if (!store_begin_batch(build->store, building->progress, error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < made->count; i++) {
        bool added = false;
        ok = write_one(building, arena, &made->items[i], &added, error) &&
             progress_advance(building->progress, "Adding", (int64_t)i, (int64_t)made->count, error);
        added_count += added;
        if (added && first_items->count < FIRST_ITEMS)
            LIST_PUSH(building->arena, first_items, describe(building->arena, &made->items[i].item));
    }
    const bool is_published = store_end_batch(build->store, ok && !building->dry_run, error);
    if (building->dry_run ? !ok : !is_published)
        return false;
    build->summary->items_added += added_count;
    building_pass_over(building, "already in the study", (int64_t)made->count - added_count);
    return true;
}

static bool save_the_rest(Building *building, Error *error) {
    MadeList made = {ARENA_NEW(building->arena, Made, building->items.count), building->items.count, 0};
    for (size_t i = 0; i < made.count; i++)
        made.items[i].item = building->items.items[i];
    return save(building, building->arena, &made, error);
}

static bool check_request(Arena *arena, const Recipe *recipe, const BuildRequest *request, Error *error) {
    if (request->models.count && !recipe->takes_models)
        return error_usage(error, "the recipe %s asks no model; leave --model out", recipe->name);
    if (request->where && !recipe->takes_where)
        return error_usage(error, "the recipe %s takes no items of the study; leave --where out",
                           recipe->name);
    if (request->ref && !recipe->takes_ref)
        return error_usage(error, "the recipe %s reads no labels; leave --ref out", recipe->name);
    return options_check(options_join(arena, recipe->options, format_file_options), &request->options, error);
}

/* A page's commands can then ask for the same prompts again. */
static bool make_answers(const Recipe *recipe, Building *building, Store *store, Error *error) {
    Arena *arena = building->arena;
    const StringList *models = &building->models;
    bool *are_first = ARENA_NEW(arena, bool, models->count);
    for (size_t i = 0; i < models->count; i++) {
        const char *where = arena_printf(arena, "set:%s %s", query_quote(arena, building->set),
                                         fresh_query(arena, models->items[i]));
        IntList rows = {0};
        /* In a study without any, the query names an unknown field. */
        are_first[i] =
            !selection_rows(store, arena, &(Selection){.where = where}, &rows, &(Error){0}) || !rows.count;
    }
    if (!recipe->make(building, error))
        return false;
    const RunSelection selection = {.where = building->where,
                                    .sample = option_count(recipe->options, building->options, "count"),
                                    .seed = building->seed};
    bool ok = true;
    for (size_t i = 0; ok && i < models->count; i++)
        ok = run_note_answers(store, arena, models->items[i], building->set, &selection, are_first[i], error);
    return ok;
}

bool build_items(Store *store, Arena *arena, const BuildRequest *request, const Progress *progress,
                 BuildSummary *summary, Error *error) {
    *summary = (BuildSummary){0};
    const Recipe *recipe = recipe_require(request->recipe, error);
    if (!recipe || !check_request(arena, recipe, request, error) ||
        (request->ref && !store_check_rater(store, request->ref, error)))
        return false;
    Build build = {store, request, summary};
    Building building = {.arena = arena,
                         .lang = request->lang,
                         .set = string_or(request->set, recipe->set),
                         .models = request->models,
                         .where = request->where,
                         .ref = string_or(request->ref, RATER_GOLD),
                         .seed = request->seed,
                         .options = &request->options,
                         .progress = progress,
                         .has_files = request->paths.count > 0,
                         .dry_run = request->dry_run,
                         .each_row = build_each_row,
                         .each_item = each_item,
                         .get_verdicts = get_verdicts,
                         .save = save,
                         .context = &build};
    const bool writes_answers = string_equal(recipe->name, "answers") && !request->dry_run;
    const bool ok =
        (writes_answers ? make_answers(recipe, &building, store, error) : recipe->make(&building, error)) &&
        save_the_rest(&building, error);
    summary->passed_over = building.passed_over;
    summary->remarks = building.remarks;
    summary->is_fruitless = !summary->items_added && (building.dropped || building.passed_over.count);
    for (size_t i = 0; i < building.passed_over.count; i++)
        summary->is_fruitless &= !string_starts(building.passed_over.items[i].what, "already in");
    return ok;
}
