/* A plan's JSON form, and finding the verdicts that answer its units. */
#include "assay/core/plan.h"

#include "assay/base/strings.h"

static void set_strings(cJSON *object, const char *key, const StringList *strings) {
    if (strings->count)
        json_set(object, key, cJSON_CreateStringArray(strings->items, (int)strings->count));
}

static void set_number(cJSON *object, const char *key, double number) {
    if (number != 0)
        cJSON_AddNumberToObject(object, key, number);
}

static cJSON *entry_json(const PlanEntry *entry) {
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "id", entry->id);
    json_set_string(json, "uid", uid_text(entry->uid).text);
    set_number(json, "repeat", entry->repeat);
    if (entry->is_check)
        cJSON_AddTrueToObject(json, "check");
    if (entry->is_queued)
        cJSON_AddTrueToObject(json, "queued");
    if (entry->is_queued && entry->is_uncertain)
        cJSON_AddTrueToObject(json, "uncertain");
    cJSON *earlier =
        entry->is_queued && entry->earlier.count ? cJSON_AddArrayToObject(json, "earlier") : NULL;
    for (size_t i = 0; earlier && i < entry->earlier.count; i++)
        cJSON_AddItemToArray(earlier, cJSON_CreateString(uid_text(entry->earlier.items[i]).text));
    set_strings(json, "for", &entry->people);
    const Unit *first = &entry->units.items[0];
    if (!first->part.name && !uid_is_set(first->of))
        return json;
    cJSON *units = cJSON_AddArrayToObject(json, "units");
    for (size_t i = 0; i < entry->units.count; i++) {
        const Unit *unit = &entry->units.items[i];
        cJSON *member = cJSON_CreateObject();
        json_set_string(member, "part", unit->part.name);
        json_set_string(member, "type", unit->part.stratum);
        json_set_string(member, "of", uid_is_set(unit->of) ? uid_text(unit->of).text : NULL);
        cJSON_AddItemToArray(units, member);
    }
    return json;
}

const cJSON *plan_write(Arena *arena, const Plan *plan) {
    cJSON *body = json_new_object(arena);
    json_set_string(body, "type", plan->type->name);
    cJSON_AddNumberToObject(body, "seed", (double)plan->seed);
    json_set_string(body, "ref", plan->ref);
    json_set_string(body, "key", string_equal(plan->key, plan->ref) ? NULL : plan->key);
    set_strings(body, "labels", &plan->labels);
    json_set_string(body, "start", plan->start);
    json_set_string(body, "after", plan->after);
    json_set_string(body, "level", plan->level);
    set_strings(body, "show", &plan->shown);
    set_strings(body, "annotators", &plan->annotators);
    if (json_first(plan->teams))
        json_set_copy(body, "teams", plan->teams);
    set_strings(body, "of", &plan->judged);
    set_strings(body, "where", &plan->wheres);
    set_strings(body, "stratify", &plan->stratifiers);
    set_number(body, "overlap", (double)plan->overlap);
    set_number(body, "words", (double)plan->parts_per_item);
    set_number(body, "repeats", plan->repeat_share);
    if (plan->takes_all)
        cJSON_AddTrueToObject(body, "all");
    cJSON *entries = cJSON_AddArrayToObject(body, "entries");
    for (size_t i = 0; i < plan->entries.count; i++)
        cJSON_AddItemToArray(entries, entry_json(&plan->entries.items[i]));
    return body;
}

/* A plan may have come from anyone's file, so its numbers are held to what a plan can have. */
static double bounded(const cJSON *object, const char *key, double greatest) {
    const double number = json_get_number(object, key, 0);
    return CLAMP(number, 0.0, greatest);
}

bool plan_read_entry(Arena *arena, const cJSON *json, PlanEntry *entry, Error *error) {
    *entry = (PlanEntry){.id = json_get_string(json, "id"),
                         .repeat = (int32_t)bounded(json, "repeat", INT16_MAX),
                         .is_check = cJSON_IsTrue(json_get(json, "check")),
                         .is_queued = cJSON_IsTrue(json_get(json, "queued")),
                         .is_uncertain = cJSON_IsTrue(json_get(json, "uncertain")),
                         .people = json_strings(arena, json_get(json, "for"))};
    if (!entry->id || !uid_parse(json_get_string(json, "uid"), &entry->uid))
        return error_set(error, "an entry of the plan names no item; draw it again with --option fresh=true");
    JSON_EACH(member, json_get(json, "earlier")) {
        Uid uid;
        if (uid_parse(cJSON_GetStringValue(member), &uid))
            LIST_PUSH(arena, &entry->earlier, uid);
    }
    JSON_EACH(member, json_get(json, "units")) {
        Unit unit = {.part = {json_get_string(member, "part"), json_get_string(member, "type")}};
        (void)uid_parse(json_get_string(member, "of"), &unit.of);
        LIST_PUSH(arena, &entry->units, unit);
    }
    if (entry->units.count == 0)
        LIST_PUSH(arena, &entry->units, (Unit){0});
    return true;
}

bool plan_read(Arena *arena, const cJSON *body, Plan *plan, Error *error) {
    const char *ref = string_or(json_get_string(body, "ref"), RATER_GOLD);
    *plan = (Plan){.exists = json_get(body, "entries") != NULL,
                   .type_name = json_get_string(body, "type"),
                   .seed = body ? (uint64_t)bounded(body, "seed", 1e15) : 1,
                   .ref = ref,
                   .key = string_or(json_get_string(body, "key"), ref),
                   .annotators = json_strings(arena, json_get(body, "annotators")),
                   .teams = json_get(body, "teams"),
                   .judged = json_strings(arena, json_get(body, "of")),
                   .wheres = json_strings(arena, json_get(body, "where")),
                   .stratifiers = json_strings(arena, json_get(body, "stratify")),
                   .labels = json_strings(arena, json_get(body, "labels")),
                   .start = json_get_string(body, "start"),
                   .after = json_get_string(body, "after"),
                   .takes_all = cJSON_IsTrue(json_get(body, "all")),
                   .level = json_get_string(body, "level"),
                   .shown = json_strings(arena, json_get(body, "show")),
                   .overlap = (int64_t)bounded(body, "overlap", INT32_MAX),
                   .parts_per_item = (int64_t)bounded(body, "words", INT32_MAX),
                   .repeat_share = bounded(body, "repeats", 1)};
    JSON_EACH(json, json_get(body, "entries")) {
        PlanEntry entry;
        if (!plan_read_entry(arena, json, &entry, error))
            return false;
        LIST_PUSH(arena, &plan->entries, entry);
    }
    return true;
}

const char *plan_judged_task(const Plan *plan) {
    return plan->type->judges_verdicts ? "spans" : plan->task;
}

const char *plan_shown_meta(Arena *arena, const Plan *plan) {
    return arena_printf(arena, "%s,%s", plan->type->shown_meta, strings_join(arena, &plan->shown, ","));
}

bool entry_is_for(const PlanEntry *entry, const char *person) {
    return entry->people.count == 0 || strings_contain(&entry->people, person);
}

bool entry_shows_answers(const PlanEntry *entry) {
    return entry->repeat == REPEAT_PRACTICE || uid_is_set(entry->units.items[0].of);
}

bool entry_asks(const PlanEntry *entry, const Verdict *verdict) {
    for (size_t i = 0; entry->repeat == verdict->repeat && i < entry->units.count; i++)
        if (uid_equal(entry->units.items[i].of, verdict->of) &&
            string_equal(entry->units.items[i].part.name, verdict->part))
            return true;
    return false;
}

bool entry_waits_for(const PlanEntry *entry, const char *person, const VerdictList *verdicts) {
    for (size_t i = 0; i < entry->units.count; i++)
        if (!unit_is_done(unit_find_verdict(&entry->units.items[i], entry->repeat, person, verdicts)))
            return true;
    return false;
}

const Verdict *unit_find_verdict(const Unit *unit, int32_t repeat, const char *person,
                                 const VerdictList *verdicts) {
    const Verdict *found = NULL;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        const bool is_theirs = person ? string_equal(verdict->rater, person) : verdict_is_personal(verdict);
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
