/* Loads and saves a plan, and says what it holds. */
#include "assay/study/plan/plan.h"

#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"

#include "plan_steps.h"
#include <string.h>

static bool find_rows(Store *store, Plan *plan, Error *error) {
    for (size_t i = 0; i < plan->entries.count; i++) {
        PlanEntry *entry = &plan->entries.items[i];
        if (!store_find_item(store, entry->id, entry->uid, &entry->row, error))
            return false;
    }
    return true;
}

/* The fallback is for a new task whose name is no type's. */
static bool find_type(Store *store, Arena *arena, const char *given, const char *fallback, Plan *plan,
                      Error *error) {
    RaterList raters;
    if (!store_list_raters(store, arena, &raters, error))
        return false;
    for (size_t i = 0; !given && i < raters.count; i++)
        if (string_equal(raters.items[i].task, plan->task))
            given = raters.items[i].type;
    if (!given && !task_type_find(plan->task))
        given = fallback;
    plan->type = task_type_require(string_or(given, plan->task), ERROR_USAGE, error);
    return plan->type != NULL;
}

bool plan_load(Store *store, Arena *arena, const char *task, PlanScope scope, Plan *plan, Error *error) {
    return store_get_plan(store, arena, task, scope, plan, error) &&
           find_type(store, arena, plan->type_name, NULL, plan, error);
}

bool plan_save(Store *store, const Plan *plan, Error *error) {
    Arena arena = {0};
    const bool ok = store_revise_record(store, RECORD_PLAN, plan->task, plan_write(&arena, plan), error);
    arena_free(&arena);
    return ok;
}

static bool settle_labels(Store *store, Arena *arena, const Options *options, Plan *plan, Error *error) {
    const char *given = options_get(options, "labels", NULL);
    const StringList labels = strings_split(arena, given, ','),
                     shown = strings_split(arena, options_get(options, "show", NULL), ',');
    plan->level = options_get(options, "level", plan->level);
    if (given && !plan->type->takes_labels)
        return error_usage(error, "only a task of the type label has labels, and %s is of the type %s",
                           plan->task, plan->type->name);
    plan->labels = given ? (StringList){0} : plan->labels;
    for (size_t i = 0; i < labels.count; i++)
        strings_add_unique(arena, &plan->labels, labels.items[i]);
    if (!given && !plan_find_labels(store, arena, plan, error))
        return false;
    if (plan->type->takes_labels && plan->labels.count < 2)
        return error_usage(error, "%s needs two labels at least, as in --option labels=good,fair,poor",
                           plan->task);
    for (size_t i = 0; i < shown.count; i++) {
        if (!store_check_field(store, arena_printf(arena, "meta.%s", shown.items[i]), error))
            return false;
        strings_add_unique(arena, &plan->shown, shown.items[i]);
    }
    return true;
}

/* A later round asks what the earlier one asked. */
static bool follow_earlier(Store *store, Arena *arena, Plan *plan, const char **type, Error *error) {
    StringList tasks = {0};
    RaterList raters;
    Plan earlier;
    if (!store_list_raters(store, arena, &raters, error) ||
        !store_list_planned_tasks(store, arena, &tasks, error))
        return false;
    for (size_t i = 0; i < raters.count; i++)
        strings_add_unique(arena, &tasks, raters.items[i].task);
    if (string_equal(plan->after, plan->task))
        return error_usage(error, "%s cannot come after itself; give the new round another name", plan->task);
    if (!strings_contain(&tasks, plan->after))
        return strings_unknown(error, ERROR_FAILURE, "earlier task", plan->after, &tasks);
    if (!plan_load(store, arena, plan->after, PLAN_SETTINGS, &earlier, error) ||
        !plan_find_labels(store, arena, &earlier, error))
        return false;
    if (*type && !string_equal(*type, earlier.type->name))
        return error_usage(error, "%s is of the type %s, and so is any later round of it; leave out type=%s",
                           earlier.task, earlier.type->name, *type);
    *type = earlier.type->name;
    plan->labels = plan->labels.count ? plan->labels : earlier.labels;
    plan->level = string_or(plan->level, earlier.level);
    return true;
}

bool plan_settle_task(Store *store, Arena *arena, const PlanRequest *request, bool is_fresh, Plan *plan,
                      Error *error) {
    const char *type = options_get(request->options, "type", NULL),
               *after = options_get(request->options, "after", NULL);
    Record record;
    if (!store_get_record(store, arena, RECORD_PLAN, request->task, &record, error))
        return false;
    if (!plan_read(arena, record.body, plan, error)) {
        if (!is_fresh)
            return false;
        plan->exists = false;
        plan->entries = (PlanEntries){0};
    }
    plan->task = arena_string(arena, request->task);
    plan->after = string_or(after, plan->after);
    if (is_fresh && options_get(request->options, "show", NULL))
        plan->shown = (StringList){0};
    if (after && !follow_earlier(store, arena, plan, &type, error))
        return false;
    const char *fallback =
        string_or(type, options_get(request->options, "labels", NULL) ? task_label.name : NULL);
    if (!find_rows(store, plan, error) || !find_type(store, arena, plan->type_name, fallback, plan, error))
        return false;
    if (type && !string_equal(type, plan->type->name))
        return error_usage(error, "%s is a task of the type %s; give the new task another name", plan->task,
                           plan->type->name);
    return settle_labels(store, arena, request->options, plan, error);
}

static int compare_labels(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool plan_find_labels(Store *store, Arena *arena, Plan *plan, Error *error) {
    if (plan->labels.count || !plan->type->takes_labels)
        return true;
    const bool ok = store_list_answers(store, arena, plan->task, &plan->labels, error);
    LIST_SORT(&plan->labels, compare_labels);
    return ok;
}

typedef struct {
    const char *name;
    int64_t items, parts, units;
} Share;
typedef LIST(Share) Shares;

static Share *share_of(Arena *arena, Shares *shares, const char *name) {
    for (size_t i = 0; i < shares->count; i++)
        if (string_equal(shares->items[i].name, name))
            return &shares->items[i];
    LIST_PUSH(arena, shares, (Share){.name = name});
    return &shares->items[shares->count - 1];
}

void plan_describe(const Plan *plan, Buffer *text) {
    Arena arena = {0};
    Shares strata = {0}, people = {0};
    Share all = {0};
    int64_t repeats = 0, checks = 0, practice = 0, queued = 0, uncertain = 0;
    for (size_t i = 0; i < plan->annotators.count; i++)
        share_of(&arena, &people, plan->annotators.items[i]);
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        for (size_t j = 0; j < entry->people.count; j++) {
            Share *person = share_of(&arena, &people, entry->people.items[j]);
            person->items++;
            person->units += (int64_t)entry->units.count;
        }
        *(entry->is_uncertain ? &uncertain : &queued) += entry->is_queued && !entry->repeat;
        *(entry->repeat == REPEAT_PRACTICE ? &practice
          : entry->repeat                  ? &repeats
          : entry->is_check                ? &checks
                                           : &all.items) += 1;
        for (size_t j = 0; !entry->repeat && !entry->is_check && j < entry->units.count; j++) {
            const Part *part = &entry->units.items[j].part;
            all.units++;
            if (part->name && (j == 0 || !string_equal(part->name, entry->units.items[j - 1].part.name))) {
                all.parts++;
                share_of(&arena, &strata, string_or(part->stratum, "untyped"))->parts++;
            }
        }
    }
    buffer_printf(text, "Plan for %s: %s", plan->task, string_counted(&arena, all.items, "item"));
    if (queued)
        buffer_printf(text, " (%s queued by disagreement)", string_count(&arena, queued));
    if (uncertain)
        buffer_printf(text, " (%s queued by uncertainty)", string_count(&arena, uncertain));
    if (all.parts)
        buffer_printf(text, ", %s, %s of %s", string_counted(&arena, all.parts, "word"),
                      string_counted(&arena, all.units, "grade"),
                      strings_join(&arena, &plan->judged, " and "));
    if (!all.parts && plan->judged.count)
        buffer_printf(text, ", to verify %s", strings_join(&arena, &plan->judged, " and "));
    if (practice)
        buffer_printf(text, ", %s", string_counted(&arena, practice, "practice item"));
    if (checks)
        buffer_printf(text, ", %s", string_counted(&arena, checks, "gold check"));
    if (repeats)
        buffer_printf(text, ", %s", string_counted(&arena, repeats, "hidden repeat"));
    for (size_t i = 0; i < strata.count; i++)
        buffer_printf(text, "\n  %-10s %s", strata.items[i].name,
                      string_counted(&arena, strata.items[i].parts, "word"));
    for (size_t i = 0; i < people.count; i++)
        buffer_printf(text, "\n  %-10s %s%s%s", people.items[i].name,
                      string_counted(&arena, people.items[i].items, "item"), all.parts ? ", " : "",
                      all.parts ? string_counted(&arena, people.items[i].units, "grade") : "");
    arena_free(&arena);
}
