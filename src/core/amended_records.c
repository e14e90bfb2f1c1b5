/* Where each kind of record names raters, sets and labels, and what becomes of it when they change. */
#include "assay/base/strings.h"
#include "assay/core/verdict.h"
#include "naming.h"

#include <inttypes.h>
#include <string.h>

static cJSON *member_of(cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void visit_queries(Naming *naming, cJSON *value) {
    if (cJSON_IsString(value))
        cJSON_SetValuestring(value, naming_visit_query(naming, value->valuestring));
    for (cJSON *element = cJSON_IsArray(value) ? value->child : NULL; element; element = element->next)
        visit_queries(naming, element);
}

/* Gold is the reference of a plan or a view that names none. */
static void visit_reference(Naming *naming, cJSON *body) {
    if (!json_get(body, "ref") && !string_equal(naming_keep(naming, RENAME_RATER, RATER_GOLD), RATER_GOLD))
        json_set_string(body, "ref", RATER_GOLD);
    naming_visit_member(naming, RENAME_RATER, body, "ref", REMOVED_STAYS);
}

/* --- Plans --- */

static void add_place(cJSON *places, size_t place) {
    JSON_EACH(known, places) {
        if (known->valueint == (int)place)
            return;
    }
    cJSON_AddItemToArray(places, cJSON_CreateNumber((double)place));
}

/* A team lists places among the annotators, which move when a name leaves or joins another. */
static void visit_teams(Naming *naming, const cJSON *written, cJSON *body) {
    const StringList before = json_strings(naming->arena, json_get(written, "annotators")),
                     after = json_strings(naming->arena, json_get(body, "annotators"));
    if (!cJSON_IsObject(json_get(written, "teams")))
        return;
    cJSON *teams = cJSON_CreateObject();
    JSON_EACH(team, json_get(written, "teams")) {
        const char *query = naming_visit_query(naming, team->string);
        cJSON *places = member_of(teams, query);
        places = places ? places : cJSON_AddArrayToObject(teams, query);
        JSON_EACH(member, team) {
            int32_t place = 0;
            const char *name = json_integer(member, 0, (int32_t)before.count - 1, &place)
                                   ? naming_visit(naming, RENAME_RATER, before.items[place])
                                   : NULL;
            for (size_t i = 0; i < after.count; i++)
                if (string_equal(after.items[i], name))
                    add_place(places, i);
        }
    }
    cJSON_ReplaceItemInObjectCaseSensitive(body, "teams", teams);
}

static void visit_plan(Naming *naming, const Record *record, cJSON *body) {
    static const char *const rater_keys[] = {"key", "start", "of"};
    visit_reference(naming, body);
    for (size_t i = 0; i < COUNT_OF(rater_keys); i++)
        naming_visit_member(naming, RENAME_RATER, body, rater_keys[i], REMOVED_STAYS);
    naming_visit_member(naming, amendments_label_subject(naming->arena, record->name), body, "labels",
                        REMOVED_STAYS);
    naming_visit_member(naming, RENAME_RATER, body, "annotators", REMOVED_GOES);
    visit_teams(naming, record->body, body);
    visit_queries(naming, member_of(body, "where"));
    cJSON *entries = member_of(body, "entries");
    for (cJSON *entry = entries ? entries->child : NULL, *next; entry; entry = next) {
        next = entry->next;
        const bool was_assigned = json_get(entry, "for");
        naming_visit_member(naming, RENAME_RATER, entry, "for", REMOVED_GOES);
        if (!was_assigned || json_get(entry, "for"))
            continue;
        /* The item stays in the sample, for nobody, since without names it would be anyone's. */
        if (json_get(entry, "repeat"))
            cJSON_Delete(cJSON_DetachItemViaPointer(entries, entry));
        else
            json_set(entry, "for", cJSON_CreateStringArray((const char *[]){RATER_REMOVED}, 1));
    }
}

/* --- Runs --- */

/* The name of a run's record is RATER or RATER#TASK, and either may have a # of its own. */
static const char *visit_run_name(Naming *naming, const char *name) {
    const Renames *raters = amendments_of(naming->amendments, RENAME_RATER);
    const char *mark = map_find_string(&raters->firsts, name) ? NULL : strrchr(name, '#');
    const char *rater = naming_visit(naming, RENAME_RATER,
                                     mark ? arena_copy(naming->arena, name, (size_t)(mark - name)) : name);
    return rater && mark ? record_run_name(naming->arena, rater, mark + 1) : rater;
}

static void visit_run_options(Naming *naming, cJSON *options) {
    static const char *const keys[] = {"of", "ref"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const StringList names = strings_split(naming->arena, json_get_string(options, keys[i]), ',');
        for (size_t j = 0; j < names.count; j++)
            names.items[j] = string_or(naming_visit(naming, RENAME_RATER, names.items[j]), RATER_REMOVED);
        if (names.count && naming->has_changed)
            cJSON_SetValuestring(member_of(options, keys[i]), strings_join(naming->arena, &names, ","));
    }
}

static const char *selections_name(Arena *arena, const char *name, const Record *run) {
    const Uid hash = uid_add_string(uid_add_string((Uid){0}, name), json_get_string(run->body, "run"));
    return arena_string(arena, uid_text(hash).text);
}

/* What a run covers is kept under a hash of the run's name. */
static const char *visit_selections(Naming *naming, const RecordList *runs, const Record *record,
                                    cJSON *body) {
    cJSON *selections = member_of(body, "selections");
    for (cJSON *selection = selections ? selections->child : NULL; selection; selection = selection->next)
        visit_queries(naming, member_of(selection, "where"));
    const char *written = json_get_string(record->body, "rater"),
               *rater = naming_visit(naming, RENAME_RATER, written);
    for (size_t i = 0; runs && rater && !string_equal(rater, written) && i < runs->count; i++) {
        const Record *run = &runs->items[i];
        const char *task = strrchr(run->name, '#');
        const char *tasks[] = {NULL, task ? task + 1 : NULL};
        for (size_t j = 0; j < COUNT_OF(tasks); j++)
            if (string_equal(
                    record->name,
                    selections_name(naming->arena, record_run_name(naming->arena, written, tasks[j]), run)))
                return selections_name(naming->arena, record_run_name(naming->arena, rater, tasks[j]), run);
    }
    return record->name;
}

/* --- Others --- */

static void visit_view(Naming *naming, cJSON *body) {
    visit_queries(naming, member_of(body, "where"));
    const char *order = string_or(json_get_string(body, "sort"), ""), *key = order + (*order == '-');
    if (string_starts(key, "score:") || string_starts(key, "spans:")) {
        const char *rater = strchr(key, ':') + 1;
        cJSON_SetValuestring(member_of(body, "sort"),
                             arena_printf(naming->arena, "%.*s%s", (int)(rater - order), order,
                                          naming_keep(naming, RENAME_RATER, rater)));
    }
    naming_visit_member(naming, RENAME_RATER, body, "rater", REMOVED_STAYS);
    visit_reference(naming, body);
    if (!string_equal(json_get_string(body, "field"), "set"))
        return;
    naming_visit_member(naming, RENAME_SET, body, "baseline", REMOVED_STAYS);
    naming_visit_member(naming, RENAME_SET, body, "other", REMOVED_STAYS);
}

/* A place in the list is a pseudonym, so one that falls vacant is held by a name that nobody has. Someone
 * whom another is merged into keeps their own. */
static void visit_pseudonyms(Naming *naming, cJSON *people) {
    StringList taken = {0};
    JSON_EACH(person, people) {
        const char *name = cJSON_GetStringValue(person);
        if (name && string_equal(naming_visit(naming, RENAME_RATER, name), name))
            strings_add_unique(naming->arena, &taken, name);
    }
    for (cJSON *person = people ? people->child : NULL; person; person = person->next) {
        const char *name = cJSON_GetStringValue(person), *present = naming_visit(naming, RENAME_RATER, name);
        if (string_equal(present, name))
            continue;
        if (!present || strings_contain(&taken, present))
            present = arena_printf(naming->arena, "%016" PRIx64, hash_string(name, taken.count));
        strings_add_unique(naming->arena, &taken, present);
        cJSON_SetValuestring(person, present);
    }
}

/* The record's present name, or NULL if it went with its rater. */
static const char *visit_by_kind(Naming *naming, const RecordList *runs, const Record *record, cJSON *body) {
    const char *kind = record->kind, *name = record->name;
    if (string_equal(kind, RECORD_PLAN)) {
        visit_plan(naming, record, body);
    } else if (string_equal(kind, "view")) {
        visit_view(naming, body);
    } else if (string_equal(kind, RECORD_PSEUDONYMS)) {
        visit_pseudonyms(naming, member_of(body, "people"));
    } else {
        if (string_equal(kind, RECORD_RUN))
            name = visit_run_name(naming, name);
        else if (string_equal(kind, RECORD_UNBLINDING))
            name = naming_visit(naming, RENAME_RATER, name);
        else if (string_equal(kind, "selections"))
            name = visit_selections(naming, runs, record, body);
        visit_run_options(naming, member_of(body, "options"));
        visit_queries(naming, member_of(body, "where"));
        naming_visit_member(naming, RENAME_RATER, body, "ref", REMOVED_IS_MASKED);
        naming_visit_member(naming, RENAME_RATER, body, "by", REMOVED_IS_MASKED);
        naming_visit_member(naming, RENAME_RATER, body, "rater", REMOVED_GOES);
        name = json_get(record->body, "rater") && !json_get(body, "rater") ? NULL : name;
    }
    return name;
}

static AmendOutcome visit_record(Naming *naming, const RecordList *runs, Record *record) {
    if (string_equal(record->kind, RECORD_RENAME) || string_equal(record->kind, RECORD_REMOVAL))
        return AMEND_SAME;
    cJSON *body = json_copy(naming->arena, record->body);
    const char *name = visit_by_kind(naming, runs, record, body);
    if (!name)
        return AMEND_REMOVED;
    if (!naming_finish(naming, body))
        return AMEND_SAME;
    record->name = name;
    record->body = body;
    return AMEND_CHANGED;
}

AmendOutcome amend_record(const Amendments *amendments, Arena *arena, const RecordList *runs,
                          Record *record) {
    return visit_record(&(Naming){amendments, arena, .written = json_get(record->body, AMEND_STAMP)}, runs,
                        record);
}

bool stamp_record(const Amendments *amendments, Arena *arena, Record *record) {
    return visit_record(&(Naming){amendments, arena, .stamp = json_new_object(arena)}, NULL, record) !=
           AMEND_SAME;
}
