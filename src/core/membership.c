/* An item's memberships, and its fields across them. */
#include "assay/core/membership.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"

#include <assert.h>
#include <string.h>

MembershipList item_memberships(Arena *arena, const Item *item) {
    MembershipList all = {0};
    LIST_PUSH(arena, &all, (Membership){.set = item->set, .meta = item->meta, .prompt = item->prompt});
    for (size_t i = 0; i < item->others.count; i++)
        LIST_PUSH(arena, &all, item->others.items[i]);
    return all;
}

Item item_as_member(const Item *item, const Membership *membership) {
    Item member = *item;
    member.set = membership->set;
    member.meta = membership->meta;
    member.prompt = membership->prompt;
    member.others = (MembershipList){0};
    return member;
}

void item_set_memberships(Item *item, MembershipList memberships) {
    assert(memberships.count > 0);
    *item = item_as_member(item, &memberships.items[0]);
    item->others = (MembershipList){.items = memberships.items + 1, .count = memberships.count - 1};
}

bool item_is_in_set(const Item *item, const char *set) {
    for (size_t i = 0; i < item->others.count; i++)
        if (string_equal(item->others.items[i].set, set))
            return true;
    return string_equal(item->set, set);
}

typedef struct {
    const char *key;
    Membership membership;
} KeyedMembership;

void item_sort_memberships(Arena *arena, Item *item) {
    LIST(KeyedMembership) keyed = {0};
    for (size_t i = 0; i < item->others.count; i++) {
        const Membership *other = &item->others.items[i];
        const char *key =
            arena_printf(arena, "%s\t%s\t%s", other->set, other->meta ? json_text(arena, other->meta) : "",
                         string_or(other->prompt, ""));
        LIST_PUSH(arena, &keyed, (KeyedMembership){key, *other});
    }
    LIST_SORT(&keyed, string_compare);
    for (size_t i = 0; i < keyed.count; i++)
        item->others.items[i] = keyed.items[i].membership;
}

/* A table spells as text what JSON has as a number. */
static bool same_value(const cJSON *a, const cJSON *b) {
    Arena arena = {0};
    const bool is_same =
        cJSON_Compare(a, b, true) ||
        (json_scalar(&arena, a) && string_equal(json_scalar(&arena, a), json_scalar(&arena, b)));
    arena_free(&arena);
    return is_same;
}

bool membership_includes(const Membership *whole, const Membership *part) {
    JSON_EACH(member, part->meta) {
        /* A sheet that comes back sorted, or as CSV, still holds the same entities. */
        const bool is_place = cJSON_IsObject(member) && string_equal(member->string, META_SHEET);
        if (!cJSON_IsNull(member) && !is_place && !same_value(member, json_get(whole->meta, member->string)))
            return false;
    }
    return !part->prompt || string_equal(part->prompt, whole->prompt);
}

bool membership_covers(const Membership *whole, const Membership *part) {
    return string_equal(whole->set, part->set) &&
           (part->is_name_only || (!whole->is_name_only && membership_includes(whole, part)));
}

static const cJSON *meta_at(Arena *arena, const cJSON *object, const char *path) {
    const cJSON *found = json_get(object, path);
    for (const char *dot = strchr(path, '.'); !found && dot; dot = strchr(dot + 1, '.')) {
        const cJSON *inner = json_get(object, arena_copy(arena, path, (size_t)(dot - path)));
        found = inner ? meta_at(arena, inner, dot + 1) : NULL;
    }
    return found;
}

static void add_values(Arena *arena, const Item *member, const char *field, StringList *values) {
    const char *const own[][2] = {{"id", member->id},
                                  {"set", member->set},
                                  {"kind", item_kind_name(member->kind)},
                                  {"lang", member->lang}};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (string_equal(field, own[i][0])) {
            if (own[i][1])
                strings_add_unique(arena, values, own[i][1]);
            return;
        }
    const char *path = field + (string_starts(field, "meta.") ? strlen("meta.") : 0);
    const StringList found = json_strings(arena, meta_at(arena, member->meta, path));
    Map seen = {0};
    for (size_t i = 0; i < values->count; i++)
        *map_put_string(arena, &seen, values->items[i]) = true;
    for (size_t i = 0; i < found.count; i++)
        if (values->count + found.count == 1 || (*map_put_string(arena, &seen, found.items[i]))++ == 0)
            LIST_PUSH(arena, values, found.items[i]);
}

StringList item_field_values(Arena *arena, const Item *item, const char *field) {
    StringList values = {0};
    add_values(arena, item, field, &values);
    for (size_t i = 0; i < item->others.count; i++) {
        const Item member = item_as_member(item, &item->others.items[i]);
        add_values(arena, &member, field, &values);
    }
    return values;
}

const char *item_field(Arena *arena, const Item *item, const char *field) {
    const StringList values = item_field_values(arena, item, field);
    return values.count ? strings_join(arena, &values, ", ") : NULL;
}

const char *field_value_key(Arena *arena, const char *field, const char *value) {
    char *key = arena_copy(arena, value, strlen(value));
    for (char *letter = key; *letter && !string_equal(field, "id"); letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    return key;
}
