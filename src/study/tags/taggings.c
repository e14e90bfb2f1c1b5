/* Gathers verdicts of tags into what each person has put on an item and on its spans. */
#include "assay/base/strings.h"
#include "assay/study/tags/tags.h"

#include <string.h>

static int compare_taggings(const void *a, const void *b) {
    const Tagging *first = a, *second = b;
    return first->span.start_char != second->span.start_char
               ? first->span.start_char - second->span.start_char
           : first->span.end_char != second->span.end_char ? first->span.end_char - second->span.end_char
                                                           : strcmp(first->person, second->person);
}

Taggings taggings_of(Arena *arena, const Renames *renames, const VerdictList *verdicts) {
    Taggings all = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (!verdict_is_tags(verdict) || !verdict_is_head(verdict))
            continue;
        const WrittenNames tags = verdict_tags(arena, verdict);
        Tagging key = {.person = verdict->rater};
        if ((tags.count == 0 && string_empty(verdict->note)) ||
            (verdict->part && !part_to_range(verdict->part, &key.span)))
            continue;
        size_t place = 0;
        while (place < all.count && compare_taggings(&all.items[place], &key) != 0)
            place++;
        if (place == all.count)
            LIST_PUSH(arena, &all, key);
        for (size_t j = 0; j < tags.count; j++)
            strings_add_unique(arena, &all.items[place].tags, renames_resolve(renames, tags.items[j]));
        if (!string_empty(verdict->note))
            strings_add_unique(arena, &all.items[place].notes, verdict->note);
    }
    for (size_t i = 0; i < all.count; i++) {
        LIST_SORT(&all.items[i].tags, string_compare);
        LIST_SORT(&all.items[i].notes, string_compare);
    }
    LIST_SORT(&all, compare_taggings);
    return all;
}

bool taggings_load(Store *store, Arena *arena, int64_t row, Taggings *taggings, Error *error) {
    VerdictList verdicts = {0};
    Renames renames = {0};
    if (!store_get_tag_verdicts(store, arena, row, NULL, &verdicts, error) ||
        (verdicts.count && !store_get_renames(store, arena, RENAME_TAG, &renames, error)))
        return false;
    *taggings = taggings_of(arena, &renames, &verdicts);
    return true;
}

const char *tagging_describe(Arena *arena, const Tagging *tagging) {
    StringList parts = {0};
    if (tagging->tags.count)
        LIST_PUSH(arena, &parts, arena_printf(arena, "#%s", strings_join(arena, &tagging->tags, " #")));
    for (size_t i = 0; i < tagging->notes.count; i++)
        LIST_PUSH(arena, &parts, tagging->notes.items[i]);
    return strings_join(arena, &parts, " · ");
}

const char *taggings_describe(Arena *arena, const Taggings *taggings) {
    Tagging all = {0};
    for (size_t i = 0; i < taggings->count; i++) {
        const Tagging *tagging = &taggings->items[i];
        for (size_t j = 0; j < tagging->tags.count; j++)
            strings_add_unique(arena, &all.tags, tagging->tags.items[j]);
        for (size_t j = 0; j < tagging->notes.count; j++)
            strings_add_unique(arena, &all.notes, tagging->notes.items[j]);
    }
    return tagging_describe(arena, &all);
}

static void keep_shared(StringList *kept, const StringList *others) {
    size_t count = 0;
    for (size_t i = 0; i < kept->count; i++)
        if (strings_contain(others, kept->items[i]))
            kept->items[count++] = kept->items[i];
    kept->count = count;
}

bool tags_in_common(Store *store, Arena *arena, const TagTarget *target, Tagging *common, Error *error) {
    *common = (Tagging){.person = target->person, .span = target->span};
    Renames renames;
    Arena scratch = {0};
    bool ok = store_get_renames(store, arena, RENAME_TAG, &renames, error);
    for (size_t i = 0; ok && i < target->rows.count && (i == 0 || common->tags.count || common->notes.count);
         i++, arena_clear(&scratch)) {
        Arena *memory = i == 0 ? arena : &scratch;
        VerdictList verdicts = {0};
        ok = store_get_tag_verdicts(store, memory, target->rows.items[i], target->person, &verdicts, error);
        const Taggings all = taggings_of(memory, &renames, &verdicts);
        Tagging own = {.person = target->person, .span = target->span};
        for (size_t j = 0; j < all.count; j++)
            if (range_equal(all.items[j].span, target->span))
                own = all.items[j];
        if (i == 0)
            *common = own;
        keep_shared(&common->tags, &own.tags);
        keep_shared(&common->notes, &own.notes);
    }
    arena_free(&scratch);
    return ok;
}

bool tags_for_reading(Store *store, Arena *arena, int64_t row, VerdictList *verdicts, Error *error) {
    Taggings taggings;
    if (!taggings_load(store, arena, row, &taggings, error))
        return false;
    for (size_t i = 0; i < taggings.count; i++) {
        const Tagging *tagging = &taggings.items[i];
        WrittenNames names = {0};
        for (size_t j = 0; j < tagging->tags.count; j++)
            LIST_PUSH(arena, &names, (WrittenName){tagging->tags.items[j], 0});
        LIST_PUSH(arena, verdicts,
                  tags_verdict(arena, tagging->person,
                               tagging->span.end_char ? part_of_range(arena, tagging->span) : NULL, &names,
                               tagging->notes.count ? strings_join(arena, &tagging->notes, " · ") : NULL,
                               NULL));
    }
    return true;
}

const char *tagging_describe_in(Arena *arena, const Item *item, const Tagging *tagging) {
    const char *text = tagging_describe(arena, tagging);
    return tagging->span.end_char == 0
               ? text
               : arena_printf(arena, "%d-%d “%s” %s", tagging->span.start_char, tagging->span.end_char,
                              text_slice(arena, item_target(item), tagging->span), text);
}
