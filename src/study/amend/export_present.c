/* The store has put names right already. What is left are references: ids, queries and the records of tables.
 */
#include "export_present.h"

#include "assay/base/strings.h"
#include "assay/formats/io/pages.h"
#include "assay/store/filter/filter.h"
#include "assay/study/amend/amend.h"
#include "assay/study/present/views.h"
#include "assay/study/runs/score.h"

/* --- Records --- */

typedef struct {
    bool has_removals;
    StringList raters; /* that were removed, and whose names are not in use again */
    StringList tables; /* that items are from */
} RemovedTraces;

static bool find_traces(Store *store, Arena *arena, RemovedTraces *traces, Error *error) {
    Changes changes;
    RaterList raters;
    if (!amend_list(store, arena, &changes, error) || !store_list_raters(store, arena, &raters, error))
        return false;
    const StringList present = raters_names(arena, &raters, NULL);
    for (size_t i = 0; i < changes.count; i++) {
        const Change *change = &changes.items[i];
        traces->has_removals |= change->is_removal && !change->is_undone;
        if (change->request.rater && !change->is_undone && !strings_contain(&present, change->request.rater))
            LIST_PUSH(arena, &traces->raters, change->request.rater);
    }
    return store_list_values(store, arena, "meta." META_SHEET ".table", INT32_MAX, &traces->tables, error);
}

/* A query can name anything, and a plan keeps the name of a removed reference in case it is imported again.
 */
static const cJSON *clean_body(Arena *arena, const RemovedTraces *traces, const cJSON *given) {
    static const char *const keys[] = {"ref", "key", "start", "of"};
    cJSON *body = json_copy(arena, given);
    cJSON_DeleteItemFromObjectCaseSensitive(body, "where");
    cJSON_DeleteItemFromObjectCaseSensitive(body, "teams");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        cJSON *member = cJSON_GetObjectItemCaseSensitive(body, keys[i]);
        for (cJSON *name = cJSON_IsArray(member) ? member->child : NULL, *next; name; name = next) {
            next = name->next;
            if (cJSON_IsString(name) && strings_contain(&traces->raters, name->valuestring))
                cJSON_Delete(cJSON_DetachItemViaPointer(member, name));
        }
        if (cJSON_IsString(member) && strings_contain(&traces->raters, member->valuestring))
            cJSON_DeleteItemFromObjectCaseSensitive(body, keys[i]);
    }
    return body;
}

static bool may_show_removed(const RemovedTraces *traces, const Record *record) {
    return string_equal(record->kind, RECORD_VIEW) || string_equal(record->kind, RECORD_SELECTIONS) ||
           (string_equal(record->kind, RECORD_SHEET) && !strings_contain(&traces->tables, record->name));
}

bool export_present_records(Store *store, Arena *arena, bool publishes, RecordList *records, Error *error) {
    RemovedTraces traces = {0};
    if (publishes && store_amendments(store) && !find_traces(store, arena, &traces, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        Record record = records->items[i];
        const bool is_private =
            string_equal(record.kind, RECORD_RENAME) || string_equal(record.kind, RECORD_PSEUDONYMS);
        if (record_is_amendment(&record) || (publishes && is_private) ||
            (traces.has_removals && may_show_removed(&traces, &record)))
            continue;
        if (traces.has_removals)
            record.body = clean_body(arena, &traces, record.body);
        records->items[kept++] = record;
    }
    records->count = kept;
    return true;
}

/* --- Verdicts --- */

/* Raters who were merged and are apart again may have replaced each other's answers, which no longer holds.
 */
static bool is_own(Store *store, int64_t row, const VerdictList *verdicts, const Verdict *verdict, Uid uid) {
    const Verdict *other = verdicts_find_uid(verdicts, uid);
    return other ? string_equal(other->rater, verdict->rater) : !store_verdict_is_removed(store, row, uid);
}

static void drop_ids(Store *store, Arena *arena, int64_t row, const VerdictList *verdicts, Verdict *verdict) {
    UidList replaces = {0};
    for (size_t i = 0; i < verdict->replaces.count; i++)
        if (is_own(store, row, verdicts, verdict, verdict->replaces.items[i]))
            LIST_PUSH(arena, &replaces, verdict->replaces.items[i]);
    verdict->replaces = replaces;
    if (uid_is_set(verdict->undoes) && !is_own(store, row, verdicts, verdict, verdict->undoes))
        verdict->undoes = verdict->uid;
    cJSON *overruled = cJSON_GetObjectItemCaseSensitive(verdict->fields, FIELD_OVERRULED);
    for (cJSON *id = overruled ? overruled->child : NULL, *next; id; id = next) {
        Uid uid;
        next = id->next;
        if (uid_parse(cJSON_GetStringValue(id), &uid) && store_verdict_is_removed(store, row, uid))
            cJSON_Delete(cJSON_DetachItemViaPointer(overruled, id));
    }
}

static void rename_tags(Arena *arena, const Renames *renames, Verdict *verdict) {
    const WrittenNames written = verdict_tags(arena, verdict);
    StringList names = {0};
    for (size_t i = 0; i < written.count; i++)
        strings_add_unique(arena, &names, renames_resolve(renames, written.items[i]));
    if (names.count)
        cJSON_ReplaceItemInObjectCaseSensitive(verdict->fields, "tags",
                                               cJSON_CreateStringArray(names.items, (int)names.count));
    cJSON_DeleteItemFromObjectCaseSensitive(verdict->fields, "generations");
}

void export_present_verdicts(Store *store, Arena *arena, int64_t row, const Renames *tags,
                             VerdictList *verdicts) {
    const bool is_amended = verdicts->count && store_amendments(store);
    for (size_t i = 0; i < verdicts->count; i++) {
        if (is_amended)
            drop_ids(store, arena, row, verdicts, &verdicts->items[i]);
        if (tags && verdict_is_tags(&verdicts->items[i]))
            rename_tags(arena, tags, &verdicts->items[i]);
    }
}
