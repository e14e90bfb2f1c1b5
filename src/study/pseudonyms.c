/* Finds a study's people, numbers them, and rewrites verdicts and records with the numbers. */
#include "pseudonyms.h"

#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/core/plan.h"
#include "assay/study/score.h"
#include "assay/study/select.h"

static void add_names(Arena *arena, const cJSON *value, StringList *people) {
    const StringList names = json_strings(arena, value);
    for (size_t i = 0; i < names.count; i++)
        strings_add_unique(arena, people, names.items[i]);
}

/* Someone who only adjudicated is no rater. And a file's "scores" count as a machine's elsewhere, but may be
 * a person's, whose name must not be published on a guess. */
static bool find_in_verdicts(Store *store, Arena *arena, const char *rater, StringList *people,
                             Error *error) {
    const VerdictRequest request = {.rater = rater, .with_history = true};
    const bool is_adjudicated = string_equal(rater, RATER_ADJUDICATED);
    Arena scratch = {0};
    IntList rows = {0};
    bool ok = selection_rows(store, arena, &(Selection){0}, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++, arena_clear(&scratch)) {
        VerdictList verdicts = {0};
        ok = store_get_verdicts(store, &scratch, rows.items[i], request, &verdicts, error);
        for (size_t j = 0; j < verdicts.count; j++) {
            if (is_adjudicated)
                add_names(arena, json_get(verdicts.items[j].fields, "by"), people);
            else if (verdicts.items[j].origin != ORIGIN_MACHINE)
                strings_add_unique(arena, people, rater);
        }
    }
    arena_free(&scratch);
    return ok;
}

/* An imported rater may be a person or a system, and counts as a person unless it scores words. */
static bool find_people(Store *store, Arena *arena, StringList *people, Error *error) {
    RaterList raters;
    RecordList records;
    if (!store_list_raters(store, arena, &raters, error) ||
        !store_list_records(store, arena, NULL, &records, error))
        return false;
    for (size_t i = 0; i < raters.count; i++) {
        const Rater *rater = &raters.items[i];
        if (rater_is_personal(rater) && !uid_is_set(rater->run))
            strings_add_unique(arena, people, rater->name);
        const bool is_doubtful = rater->origin == ORIGIN_MACHINE && !uid_is_set(rater->run) &&
                                 string_equal(rater->type, "rank") &&
                                 verdict_is_personal(&(Verdict){.rater = rater->name});
        if (is_doubtful && !find_in_verdicts(store, arena, rater->name, people, error))
            return false;
    }
    for (size_t i = 0; i < records.count; i++) {
        const Record *record = &records.items[i];
        if (string_equal(record->kind, RECORD_PACK))
            strings_add_unique(arena, people, record->name);
        if (string_equal(record->kind, RECORD_PLAN))
            add_names(arena, json_get(record->body, "annotators"), people);
    }
    return find_in_verdicts(store, arena, RATER_ADJUDICATED, people, error);
}

static bool extend(Store *store, Arena *arena, const StringList *people, Pseudonyms *pseudonyms,
                   Error *error) {
    Record record;
    if (!store_get_record(store, arena, RECORD_PSEUDONYMS, "people", &record, error))
        return false;
    pseudonyms->people = json_strings(arena, json_get(record.body, "people"));
    if (!uid_parse(json_get_string(record.body, "salt"), &pseudonyms->salt))
        pseudonyms->salt = uid_random();
    for (size_t i = 0; i < people->count; i++)
        strings_add_unique(arena, &pseudonyms->people, people->items[i]);
    cJSON *body = json_new_object(arena), *names = cJSON_AddArrayToObject(body, "people");
    for (size_t i = 0; i < pseudonyms->people.count; i++)
        cJSON_AddItemToArray(names, cJSON_CreateString(pseudonyms->people.items[i]));
    cJSON_AddStringToObject(body, "salt", uid_text(pseudonyms->salt).text);
    return store_revise_record(store, RECORD_PSEUDONYMS, "people", body, error);
}

bool pseudonyms_assign(Store *store, Arena *arena, Pseudonyms *pseudonyms, Error *error) {
    StringList people = {0};
    if (!find_people(store, arena, &people, error))
        return false;
    Random random = {hash_string(uid_text(uid_random()).text, 0)};
    random_shuffle(&random, people.items, people.count, sizeof *people.items);
    return store_begin(store, error) &&
           store_end(store, extend(store, arena, &people, pseudonyms, error), error);
}

static const char *rename_one(const Pseudonyms *pseudonyms, Arena *arena, const char *name) {
    for (size_t i = 0; i < pseudonyms->people.count; i++)
        if (string_equal(pseudonyms->people.items[i], name))
            return arena_printf(arena, "p%zu", i + 1);
    return name;
}

/* Lists are sorted, since their order was often that of the names. */
static void rename_members(const Pseudonyms *pseudonyms, Arena *arena, cJSON *object, const char *keys) {
    const StringList members = strings_split(arena, keys, ',');
    for (size_t i = 0; i < members.count; i++) {
        const cJSON *value = json_get(object, members.items[i]);
        StringList names = json_strings(arena, value);
        for (size_t j = 0; j < names.count; j++)
            names.items[j] = rename_one(pseudonyms, arena, names.items[j]);
        LIST_SORT(&names, string_compare);
        if (names.count)
            cJSON_ReplaceItemInObjectCaseSensitive(
                object, members.items[i],
                cJSON_IsArray(value) ? cJSON_CreateStringArray(names.items, (int)names.count)
                                     : cJSON_CreateString(names.items[0]));
    }
}

static Uid rekey(const Pseudonyms *pseudonyms, Uid uid) {
    return uid_is_set(uid) ? uid_add(pseudonyms->salt, &uid, sizeof uid) : uid;
}

void pseudonyms_apply(const Pseudonyms *pseudonyms, Arena *arena, VerdictList *verdicts) {
    for (size_t i = 0; i < verdicts->count; i++) {
        Verdict *verdict = &verdicts->items[i];
        verdict->rater = rename_one(pseudonyms, arena, verdict->rater);
        verdict->of_rater = rename_one(pseudonyms, arena, verdict->of_rater);
        verdict->uid = rekey(pseudonyms, verdict->uid);
        verdict->of = rekey(pseudonyms, verdict->of);
        verdict->undoes = rekey(pseudonyms, verdict->undoes);
        UidList replaces = {0};
        for (size_t j = 0; j < verdict->replaces.count; j++)
            LIST_PUSH(arena, &replaces, rekey(pseudonyms, verdict->replaces.items[j]));
        verdict->replaces = replaces;
        verdict->fields = json_copy(arena, verdict->fields);
        rename_members(pseudonyms, arena, verdict->fields, "visible,offered,by");
        cJSON_DeleteItemFromObjectCaseSensitive(verdict->fields, "time");
        cJSON_DeleteItemFromObjectCaseSensitive(verdict->fields, "seconds");
    }
}

static cJSON *first_in(cJSON *object, const char *key) {
    cJSON *array = cJSON_GetObjectItemCaseSensitive(object, key);
    return array ? array->child : NULL;
}

static void rename_in_plan(const Pseudonyms *pseudonyms, Arena *arena, cJSON *body) {
    rename_members(pseudonyms, arena, body, "annotators,of,ref,key");
    cJSON_DeleteItemFromObjectCaseSensitive(body, "where"); /* a query may name anyone */
    for (cJSON *entry = first_in(body, "entries"); entry; entry = entry->next) {
        rename_members(pseudonyms, arena, entry, "for");
        for (cJSON *unit = first_in(entry, "units"); unit; unit = unit->next) {
            Uid of = {0};
            if (uid_parse(json_get_string(unit, "of"), &of))
                json_set(unit, "of", cJSON_CreateString(uid_text(rekey(pseudonyms, of)).text));
        }
    }
}

void pseudonyms_apply_to_records(const Pseudonyms *pseudonyms, Arena *arena, RecordList *records) {
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        Record record = records->items[i];
        cJSON *body = json_copy(arena, record.body);
        record.body = body;
        if (string_equal(record.kind, RECORD_PLAN))
            rename_in_plan(pseudonyms, arena, body);
        else
            rename_members(pseudonyms, arena, body, "ref,by");
        if (string_equal(record.kind, RECORD_PACK))
            record.name = rename_one(pseudonyms, arena, record.name);
        /* A selection's query may name anyone. */
        if (!string_equal(record.kind, RECORD_PSEUDONYMS) && !string_equal(record.kind, RECORD_SELECTIONS))
            records->items[kept++] = record;
    }
    records->count = kept;
}
