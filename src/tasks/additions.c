/* Checks what an annotator adds, and makes its item and its verdict's fields. */
#include "assay/tasks/additions.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/core/verdict_fields.h"
#include "assay/tasks/masks.h"
#include "assay/text/characters.h"
#include "assay/text/compose.h"
#include "assay/text/segment.h"

#include <string.h>

enum { ID_DIGITS = 16 };

/* NULL if the text has a control character. */
static const char *space_singly(Arena *arena, const char *text) {
    Buffer out = {0};
    bool has_control = false;
    for (bool owes_space = false; *text;) {
        const uint32_t letter = utf8_next(&text);
        if (character_is_space(letter)) {
            owes_space = out.size > 0;
            continue;
        }
        has_control |= string_equal(character_category(letter), "Cc");
        buffer_add_string(&out, owes_space ? " " : "");
        utf8_add(&out, letter);
        owes_space = false;
    }
    const char *spaced = buffer_finish(&out, arena);
    return has_control ? NULL : spaced;
}

static bool tidy_mask(Arena *arena, const char **text, Error *error) {
    const RangeList masks = culture_find_masks(arena, *text);
    if (masks.count != 1)
        return error_input(error, "a context needs exactly one " CULTURE_MASK ", and this has %zu",
                           masks.count);
    *text = culture_place_mask(arena, *text, NULL, masks.items[0]);
    return true;
}

static bool tidy_text(Arena *arena, ItemKind kind, const char **text, Error *error) {
    const int32_t most_char = kind == ITEM_CONTEXT ? ADDITION_CONTEXT_CHARS : ADDITION_ENTITY_CHARS;
    if (!(*text = space_singly(arena, text_compose(arena, *text))))
        return error_input(error, "it has a control character; type it again");
    if (**text && kind == ITEM_CONTEXT && !tidy_mask(arena, text, error))
        return false;
    if (text_length_char(*text) > most_char)
        return error_input(error, "it has %d characters; shorten it to %d", text_length_char(*text),
                           most_char);
    if (kind == ITEM_ENTITY && strstr(*text, CULTURE_MASK))
        return error_input(error, "only a context has a " CULTURE_MASK);
    return text_words(arena, string_replace(arena, *text, CULTURE_MASK, " "), NULL).count ||
           error_input(error, "it needs at least one word");
}

const char *addition_tidy_text(Arena *arena, ItemKind kind, const char *text, Error *error) {
    text = string_or(text, "");
    return tidy_text(arena, kind, &text, error) ? text : NULL;
}

bool addition_tidy(Arena *arena, Addition *addition, Error *error) {
    const ItemKind kind = addition->kind;
    if (kind != ITEM_ENTITY && kind != ITEM_CONTEXT)
        return error_input(error, "only an entity or a context can be added");
    const char **optional[] = {&addition->lang, &addition->target_culture, &addition->type,
                               &addition->english, &addition->sentiment};
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (*optional[i] && !*string_trim(arena, *optional[i]))
            *optional[i] = NULL;
    return (addition->text = addition_tidy_text(arena, kind, addition->text, error)) &&
           (!addition->english || tidy_text(arena, kind, &addition->english, error) ||
            error_prefix(error, "the English"));
}

Item addition_item(Arena *arena, const Addition *addition) {
    Item item = {.kind = addition->kind,
                 .set = ADDITION_SET,
                 .lang = addition->lang,
                 .text = addition->text,
                 .meta = json_new_object(arena)};
    json_set_string(item.meta, "type", addition->type);
    json_set_string(item.meta, "target_culture", addition->target_culture);
    /* A uid covers no metadata, but it covers the id. */
    const Uid name =
        uid_add_string(uid_add_string(item_content_hash(&item), addition->type), addition->target_culture);
    item.id = arena_printf(arena, ADDITION_ID_PREFIX "%.*s", ID_DIGITS, uid_text(name).text);
    item_identify(arena, &item);
    return item;
}

cJSON *addition_fields(Arena *arena, const Addition *addition) {
    cJSON *fields = json_new_object(arena);
    json_set_string(fields, "label", addition->label);
    json_set_string(fields, "sentiment", addition->sentiment);
    json_set_string(fields, "english", addition->english);
    cJSON_AddTrueToObject(fields, FIELD_ADDED);
    return fields;
}

Addition addition_read(const Item *item, const Verdict *verdict) {
    return (Addition){.kind = item->kind,
                      .lang = item->lang,
                      .target_culture = json_get_string(item->meta, "target_culture"),
                      .type =
                          string_or(verdict_text(verdict, VERDICT_TYPE), json_get_string(item->meta, "type")),
                      .text = string_or(verdict_text(verdict, VERDICT_CORRECTION), item->text),
                      .english = string_or(verdict_text(verdict, VERDICT_ENGLISH), item->english),
                      .label = verdict_text(verdict, VERDICT_LABEL),
                      .sentiment = verdict_text(verdict, VERDICT_SENTIMENT)};
}
