/* Turns a page's answer file into an ordinary pack, so that merging has one set of checks for both. */
#include "assay/study/page_packs/answer_file.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "assay/store/amend.h"
#include "assay/store/file/scratch_study.h"
#include "assay/tasks/additions.h"
#include "assay/tasks/tasks.h"
#include "study/packs/pack_parts.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define OPENING "{\"assay_answers\":"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define REMEDY "have its sender press \"Send back\" in the page, and send the file that this saves"

enum { FILE_VERSION = 1 };

typedef struct {
    Store *study, *pack;
    Arena arena;
    const cJSON *body;
    const char *person;
    Map places;     /* from an item's uid to its place in `items` */
    ItemList items; /* as the pack has them; the row is 0 where the study lacks one */
} AnswerReading;

static bool refuse_damage(const char *what, Error *error) {
    return error_set(error, "it is damaged (%s); " REMEDY, what);
}

static bool read_body(AnswerReading *reading, const char *text, size_t size, Error *error) {
    static const char body_key[] = ",\"body\":";
    const size_t mark_size = string_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    text += mark_size;
    size -= mark_size;
    if (size < strlen(OPENING) || memcmp(text, OPENING, strlen(OPENING)) != 0)
        return error_set(
            error, size && *text == '<'
                       ? "it is a page, and a page holds no answers; " REMEDY
                       : "it is not a study, nor the answer file of a page; `assay import` reads data files");
    Error ignored;
    const cJSON *file = json_parse_within(&reading->arena, text, size, JSON_ROW_LIMITS, NULL, &ignored);
    if (!file)
        return refuse_damage("it is cut short, or no longer JSON", error);
    if (json_get_number(file, "assay_answers", 0) != FILE_VERSION)
        return error_set(error, "it comes from the page of a newer Assay; merge it with that version");
    const char *key = memmem(text, size, body_key, strlen(body_key)), *end = memrchr(text, '}', size);
    const char *start = key ? key + strlen(body_key) : NULL;
    if (!start || start > end ||
        !string_equal(
            json_get_string(file, "crc32"),
            arena_printf(&reading->arena, "%08lx", crc32_z(0, (const Bytef *)start, (size_t)(end - start)))))
        return refuse_damage("it has changed since it was saved", error);
    reading->body = json_get(file, "body");
    reading->person = json_get_string(reading->body, "person");
    return (!string_empty(reading->person) && !string_starts(reading->person, ALIAS_PREFIX) &&
            cJSON_IsObject(json_get(reading->body, "plans")) &&
            cJSON_IsArray(json_get(reading->body, "steps"))) ||
           refuse_damage("it lacks its person, plans or steps", error);
}

static Item *note_item(AnswerReading *reading, const char *name) {
    Uid uid;
    if (!uid_parse(name, &uid))
        return NULL;
    const size_t place = map_number(&reading->arena, &reading->places, &uid, sizeof uid);
    if (place == reading->items.count)
        LIST_PUSH(&reading->arena, &reading->items, (Item){0});
    return &reading->items.items[place];
}

/* One that cannot be tidied goes in as it is, for merging to pass over with a warning. */
static bool add_addition(AnswerReading *reading, const cJSON *json, Item *item, Error *error) {
    const char *kind = json_get_string(json, "kind");
    const Addition given = {.kind = string_equal(kind, "context") ? ITEM_CONTEXT : ITEM_ENTITY,
                            .lang = json_get_string(json, "lang"),
                            .target_culture = json_get_string(json, "culture"),
                            .type = json_get_string(json, "type"),
                            .text = string_or(json_get_string(json, "text"), "")};
    Addition tidy = given;
    *item =
        addition_item(&reading->arena, addition_tidy(&reading->arena, &tidy, &(Error){0}) ? &tidy : &given);
    return store_add_item(reading->pack, item, &(bool){false}, error);
}

static bool list_items(AnswerReading *reading, Error *error) {
    JSON_EACH(step, json_get(reading->body, "steps")) {
        const cJSON *added = json_get(step, "added");
        /* It shows that the person was given the addition's language. */
        if (added)
            note_item(reading, json_get_string(added, "beside"));
        Item *item = note_item(reading, json_get_string(step, "item"));
        if (!item)
            return refuse_damage("a step names no item", error);
        if (added && !item->row && !add_addition(reading, added, item, error))
            return false;
    }
    return reading->items.count || error_set(error, "it holds no answers yet");
}

static Item *find_item(const AnswerReading *reading, const char *name) {
    Uid uid;
    const int64_t *place = uid_parse(name, &uid) ? map_find(&reading->places, &uid, sizeof uid) : NULL;
    return place ? &reading->items.items[*place] : NULL;
}

/* A page holds no ids, since anyone can read its source, and the study finds items only by id. */
static bool copy_items(AnswerReading *reading, int64_t *strays, Error *error) {
    Arena scratch = {0};
    IntList rows = {0};
    bool ok = store_list_written_rows(reading->study, &reading->arena, &rows, error);
    *strays = 0;
    for (size_t i = 0; i < reading->items.count; i++)
        *strays += !reading->items.items[i].row;
    for (size_t i = 0; ok && *strays && i < rows.count; i++, arena_clear(&scratch)) {
        Item brief;
        ok = store_get_item(reading->study, &scratch, rows.items[i], ITEM_BRIEF, &brief, error) &&
             store_yield(reading->study, error);
        Item *item = ok ? find_item(reading, uid_text(brief.uid).text) : NULL;
        if (!item || item->row)
            continue;
        ok = store_get_item(reading->study, &reading->arena, brief.row, ITEM_WHOLE, item, error);
        item->set = arena_printf(&reading->arena, "page-%zu", i);
        item->others = (MembershipList){0};
        ok = ok && store_add_item(reading->pack, item, &(bool){false}, error);
        --*strays;
    }
    arena_free(&scratch);
    return ok;
}

/* Merging asks only which uid stood under which alias. */
static bool add_lent(const AnswerReading *reading, Error *error) {
    JSON_EACH(aliases, json_get(reading->body, "lent")) {
        const Item *item = find_item(reading, aliases->string);
        JSON_EACH(alias, item && item->row ? aliases : NULL) {
            Verdict lent = {.rater = alias->string, .task = task_spans.name, .type = task_spans.name};
            if (!alias->string || !string_starts(alias->string, ALIAS_PREFIX) ||
                !uid_parse(cJSON_GetStringValue(alias), &lent.uid) || !uid_is_set(lent.uid))
                return refuse_damage("an alias stands for no verdict", error);
            if (!store_add_verdict(reading->pack, item->row, &lent, NULL, error))
                return false;
        }
    }
    return true;
}

static bool add_step(AnswerReading *reading, const Item *item, const cJSON *json, Error *error) {
    Verdict verdict;
    if (!verdict_read(&reading->arena, json, &verdict, error))
        return false;
    if (!uid_is_set(verdict.uid))
        return refuse_damage("a step has no id", error);
    verdict.rater = string_or(verdict.rater, reading->person);
    verdict.origin = verdict.origin == ORIGIN_IMPORTED ? ORIGIN_PERSON : verdict.origin;
    return task_validate(&verdict, item, error) &&
           store_add_verdict(reading->pack, item->row, &verdict, NULL, error);
}

static bool add_steps(AnswerReading *reading, Error *error) {
    JSON_EACH(step, json_get(reading->body, "steps")) {
        const Item *item = find_item(reading, json_get_string(step, "item"));
        if (item && item->row && !add_step(reading, item, json_get(step, "verdict"), error))
            return error_prefix(error, "item %s", item->id);
    }
    return true;
}

static bool fill(AnswerReading *reading, int64_t *strays, Error *error) {
    cJSON *record = json_new_object(&reading->arena);
    json_set_copy(record, "plans", json_get(reading->body, "plans"));
    if (json_get(reading->body, "after"))
        json_set_copy(record, "after", json_get(reading->body, "after"));
    return list_items(reading, error) && copy_items(reading, strays, error) && add_lent(reading, error) &&
           add_steps(reading, error) &&
           store_revise_record(reading->pack, RECORD_PACK, reading->person, record, error);
}

/* `text` has a zero byte after it. */
static Store *read_answers(Store *study, const char *text, size_t size, int64_t *strays, Error *error) {
    AnswerReading reading = {.study = study};
    const bool ok = read_body(&reading, text, size, error) &&
                    (reading.pack = store_open_scratch("the answers", error)) &&
                    store_begin_batch(reading.pack, NULL, error) &&
                    store_end_batch(reading.pack, fill(&reading, strays, error), error);
    arena_free(&reading.arena);
    if (ok)
        return reading.pack;
    store_close(reading.pack);
    return NULL;
}

bool answer_file_is_meant(const char *path) {
    FILE *file = fopen(path, "rbe");
    const int first = file ? fgetc(file) : EOF;
    if (file)
        (void)fclose(file);
    return first == '{' || first == '<' || first == (unsigned char)BYTE_ORDER_MARK[0];
}

Store *answer_file_open(Store *study, const char *path, int64_t *strays, Error *error) {
    Buffer text = {0};
    const bool is_read = file_read(path, &text, error);
    Store *pack = is_read ? read_answers(study, buffer_string(&text), text.size, strays, error) : NULL;
    if (is_read && !pack)
        error_format_prefix(error, "%s", path);
    buffer_free(&text);
    return pack;
}
