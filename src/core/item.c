/* An item's identity, texts and fields. */
#include "assay/core/item.h"

#include "assay/base/strings.h"

#include <string.h>

/* Enough that two items of a million-item study are unlikely to share a generated id. */
enum { GENERATED_ID_DIGITS = 12 };

static const char *const kind_names[ITEM_KIND_COUNT] = {"output",  "question", "entity",
                                                        "context", "probe",    "unit"};

const char *item_kind_name(ItemKind kind) {
    return kind_names[kind];
}

bool item_kind_parse(const char *name, ItemKind *kind, Error *error) {
    const char *names[ITEM_KIND_COUNT];
    for (size_t i = 0; i < ITEM_KIND_COUNT; i++) {
        names[i] = kind_names[i];
        if (string_equal(name, names[i])) {
            *kind = (ItemKind)i;
            return true;
        }
    }
    strings_unknown(error, ERROR_INPUT, "kind", name,
                    &(StringList){.items = names, .count = ITEM_KIND_COUNT});
    return false;
}

Uid item_hash_turns(Uid hash, const Item *item) {
    for (size_t i = 0; i < item->earlier_turns.count; i++) {
        const EarlierTurn *turn = &item->earlier_turns.items[i];
        hash = uid_add_string(uid_add_string(hash, turn->role), turn->text);
    }
    return hash;
}

Uid item_content_hash(const Item *item) {
    const char *const texts[] = {item_kind_name(item->kind),
                                 item->lang,
                                 item->question,
                                 item->source,
                                 item->output,
                                 item->text,
                                 item->english};
    Uid hash = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = uid_add_string(hash, texts[i]);
    hash = uid_add_integer(hash, (int64_t)item->references.count);
    for (size_t i = 0; i < item->references.count; i++)
        hash = uid_add_string(hash, item->references.items[i]);
    for (size_t i = 0; i < item->candidates.count; i++)
        hash = uid_add_string(hash, item->candidates.items[i].text);
    return item_hash_turns(hash, item);
}

void item_identify(Arena *arena, Item *item) {
    const Uid named = uid_add_string(item_content_hash(item), item->occurrence > 0 ? NULL : item->id);
    item->uid = uid_add_integer(named, item->occurrence);
    if (item->occurrence > 0)
        item->id = arena_copy(arena, uid_text(item->uid).text, GENERATED_ID_DIGITS);
}

const char *item_target(const Item *item) {
    return string_or(item->output, string_or(item->text, ""));
}

const char *item_headline(const Item *item) {
    return item->output || item->text ? item_target(item) : string_or(item->question, "");
}

void item_join_passages(Arena *arena, Item *item, const StringList *texts, const StringList *titles) {
    static const char separator[] = "\n\n";
    item->source = strings_join(arena, texts, separator);
    item->passages = (PassageList){0};
    int32_t start_char = 0;
    for (size_t i = 0; i < texts->count; i++) {
        const int32_t end_char = start_char + text_length_char(texts->items[i]);
        LIST_PUSH(arena, &item->passages,
                  (SourcePassage){{start_char, end_char}, titles ? titles->items[i] : NULL});
        start_char = end_char + (int32_t)strlen(separator);
    }
}

StringList item_candidate_texts(Arena *arena, const Item *item) {
    StringList texts = {0};
    for (size_t i = 0; i < item->candidates.count; i++)
        LIST_PUSH(arena, &texts, item->candidates.items[i].text);
    return texts;
}
