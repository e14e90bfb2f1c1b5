/* A plan's record, and what is still open under it. */
#include "assay/study/plan.h"

#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "plan_steps.h"

static void set_strings(cJSON *object, const char *key, const StringList *strings) {
    if (strings->count)
        json_set(object, key, cJSON_CreateStringArray(strings->items, (int)strings->count));
}

static void set_number(cJSON *object, const char *key, double number) {
    if (number != 0)
        cJSON_AddNumberToObject(object, key, number);
}

static void set_string(cJSON *object, const char *key, const char *string) {
    if (string)
        cJSON_AddStringToObject(object, key, string);
}

static cJSON *entry_json(const PlanEntry *entry) {
    cJSON *json = cJSON_CreateObject();
    set_string(json, "id", entry->id);
    set_string(json, "uid", uid_text(entry->uid).text);
    set_number(json, "repeat", entry->repeat);
    set_strings(json, "for", &entry->people);
    const Unit *first = &entry->units.items[0];
    if (!first->part.name && !uid_is_set(first->of))
        return json;
    cJSON *units = cJSON_AddArrayToObject(json, "units");
    for (size_t i = 0; i < entry->units.count; i++) {
        const Unit *unit = &entry->units.items[i];
        cJSON *member = cJSON_CreateObject();
        set_string(member, "part", unit->part.name);
        set_string(member, "type", unit->part.stratum);
        set_string(member, "of", uid_is_set(unit->of) ? uid_text(unit->of).text : NULL);
        cJSON_AddItemToArray(units, member);
    }
    return json;
}

bool plan_save(Store *store, const Plan *plan, Error *error) {
    Arena arena = {0};
    cJSON *body = json_new_object(&arena);
    set_string(body, "type", plan->type->name);
    cJSON_AddNumberToObject(body, "seed", (double)plan->seed);
    set_string(body, "ref", plan->ref);
    set_strings(body, "annotators", &plan->annotators);
    set_strings(body, "of", &plan->judged);
    set_strings(body, "where", &plan->wheres);
    set_strings(body, "stratify", &plan->stratifiers);
    set_number(body, "overlap", (double)plan->overlap);
    set_number(body, "words", (double)plan->parts_per_item);
    set_number(body, "repeats", plan->repeat_share);
    cJSON *entries = cJSON_AddArrayToObject(body, "entries");
    for (size_t i = 0; i < plan->entries.count; i++)
        cJSON_AddItemToArray(entries, entry_json(&plan->entries.items[i]));
    const bool ok = store_revise_record(store, RECORD_PLAN, plan->task, body, error);
    arena_free(&arena);
    return ok;
}

/* A plan may have come from anyone's file, so its numbers are held to what a plan can have. */
static double bounded(const cJSON *object, const char *key, double greatest) {
    const double number = json_get_number(object, key, 0);
    return CLAMP(number, 0.0, greatest);
}

static bool read_entry(Store *store, Arena *arena, const cJSON *json, PlanEntry *entry, Error *error) {
    *entry = (PlanEntry){.id = json_get_string(json, "id"),
                         .repeat = (int32_t)bounded(json, "repeat", INT16_MAX),
                         .people = json_strings(arena, json_get(json, "for"))};
    if (!entry->id || !uid_parse(json_get_string(json, "uid"), &entry->uid))
        return error_set(error, "an entry of the plan names no item; draw it again with --option fresh=true");
    JSON_EACH(member, json_get(json, "units")) {
        Unit unit = {.part = {json_get_string(member, "part"), json_get_string(member, "type")}};
        (void)uid_parse(json_get_string(member, "of"), &unit.of);
        LIST_PUSH(arena, &entry->units, unit);
    }
    if (entry->units.count == 0)
        LIST_PUSH(arena, &entry->units, (Unit){0});
    return store_find_item(store, entry->id, entry->uid, &entry->row, error);
}

static bool find_type(Store *store, Arena *arena, const char *given, Plan *plan, Error *error) {
    RaterList raters;
    if (!store_list_raters(store, arena, &raters, error))
        return false;
    for (size_t i = 0; !given && i < raters.count; i++)
        if (string_equal(raters.items[i].task, plan->task))
            given = raters.items[i].type;
    plan->type = task_type_require(string_or(given, plan->task), ERROR_USAGE, error);
    return plan->type != NULL;
}

bool plan_load(Store *store, Arena *arena, const char *task, Plan *plan, Error *error) {
    Record record;
    if (!store_get_record(store, arena, RECORD_PLAN, task, &record, error))
        return false;
    const cJSON *body = record.body;
    *plan = (Plan){.exists = json_get(body, "entries") != NULL,
                   .task = arena_string(arena, task),
                   .seed = body ? (uint64_t)bounded(body, "seed", 1e15) : 1,
                   .ref = string_or(json_get_string(body, "ref"), RATER_GOLD),
                   .annotators = json_strings(arena, json_get(body, "annotators")),
                   .judged = json_strings(arena, json_get(body, "of")),
                   .wheres = json_strings(arena, json_get(body, "where")),
                   .stratifiers = json_strings(arena, json_get(body, "stratify")),
                   .overlap = (int64_t)bounded(body, "overlap", INT32_MAX),
                   .parts_per_item = (int64_t)bounded(body, "words", INT32_MAX),
                   .repeat_share = bounded(body, "repeats", 1)};
    JSON_EACH(json, json_get(body, "entries")) {
        PlanEntry entry;
        if (!read_entry(store, arena, json, &entry, error))
            return false;
        LIST_PUSH(arena, &plan->entries, entry);
    }
    return find_type(store, arena, json_get_string(body, "type"), plan, error);
}

bool plan_start_afresh(Store *store, Arena *arena, const char *task, Plan *plan, Error *error) {
    Record record;
    *plan = (Plan){.task = arena_string(arena, task), .seed = 1, .ref = RATER_GOLD};
    return store_get_record(store, arena, RECORD_PLAN, task, &record, error) &&
           find_type(store, arena, json_get_string(record.body, "type"), plan, error);
}

bool entry_is_for(const PlanEntry *entry, const char *person) {
    return entry->people.count == 0 || strings_contain(&entry->people, person);
}

const Verdict *unit_find_verdict(const Unit *unit, int32_t repeat, const char *person,
                                 const VerdictList *verdicts) {
    const Verdict *found = NULL;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        const bool is_theirs =
            person ? string_equal(verdict->rater, person)
                   : verdict->origin != ORIGIN_MACHINE && !string_equal(verdict->rater, RATER_GOLD);
        const bool is_live = verdict->standing == STANDING_CURRENT || verdict->standing == STANDING_CONFLICT;
        if (is_theirs && is_live && verdict->repeat == repeat && uid_equal(verdict->of, unit->of) &&
            string_equal(verdict->part, unit->part.name) && !unit_is_done(found))
            found = verdict;
    }
    return found;
}

bool unit_is_done(const Verdict *verdict) {
    return verdict && verdict->status != STATUS_UNJUDGED && verdict->standing == STANDING_CURRENT;
}

static bool entry_waits_for(const PlanEntry *entry, const char *person, const VerdictList *verdicts) {
    for (size_t i = 0; i < entry->units.count; i++)
        if (!unit_is_done(unit_find_verdict(&entry->units.items[i], entry->repeat, person, verdicts)))
            return true;
    return false;
}

static bool add_todo_rows(Store *store, Arena *arena, const Plan *plan, const char *person, IntList *rows,
                          Error *error) {
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        if (!entry->row || (person && !entry_is_for(entry, person)))
            continue;
        VerdictList verdicts;
        ok = store_get_verdicts(store, &scratch, entry->row, (VerdictRequest){.task = plan->task}, &verdicts,
                                error);
        bool waits = (person || entry->people.count == 0) && entry_waits_for(entry, person, &verdicts);
        for (size_t j = 0; !person && j < entry->people.count; j++)
            waits = waits || entry_waits_for(entry, entry->people.items[j], &verdicts);
        if (waits)
            LIST_PUSH(arena, rows, entry->row);
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return ok;
}

bool plan_todo_rows(Store *store, Arena *arena, const char *task, const char *person, IntList *rows,
                    bool *has_plan, Error *error) {
    Arena scratch = {0};
    RecordList records;
    StringList tasks = {0};
    *has_plan = false;
    bool ok = store_list_records(store, &scratch, RECORD_PLAN, &records, error);
    for (size_t i = 0; ok && i < records.count; i++)
        if (!task || string_equal(records.items[i].name, task))
            strings_add_unique(&scratch, &tasks, records.items[i].name);
    for (size_t i = 0; ok && i < tasks.count; i++) {
        Plan plan;
        ok = plan_load(store, &scratch, tasks.items[i], &plan, error) &&
             add_todo_rows(store, arena, &plan, person, rows, error);
        *has_plan = *has_plan || (ok && plan.exists);
    }
    arena_free(&scratch);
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
    int64_t repeats = 0;
    for (size_t i = 0; i < plan->annotators.count; i++)
        share_of(&arena, &people, plan->annotators.items[i]);
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        for (size_t j = 0; j < entry->people.count; j++) {
            Share *person = share_of(&arena, &people, entry->people.items[j]);
            person->items++;
            person->units += (int64_t)entry->units.count;
        }
        *(entry->repeat ? &repeats : &all.items) += 1;
        for (size_t j = 0; !entry->repeat && j < entry->units.count; j++) {
            const Part *part = &entry->units.items[j].part;
            all.units++;
            if (part->name && (j == 0 || !string_equal(part->name, entry->units.items[j - 1].part.name))) {
                all.parts++;
                share_of(&arena, &strata, string_or(part->stratum, "untyped"))->parts++;
            }
        }
    }
    buffer_printf(text, "Plan for %s: %s", plan->task, string_counted(&arena, all.items, "item"));
    if (all.parts)
        buffer_printf(text, ", %s, %s of %s", string_counted(&arena, all.parts, "word"),
                      string_counted(&arena, all.units, "grade"),
                      strings_join(&arena, &plan->judged, " and "));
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
