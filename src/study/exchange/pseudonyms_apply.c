/* Rewrites verdicts, items and records so that they identify no person. */
#include "assay/base/strings.h"
#include "assay/core/membership.h"
#include "assay/core/query.h"
#include "assay/core/tags.h"
#include "assay/formats/io/pages.h"
#include "assay/scorers/trail.h"
#include "assay/study/present/views.h"
#include "assay/study/runs/score.h"
#include "assay/tasks/tasks.h"
#include "pseudonyms.h"

#include <string.h>

/* Lists of keys, with a comma on each side of each. */
#define SEEN_KEYS ",visible,offered,by," EVIDENCE_BY ","
/* Their values are answers or are matched with other values, and a name that happens to equal one is not
 * meant. */
#define VERBATIM_KEYS ",label,sentiment,correction,english,type,run,task," FIELD_OVERRULED ","
#define TITLE_KEYS ",set,file,table,"
/* What a person's verdict keeps besides its answer, and what its spans keep. */
#define WORK_KEYS                                                                                            \
    SEEN_KEYS "shown,accepted,problem,guideline,suggestions,together,agreed,scores,added," FIELD_OVERRULED ","
#define SPAN_KEYS ",text,relations,attributes,group,annotator,"

static bool has_key(Arena *arena, const char *keys, const char *key) {
    return key && strstr(keys, arena_printf(arena, ",%s,", key));
}

const char *pseudonyms_rename(const Pseudonyms *pseudonyms, Arena *arena, const char *name) {
    for (size_t i = 0; i < pseudonyms->people.count; i++)
        if (string_equal(pseudonyms->people.items[i], name))
            return arena_printf(arena, "p%zu", i + 1);
    return name;
}

static const char *clean_text(const Pseudonyms *pseudonyms, Arena *arena, const char *text) {
    return mentions_replace(&pseudonyms->mentions, arena, text, false);
}

static const char *clean_title(const Pseudonyms *pseudonyms, Arena *arena, const char *title) {
    return mentions_replace(&pseudonyms->mentions, arena, title, true);
}

/* Lists are sorted, since their order was often that of the names. */
static cJSON *rename_all(const Pseudonyms *pseudonyms, Arena *arena, const cJSON *value) {
    StringList names = json_strings(arena, value);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = pseudonyms_rename(pseudonyms, arena, names.items[i]);
    LIST_SORT(&names, string_compare);
    return cJSON_IsArray(value) ? cJSON_CreateStringArray(names.items, (int)names.count)
                                : cJSON_CreateString(names.items[0]);
}

static bool has_only_people(const Pseudonyms *pseudonyms, Arena *arena, const cJSON *value) {
    const StringList names = json_strings(arena, value);
    for (size_t i = 0; i < names.count; i++)
        if (!strings_contain(&pseudonyms->people, names.items[i]))
            return false;
    return names.count > 0;
}

/* A new tree that nothing owns yet, or NULL for a member that must go. */
static cJSON *clean_value(const Pseudonyms *pseudonyms, Arena *arena, const char *key, const cJSON *value) {
    if (key && mentions_key_identifies(arena, key) && !strings_contain(&pseudonyms->kept_keys, key))
        return has_only_people(pseudonyms, arena, value) ? rename_all(pseudonyms, arena, value) : NULL;
    if (has_key(arena, VERBATIM_KEYS, key) || (!cJSON_IsString(value) && !json_first(value)))
        return cJSON_Duplicate(value, true);
    if (cJSON_IsString(value))
        return cJSON_CreateString(mentions_replace(&pseudonyms->mentions, arena, value->valuestring,
                                                   has_key(arena, TITLE_KEYS, key)));
    cJSON *copy = cJSON_IsArray(value) ? cJSON_CreateArray() : cJSON_CreateObject();
    JSON_EACH(member, value) {
        cJSON *clean = clean_value(pseudonyms, arena, cJSON_IsArray(value) ? NULL : member->string, member);
        if (clean && cJSON_IsArray(value))
            cJSON_AddItemToArray(copy, clean);
        else if (clean)
            json_set(copy, clean_text(pseudonyms, arena, member->string), clean);
    }
    return copy;
}

/* `raters` are the keys that hold raters' names, and `only`, unless it is NULL, those that stay. */
static cJSON *clean_members(const Pseudonyms *pseudonyms, Arena *arena, const cJSON *object,
                            const char *raters, const char *only) {
    cJSON *copy = object ? json_new_object(arena) : NULL;
    JSON_EACH(member, object) {
        const char *key = member->string;
        cJSON *clean = NULL;
        if (!only || has_key(arena, only, key) || strings_contain(&pseudonyms->kept_keys, key)) {
            clean = has_key(arena, raters, key) && json_strings(arena, member).count
                        ? rename_all(pseudonyms, arena, member)
                        : clean_value(pseudonyms, arena, key, member);
        } else if (string_equal(key, "meta") && cJSON_IsObject(member)) {
            const cJSON *kept = clean_members(pseudonyms, arena, member, "", "");
            clean = json_first(kept) ? cJSON_Duplicate(kept, true) : NULL;
        }
        if (clean)
            json_set(copy, has_key(arena, only ? only : "", key) ? key : clean_text(pseudonyms, arena, key),
                     clean);
    }
    return copy;
}

static cJSON *clean_meta(const Pseudonyms *pseudonyms, Arena *arena, const cJSON *object) {
    return clean_members(pseudonyms, arena, object, "", NULL);
}

/* --- Verdicts --- */

static Uid rekey(const Pseudonyms *pseudonyms, Uid uid) {
    return uid_is_set(uid) ? uid_add(pseudonyms->salt, &uid, sizeof uid) : uid;
}

static void rekey_text(const Pseudonyms *pseudonyms, cJSON *string) {
    Uid uid = {0};
    if (uid_parse(cJSON_GetStringValue(string), &uid))
        cJSON_SetValuestring(string, uid_text(rekey(pseudonyms, uid)).text);
}

static cJSON *first_in(cJSON *object, const char *key) {
    cJSON *array = cJSON_GetObjectItemCaseSensitive(object, key);
    return array ? array->child : NULL;
}

static void clean_answer(const Pseudonyms *pseudonyms, Arena *arena, Verdict *verdict) {
    const TaskType *type = task_type_find(verdict->type);
    const bool is_peoples = strings_contain(&pseudonyms->people, verdict->rater) ||
                            string_equal(verdict->rater, RATER_ADJUDICATED);
    const char *kept =
        arena_printf(arena, WORK_KEYS "%s,",
                     verdict_is_tags(verdict) ? TAGS_KEYS : string_or(type ? type->answer_keys : NULL, ""));
    verdict->fields = clean_members(pseudonyms, arena, verdict->fields, SEEN_KEYS, is_peoples ? kept : NULL);
    cJSON_DeleteItemFromObjectCaseSensitive(verdict->fields, "time");
    cJSON_DeleteItemFromObjectCaseSensitive(verdict->fields, "seconds");
    for (cJSON *id = first_in(verdict->fields, FIELD_OVERRULED); id; id = id->next)
        rekey_text(pseudonyms, id);
    verdict->note = clean_text(pseudonyms, arena, verdict->note);
    SpanList spans = {0};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        Span span = verdict->spans.items[i];
        const cJSON *quote = json_get(span.extra, "text");
        cJSON *extra = clean_members(pseudonyms, arena, span.extra, "", is_peoples ? SPAN_KEYS : NULL);
        /* It must go on matching the output. */
        if (quote)
            json_set_copy(extra, "text", quote);
        span.extra = json_first(extra) ? extra : NULL;
        span.note = clean_text(pseudonyms, arena, span.note);
        span.reason = clean_text(pseudonyms, arena, span.reason);
        LIST_PUSH(arena, &spans, span);
    }
    verdict->spans = spans;
}

void pseudonyms_apply(const Pseudonyms *pseudonyms, Arena *arena, VerdictList *verdicts) {
    for (size_t i = 0; i < verdicts->count; i++) {
        Verdict *verdict = &verdicts->items[i];
        clean_answer(pseudonyms, arena, verdict);
        verdict->rater = pseudonyms_rename(pseudonyms, arena, verdict->rater);
        verdict->of_rater = pseudonyms_rename(pseudonyms, arena, verdict->of_rater);
        verdict->uid = rekey(pseudonyms, verdict->uid);
        verdict->of = rekey(pseudonyms, verdict->of);
        verdict->undoes = rekey(pseudonyms, verdict->undoes);
        UidList replaces = {0};
        for (size_t j = 0; j < verdict->replaces.count; j++)
            LIST_PUSH(arena, &replaces, rekey(pseudonyms, verdict->replaces.items[j]));
        verdict->replaces = replaces;
    }
}

/* --- Items --- */

/* A table of ratings without texts gives its units one, such as "Row 3 of yuki". */
static bool has_made_up_text(const Item *item) {
    return item->kind == ITEM_UNIT && item->text && strstr(item->text, " of ") &&
           (string_starts(item->text, "Unit ") || string_starts(item->text, "Row "));
}

void pseudonyms_apply_to_item(const Pseudonyms *pseudonyms, Arena *arena, Item *item) {
    const MembershipList given = item_memberships(arena, item);
    MembershipList memberships = {0};
    for (size_t i = 0; i < given.count; i++) {
        Membership membership = given.items[i];
        membership.set = clean_title(pseudonyms, arena, membership.set);
        membership.meta = clean_meta(pseudonyms, arena, membership.meta);
        LIST_PUSH(arena, &memberships, membership);
    }
    item_set_memberships(item, memberships);
    CandidateList candidates = {0};
    for (size_t i = 0; i < item->candidates.count; i++)
        LIST_PUSH(arena, &candidates,
                  (Candidate){item->candidates.items[i].text,
                              clean_meta(pseudonyms, arena, item->candidates.items[i].meta)});
    item->candidates = candidates;
    const char *id = item->occurrence > 0 ? item->id : clean_text(pseudonyms, arena, item->id),
               *text = item->text;
    if (has_made_up_text(item)) {
        const char *table = strstr(text, " of ");
        text = arena_printf(arena, "%s%s",
                            clean_text(pseudonyms, arena, arena_copy(arena, text, (size_t)(table - text))),
                            clean_title(pseudonyms, arena, table));
    }
    if (string_equal(id, item->id) && string_equal(text, item->text))
        return;
    item->id = id;
    item->text = text;
    item_identify(arena, item);
}

/* --- Records --- */

/* The entry follows its item, whose id may have changed. */
static bool rewrite_entry(const Pseudonyms *pseudonyms, Store *store, Arena *scratch, cJSON *entry,
                          Error *error) {
    const char *id = json_get_string(entry, "id");
    Item item = {.id = clean_text(pseudonyms, scratch, id)};
    int64_t row = 0;
    if (id && uid_parse(json_get_string(entry, "uid"), &item.uid)) {
        if (!store_find_item(store, id, item.uid, &row, error) ||
            (row && !store_get_item(store, scratch, row, ITEM_WHOLE, &item, error)))
            return false;
        if (row)
            pseudonyms_apply_to_item(pseudonyms, scratch, &item);
        cJSON_ReplaceItemInObjectCaseSensitive(entry, "id", cJSON_CreateString(item.id));
        cJSON_ReplaceItemInObjectCaseSensitive(entry, "uid", cJSON_CreateString(uid_text(item.uid).text));
    }
    if (json_strings(scratch, json_get(entry, "for")).count)
        cJSON_ReplaceItemInObjectCaseSensitive(entry, "for",
                                               rename_all(pseudonyms, scratch, json_get(entry, "for")));
    for (cJSON *unit = first_in(entry, "units"); unit; unit = unit->next)
        rekey_text(pseudonyms, cJSON_GetObjectItemCaseSensitive(unit, "of"));
    return true;
}

static bool rewrite_plan(const Pseudonyms *pseudonyms, Store *store, Arena *arena, Record *record,
                         Error *error) {
    cJSON *body = json_copy(arena, record->body);
    const StringList keys = strings_split(arena, "annotators,of,ref,key,start", ',');
    record->body = body;
    for (size_t i = 0; i < keys.count; i++)
        if (json_strings(arena, json_get(body, keys.items[i])).count)
            cJSON_ReplaceItemInObjectCaseSensitive(
                body, keys.items[i], rename_all(pseudonyms, arena, json_get(body, keys.items[i])));
    /* A query may name anyone, and the teams are kept under theirs. */
    cJSON_DeleteItemFromObjectCaseSensitive(body, "where");
    cJSON_DeleteItemFromObjectCaseSensitive(body, "teams");
    Arena scratch = {0};
    bool ok = true;
    for (cJSON *entry = first_in(body, "entries"); ok && entry; entry = entry->next, arena_clear(&scratch))
        ok = rewrite_entry(pseudonyms, store, &scratch, entry, error);
    arena_free(&scratch);
    return ok;
}

static void rewrite_record(const Pseudonyms *pseudonyms, Arena *arena, Record *record) {
    cJSON *body = clean_members(pseudonyms, arena, record->body, ",ref,by,rater,", NULL);
    record->body = body;
    if (string_equal(record->kind, RECORD_UNBLINDING))
        cJSON_DeleteItemFromObjectCaseSensitive(body, "time");
    if (string_equal(record->kind, RECORD_PACK) || string_equal(record->kind, RECORD_UNBLINDING))
        record->name = pseudonyms_rename(pseudonyms, arena, record->name);
    if (string_equal(record->kind, RECORD_SHEET))
        record->name = clean_title(pseudonyms, arena, record->name);
}

/* A field such as `annotator` or `email` leaves the export, and its values need be no rater's name. */
static bool asks_for_identifier(Arena *arena, const Query *query) {
    const char *dot = query->kind == QUERY_FIELD ? strrchr(query->name, '.') : NULL;
    bool asks = query->kind == QUERY_FIELD && mentions_key_identifies(arena, dot ? dot + 1 : query->name);
    for (size_t i = 0; !asks && i < query->children.count; i++)
        asks = asks_for_identifier(arena, query->children.items[i]);
    return asks;
}

/* False if it cannot be made to identify nobody. */
static bool rewrite_view(const Pseudonyms *pseudonyms, Arena *arena, Record *record) {
    SavedView view = view_read(arena, record->body);
    const Query *query = query_parse(arena, view.where, &(Error){0});
    if (!query || asks_for_identifier(arena, query) ||
        (view.field && mentions_key_identifies(arena, view.field)))
        return false;
    const char **texts[] = {&record->name, &view.where,    &view.order,
                            &view.field,   &view.baseline, &view.other};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = clean_title(pseudonyms, arena, *texts[i]);
    view.ref = pseudonyms_rename(pseudonyms, arena, view.ref);
    view.rater = string_equal(view.rater, pseudonyms_rename(pseudonyms, arena, view.rater))
                     ? clean_title(pseudonyms, arena, view.rater)
                     : pseudonyms_rename(pseudonyms, arena, view.rater);
    record->body = view_write(arena, &view);
    return true;
}

bool pseudonyms_apply_to_records(const Pseudonyms *pseudonyms, Store *store, Arena *arena,
                                 RecordList *records, Error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        Record record = records->items[i];
        /* A selection's query may name anyone. */
        if (string_equal(record.kind, RECORD_PSEUDONYMS) || string_equal(record.kind, RECORD_SELECTIONS))
            continue;
        if (string_equal(record.kind, RECORD_VIEW)) {
            if (!view_is_in_force(records, i) || !rewrite_view(pseudonyms, arena, &record))
                continue;
        } else if (!string_equal(record.kind, RECORD_PLAN))
            rewrite_record(pseudonyms, arena, &record);
        else if (!rewrite_plan(pseudonyms, store, arena, &record, error))
            return false;
        records->items[kept++] = record;
    }
    records->count = kept;
    return true;
}

bool pseudonyms_get_sheet(const Pseudonyms *pseudonyms, Store *store, Arena *arena, const char *table,
                          Record *record, Error *error) {
    RecordList sheets;
    *record = (Record){0};
    if (!store_list_records(store, arena, RECORD_SHEET, &sheets, error))
        return false;
    for (size_t i = 0; i < sheets.count; i++)
        if (string_equal(clean_title(pseudonyms, arena, sheets.items[i].name), table))
            *record = sheets.items[i];
    if (record->body)
        rewrite_record(pseudonyms, arena, record);
    return true;
}
