/* Finds a study's people, and numbers them. */
#include "pseudonyms.h"

#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/store/amend.h"
#include "assay/store/tags.h"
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
    Arena scratch = {0}, scratch_rows = {0};
    IntList rows = {0};
    bool ok = selection_rows(store, &scratch_rows, &(Selection){0}, &rows, error);
    for (size_t i = 0; ok && i < rows.count && !strings_contain(people, rater); i++, arena_clear(&scratch)) {
        VerdictList verdicts = {0};
        ok = store_get_verdicts(store, &scratch, rows.items[i], request, &verdicts, error);
        for (size_t j = 0; j < verdicts.count; j++) {
            if (is_adjudicated)
                add_names(arena, json_get(verdicts.items[j].fields, "by"), people);
            else if (verdicts.items[j].origin != ORIGIN_MACHINE &&
                     (verdict_is_head(&verdicts.items[j]) || json_get(verdicts.items[j].fields, "scores")))
                strings_add_unique(arena, people, rater);
        }
    }
    arena_free(&scratch);
    arena_free(&scratch_rows);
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
                                 verdict_is_personal(&(Verdict){.rater = rater->name});
        if (is_doubtful && !find_in_verdicts(store, arena, rater->name, people, error))
            return false;
    }
    for (size_t i = 0; i < records.count; i++) {
        const Record *record = &records.items[i];
        if (string_equal(record->kind, RECORD_PACK) || string_equal(record->kind, RECORD_UNBLINDING))
            strings_add_unique(arena, people, record->name);
        if (string_equal(record->kind, RECORD_PLAN))
            add_names(arena, json_get(record->body, "annotators"), people);
    }
    StringList taggers = {0};
    if (!store_list_taggers(store, arena, &taggers, error))
        return false;
    for (size_t i = 0; i < taggers.count; i++) {
        Record run;
        if (!store_get_record(store, arena, RECORD_RUN, taggers.items[i], &run, error))
            return false;
        if (!run.body && verdict_is_personal(&(Verdict){.rater = taggers.items[i]}))
            strings_add_unique(arena, people, taggers.items[i]);
    }
    return find_in_verdicts(store, arena, RATER_ADJUDICATED, people, error);
}

/* Notes and sets may still mention someone by a name that was renamed or removed. */
static bool add_former_names(Store *store, Arena *arena, StringList *people, Error *error) {
    RaterList raters;
    if (!store_list_raters(store, arena, &raters, error))
        return false;
    const StringList in_use = raters_names(arena, &raters, NULL);
    const Amendments *amendments = store_amendments(store);
    const Renames *renames = amendments ? amendments_of(amendments, RENAME_RATER) : NULL;
    for (size_t i = 0; renames && i < renames->list.count; i++) {
        const WrittenName name = renames->list.items[i].from;
        const char *present = renames_resolve(renames, name);
        if (verdict_is_personal(&(Verdict){.rater = name.text}) && !strings_contain(&in_use, name.text) &&
            (!present || strings_contain(people, present)))
            strings_add_unique(arena, people, name.text);
    }
    return true;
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
    pseudonyms->mentions = mentions_index(arena, &pseudonyms->people);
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
    return add_former_names(store, arena, &people, error) && store_begin(store, error) &&
           store_end(store, extend(store, arena, &people, pseudonyms, error), error);
}
