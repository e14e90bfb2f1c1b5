/* Reads, writes and checks an item's JSON form. */
#include "assay/core/item_json.h"

#include "assay/base/strings.h"
#include "assay/core/members.h"
#include "assay/core/membership.h"

#include <string.h>

static void write_strings(Buffer *buffer, const char *key, const StringList *strings) {
    if (strings->count == 0)
        return;
    json_write_key(buffer, key);
    buffer_add_byte(buffer, '[');
    for (size_t i = 0; i < strings->count; i++) {
        json_write_comma(buffer);
        json_write_string(buffer, strings->items[i]);
    }
    buffer_add_byte(buffer, ']');
}

void item_write_lists(Buffer *buffer, const Item *item) {
    for (size_t i = 0; i < item->passages.count; i++) {
        if (i == 0)
            json_write_key(buffer, "source_passages");
        buffer_add_string(buffer, i == 0 ? "[{" : ",{");
        member_write_range(buffer, item->passages.items[i].range);
        json_write_member(buffer, "title", item->passages.items[i].title);
        buffer_add_string(buffer, i + 1 == item->passages.count ? "}]" : "}");
    }
    for (size_t i = 0; i < item->earlier_turns.count; i++) {
        if (i == 0)
            json_write_key(buffer, "earlier_turns");
        buffer_add_string(buffer, i == 0 ? "[{" : ",{");
        json_write_member(buffer, "role", item->earlier_turns.items[i].role);
        json_write_member(buffer, "text", item->earlier_turns.items[i].text);
        buffer_add_string(buffer, i + 1 == item->earlier_turns.count ? "}]" : "}");
    }
    write_strings(buffer, "references", &item->references);
    for (size_t i = 0; i < item->candidates.count; i++) {
        if (i == 0)
            json_write_key(buffer, "candidates");
        buffer_add_string(buffer, i == 0 ? "[{" : ",{");
        json_write_member(buffer, "text", item->candidates.items[i].text);
        members_write(buffer, item->candidates.items[i].meta);
        buffer_add_string(buffer, i + 1 == item->candidates.count ? "}]" : "}");
    }
}

static void write_focus(Buffer *buffer, const RangeList *focus) {
    for (size_t i = 0; i < focus->count; i++) {
        if (i == 0)
            json_write_key(buffer, "focus");
        buffer_add_string(buffer, i == 0 ? "[{" : ",{");
        member_write_range(buffer, focus->items[i]);
        buffer_add_string(buffer, i + 1 == focus->count ? "}]" : "}");
    }
}

bool item_read_focus(Arena *arena, const cJSON *json, Item *item, Error *error) {
    const cJSON *focus = NULL;
    if (!member_array(json, "focus", &focus, error))
        return false;
    JSON_EACH(entry, focus) {
        Range range;
        if (!member_range(entry, "focus", &range, error))
            return false;
        if (range.start_char < 0 || range.end_char <= range.start_char ||
            range.end_char > text_length_char(item_target(item)))
            return error_input(error, "the focus %d-%d is no part of the output", range.start_char,
                               range.end_char);
        LIST_PUSH(arena, &item->focus, range);
    }
    return true;
}

static void write_meta(Buffer *buffer, const cJSON *meta) {
    if (!json_first(meta))
        return;
    json_write_key(buffer, "meta");
    json_write(buffer, meta);
}

static void write_other_sets(Buffer *buffer, const Item *item) {
    Arena arena = {0};
    StringList sets = {0};
    for (size_t i = 0; i < item->others.count; i++)
        if (!string_equal(item->others.items[i].set, item->set))
            strings_add_unique(&arena, &sets, item->others.items[i].set);
    write_strings(buffer, "other_sets", &sets);
    arena_free(&arena);
}

static void write_memberships(Buffer *buffer, const MembershipList *others) {
    size_t written = 0;
    for (size_t i = 0; i < others->count; i++) {
        const Membership *other = &others->items[i];
        if (other->is_name_only)
            continue;
        if (written == 0)
            json_write_key(buffer, "other_memberships");
        buffer_add_string(buffer, written++ == 0 ? "[{" : ",{");
        json_write_member(buffer, "set", other->set);
        json_write_member(buffer, "prompt", other->prompt);
        write_meta(buffer, other->meta);
        buffer_add_byte(buffer, '}');
    }
    if (written)
        buffer_add_byte(buffer, ']');
}

void item_write_members(Buffer *buffer, const Item *item) {
    json_write_member(buffer, "id", item->id);
    member_write_uid(buffer, "uid", item->uid);
    member_write_count(buffer, "occurrence", MAX(item->occurrence, 0));
    member_write_count(buffer, "metrics_hash", MAX(-item->occurrence, 0));
    json_write_member(buffer, "set", item->set);
    write_other_sets(buffer, item);
    json_write_member(buffer, "kind", item_kind_name(item->kind));
    json_write_member(buffer, "lang", item->lang);
    json_write_member(buffer, "question", item->question);
    json_write_member(buffer, "source", item->source);
    json_write_member(buffer, "output", item->output);
    json_write_member(buffer, "text", item->text);
    json_write_member(buffer, "english", item->english);
    json_write_member(buffer, "prompt", item->prompt);
    item_write_lists(buffer, item);
    write_focus(buffer, &item->focus);
    write_meta(buffer, item->meta);
    write_memberships(buffer, &item->others);
}

/* A list's entry is a text, or an object that has one. */
static const char *entry_text(Arena *arena, const cJSON *entry) {
    return json_scalar(arena, cJSON_IsObject(entry) ? json_get(entry, "text") : entry);
}

static bool read_turns(Arena *arena, const cJSON *json, Item *item, Error *error) {
    const cJSON *turns = NULL;
    if (!member_array(json, "earlier_turns", &turns, error))
        return false;
    JSON_EACH(entry, turns) {
        const EarlierTurn turn = {json_get_string(entry, "role"), entry_text(arena, entry)};
        if (!turn.role || !turn.text)
            return error_input(error, "each of \"earlier_turns\" needs a \"role\" and a \"text\"");
        LIST_PUSH(arena, &item->earlier_turns, turn);
    }
    return true;
}

bool item_read_lists(Arena *arena, const cJSON *json, Item *item, Error *error) {
    const cJSON *passages = NULL, *candidates = NULL, *references = json_get(json, "references");
    if (!member_array(json, "source_passages", &passages, error) ||
        !member_array(json, "candidates", &candidates, error) || !read_turns(arena, json, item, error))
        return false;
    JSON_EACH(entry, passages) {
        SourcePassage passage = {0};
        if (!member_range(entry, "passage", &passage.range, error) ||
            !member_string(arena, entry, "title", &passage.title, error))
            return false;
        LIST_PUSH(arena, &item->passages, passage);
    }
    JSON_EACH(entry, candidates) {
        const Candidate candidate = {entry_text(arena, entry), members_unknown(arena, entry, " text ", NULL)};
        if (!candidate.text)
            return error_input(error, "candidate %zu needs a \"text\"", item->candidates.count + 1);
        LIST_PUSH(arena, &item->candidates, candidate);
    }
    item->references = json_strings(arena, references);
    const int given = cJSON_IsArray(references) ? cJSON_GetArraySize(references) : references != NULL;
    return item->references.count == (size_t)given ||
           error_input(error, "\"references\" must be a list of strings");
}

static bool read_source(Arena *arena, const cJSON *json, Item *item, Error *error) {
    const cJSON *source = json_get(json, "source");
    if (!cJSON_IsArray(source))
        return member_string(arena, json, "source", &item->source, error) ||
               error_input(error, "\"source\" must be a string or a list of passages");
    StringList texts = {0}, titles = {0};
    JSON_EACH(entry, source) {
        const char *text = entry_text(arena, entry);
        if (!text)
            return error_input(error, "passage %zu of \"source\" needs a \"text\"", texts.count + 1);
        LIST_PUSH(arena, &texts, text);
        LIST_PUSH(arena, &titles, json_scalar(arena, json_get(entry, "title")));
    }
    item_join_passages(arena, item, &texts, &titles);
    /* A retrieval that found nothing is an empty source, however it is written, and no missing one. */
    if (!item->source[strspn(item->source, "\n")]) {
        item->source = "";
        item->passages = (PassageList){0};
    }
    return true;
}

static bool read_meta(Arena *arena, const cJSON *json, Item *item, Error *error) {
    static const char known[] =
        " id uid occurrence metrics_hash set other_sets other_memberships kind lang question "
        "source output text english prompt"
        " earlier_turns source_passages references candidates meta verdicts history ";
    const cJSON *meta = json_get(json, "meta");
    if (meta && !cJSON_IsObject(meta))
        return error_input(error, "\"meta\" must be an object");
    item->meta = json_copy(arena, meta);
    JSON_EACH(stray, members_unknown(arena, json, known, NULL)) {
        /* Both values are kept when a stray key is in "meta" too. */
        const cJSON *taken = json_get(meta, stray->string);
        const bool clashes = taken && !cJSON_Compare(taken, stray, true);
        item->meta = item->meta ? item->meta : json_new_object(arena);
        json_set_copy(item->meta, clashes ? arena_printf(arena, "row.%s", stray->string) : stray->string,
                      stray);
    }
    return true;
}

static bool read_memberships(Arena *arena, const cJSON *json, Item *item, Error *error) {
    const cJSON *memberships = NULL;
    if (!member_array(json, "other_memberships", &memberships, error))
        return false;
    JSON_EACH(entry, memberships) {
        Membership other = {.meta = json_copy(arena, json_get(entry, "meta"))};
        if (!member_string(arena, entry, "set", &other.set, error) ||
            !member_string(arena, entry, "prompt", &other.prompt, error))
            return false;
        if (string_empty(other.set) || (other.meta && !cJSON_IsObject(other.meta)))
            return error_input(
                error, "each of \"other_memberships\" needs a \"set\", and any \"meta\" must be an object");
        LIST_PUSH(arena, &item->others, other);
    }
    const StringList sets = json_strings(arena, json_get(json, "other_sets"));
    for (size_t i = 0; i < sets.count; i++)
        if (!item_is_in_set(item, sets.items[i]))
            LIST_PUSH(arena, &item->others, (Membership){sets.items[i], item->meta, item->prompt, true});
    return true;
}

static ItemKind kind_of_texts(const Item *item) {
    if (item->output)
        return ITEM_OUTPUT;
    if (item->candidates.count || item->question)
        return ITEM_QUESTION;
    return item->text ? ITEM_ENTITY : ITEM_UNIT;
}

bool item_read(Arena *arena, const cJSON *json, Item *item, Error *error) {
    *item = (Item){0};
    if (!cJSON_IsObject(json))
        return error_input(error, "an item must be a JSON object");
    const char *kind = NULL;
    const struct {
        const char *key, **value;
    } strings[] = {{"id", &item->id},     {"set", &item->set},           {"kind", &kind},
                   {"lang", &item->lang}, {"question", &item->question}, {"output", &item->output},
                   {"text", &item->text}, {"english", &item->english},   {"prompt", &item->prompt}};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        if (!member_string(arena, json, strings[i].key, strings[i].value, error))
            return false;
    if (!member_count(json, "occurrence", &item->occurrence, error) ||
        !item_read_lists(arena, json, item, error) || !read_source(arena, json, item, error) ||
        !read_meta(arena, json, item, error) || !read_memberships(arena, json, item, error))
        return false;
    (void)uid_parse(json_get_string(json, "uid"), &item->uid);
    /* "occurrence" is ours only beside the uid that the id was made from; else it is the user's own field. */
    if (item->occurrence && (string_empty(item->id) || !string_starts(uid_text(item->uid).text, item->id))) {
        item->meta = item->meta ? item->meta : json_new_object(arena);
        json_set(item->meta, "occurrence", cJSON_CreateNumber(item->occurrence));
        item->occurrence = 0;
    }
    int32_t metrics_hash = 0;
    if (uid_is_set(item->uid) && json_integer(json_get(json, "metrics_hash"), 1, INT32_MAX, &metrics_hash)) {
        item->occurrence = -metrics_hash;
    } else if (json_get(json, "metrics_hash")) {
        item->meta = item->meta ? item->meta : json_new_object(arena);
        json_set_copy(item->meta, "metrics_hash", json_get(json, "metrics_hash"));
    }
    if (json_get(json, "uid") && !uid_is_set(item->uid)) {
        item->meta = item->meta ? item->meta : json_new_object(arena);
        json_set_copy(item->meta, "uid", json_get(json, "uid"));
    }
    item->kind = kind_of_texts(item);
    return !kind || item_kind_parse(kind, &item->kind, error);
}

bool item_validate(const Item *item, Error *error) {
    const struct {
        const char *key, *value;
    } needed[ITEM_KIND_COUNT] = {[ITEM_OUTPUT] = {"output", item->output},
                                 [ITEM_QUESTION] = {"question", item->question},
                                 [ITEM_ENTITY] = {"text", item->text},
                                 [ITEM_CONTEXT] = {"text", item->text}};
    if (needed[item->kind].key && !needed[item->kind].value)
        return error_input(error, "an item of the kind %s needs \"%s\"", item_kind_name(item->kind),
                           needed[item->kind].key);
    const int32_t length_char = item->passages.count ? text_length_char(item->source) : 0;
    for (size_t i = 0; i < item->passages.count; i++) {
        const Range range = item->passages.items[i].range;
        if (range.start_char < 0 || range.end_char < range.start_char || range.end_char > length_char)
            return error_input(error, "passage %d-%d lies outside the source (%d characters)",
                               range.start_char, range.end_char, length_char);
    }
    return true;
}
