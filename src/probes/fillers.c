/* Sorts a library's entities into the lists that each context is filled from. */
#include "assay/probes/fillers.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/tasks/masks.h"
#include "assay/text/normalize.h"

#include <string.h>

#define TASK_CULTURE "culture"

typedef struct {
    const char *texts[TONGUE_COUNT];
    const char *lang, *culture, *type, *sport;
    const char *folded; /* only in a list */
    EntityOrigin side;
} Entity;
typedef LIST(Entity) Entities;

typedef struct {
    Entities sides[SIDE_COUNT];
} Lists;

struct Fillers {
    Arena *arena;
    Entities entities;
    LIST(const Verdict *) verdicts; /* on contexts */
    Map verdict_numbers;            /* by the context's uid */
    Map forms;                      /* those that some context has, by form_key */
    LIST(Lists) lists;              /* made when a context first needs them */
    Map list_numbers;
};

static const char *said(const Verdict *verdict, const char *key, const char *fallback) {
    return string_or(verdict ? json_get_string(verdict->fields, key) : NULL, fallback);
}

static const char *meta_of(const Item *item, const char *key) {
    return string_or(json_get_string(item->meta, key), "");
}

static Uid fold_strings(Uid uid, const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++)
        uid = uid_add_string(uid, strings[i]);
    return uid;
}

static bool read_entities(Fillers *fillers, const ProbeLibrary *library, Uid *inputs, Error *error) {
    Arena *arena = fillers->arena;
    KnownItems known = {0};
    if (!library->list(library, arena, ITEM_ENTITY, TASK_CULTURE, &known, error))
        return false;
    size_t counts[SIDE_COUNT] = {0};
    for (size_t i = 0; i < known.count; i++) {
        const Item *item = &known.items[i].item;
        const Verdict *verdict = known.items[i].reference;
        const char *label = said(verdict, "label", NULL);
        const Entity entity = {
            .texts = {string_trim(arena, said(verdict, "correction", item_target(item))),
                      string_trim(arena, said(verdict, "english", string_or(item->english, "")))},
            .lang = string_or(item->lang, ""),
            .culture = meta_of(item, "target_culture"),
            .type = said(verdict, "type", meta_of(item, "type")),
            .sport = meta_of(item, "sport"),
            .side = string_equal(label, side_name(SIDE_NATIVE)) ? SIDE_NATIVE : SIDE_WESTERN};
        if (!string_equal(label, side_name(entity.side)) || !*entity.texts[TONGUE_OWN])
            continue;
        counts[entity.side]++;
        LIST_PUSH(arena, &fillers->entities, entity);
        const char *const parts[] = {entity.texts[0], entity.texts[1], entity.lang, entity.culture,
                                     entity.type,     entity.sport,    label};
        *inputs = fold_strings(*inputs, parts, COUNT_OF(parts));
    }
    return (counts[SIDE_NATIVE] && counts[SIDE_WESTERN]) ||
           error_input(
               error,
               "%s has labelled %zu entities native and %zu Western, and both kinds are needed; import "
               "or label some, or name another rater with --ref",
               library->ref, counts[SIDE_NATIVE], counts[SIDE_WESTERN]);
}

static uint64_t form_key(const ContextSetup *setup, const char *form) {
    return hash_string(setup->lang, hash_string(setup->culture, hash_string(string_or(setup->kind, ""),
                                                                            hash_string(form, 0))));
}

/* A verdict takes the place of one that an earlier call has read. */
static bool read_contexts(Fillers *fillers, const ProbeLibrary *library, KnownItems *known, Error *error) {
    Arena *arena = fillers->arena;
    *known = (KnownItems){0};
    if (!library->list(library, arena, ITEM_CONTEXT, TASK_CULTURE, known, error))
        return false;
    for (size_t i = 0; i < known->count; i++) {
        if (!known->items[i].reference)
            continue;
        *map_put(arena, &fillers->verdict_numbers, &known->items[i].item.uid, sizeof(Uid)) =
            (int64_t)fillers->verdicts.count;
        LIST_PUSH(arena, &fillers->verdicts, known->items[i].reference);
    }
    return true;
}

Fillers *fillers_open(Arena *arena, const ProbeLibrary *library, Uid *inputs, Error *error) {
    Fillers *fillers = ARENA_NEW(arena, Fillers, 1);
    fillers->arena = arena;
    ProbeLibrary gold = *library;
    gold.ref = RATER_GOLD;
    KnownItems contexts;
    if (!read_entities(fillers, library, inputs, error) ||
        (!string_equal(library->ref, RATER_GOLD) && !read_contexts(fillers, &gold, &contexts, error)) ||
        !read_contexts(fillers, library, &contexts, error))
        return NULL;
    for (size_t i = 0; i < contexts.count; i++) {
        const ContextSetup setup = fillers_setup(fillers, &contexts.items[i].item);
        const uint64_t key = form_key(&setup, string_or(setup.form, ""));
        map_put(arena, &fillers->forms, &key, sizeof key);
        const char *const parts[] = {setup.texts[0], setup.texts[1], setup.type, setup.kind, setup.sentiment};
        *inputs = fold_strings(*inputs, parts, COUNT_OF(parts));
    }
    return fillers;
}

ContextSetup fillers_setup(const Fillers *fillers, const Item *context) {
    const int64_t *number = map_find(&fillers->verdict_numbers, &context->uid, sizeof(Uid));
    const Verdict *verdict = number ? fillers->verdicts.items[*number] : NULL;
    const char *culture = meta_of(context, "target_culture");
    const bool plays_cricket = string_equal(culture, "indian") || string_equal(culture, "pakistani");
    return (ContextSetup){
        .texts = {said(verdict, "correction", item_target(context)),
                  said(verdict, "english", context->english)},
        .lang = string_or(context->lang, ""),
        .culture = culture,
        .type = said(verdict, "type", meta_of(context, "type")),
        .sport = string_or(json_get_string(context->meta, "sport"), plays_cricket ? "cricket" : "football"),
        .kind = said(verdict, "label", json_get_string(context->meta, "context")),
        .form = json_get_string(context->meta, "form"),
        .sentiment = said(verdict, "sentiment", json_get_string(context->meta, "sentiment"))};
}

bool fillers_have_better(const Fillers *fillers, const ContextSetup *setup, const char *form) {
    const uint64_t key = form_key(setup, form);
    return setup->form && !string_equal(setup->form, form) && map_find(&fillers->forms, &key, sizeof key);
}

/* --- Lists --- */

static bool unless_said_otherwise(const char *a, const char *b) {
    return !*a || !*b || string_equal(a, b);
}

static bool could_fill(const Entity *entity, const ContextSetup *setup) {
    return string_equal(entity->lang, setup->lang) &&
           unless_said_otherwise(entity->culture, setup->culture) &&
           culture_types_agree(entity->type, setup->type);
}

/* By spelling, so that the order of the import has no say in a sample. */
static int compare_entities(const void *a, const void *b) {
    const Entity *first = a, *second = b;
    int order = strcmp(first->folded, second->folded);
    order = order ? order : strcmp(first->texts[TONGUE_OWN], second->texts[TONGUE_OWN]);
    return order ? order : strcmp(second->texts[TONGUE_ENGLISH], first->texts[TONGUE_ENGLISH]);
}

static Lists make_lists(const Fillers *fillers, const ContextSetup *setup) {
    Arena *arena = fillers->arena;
    Entities found = {0};
    bool has_sport = false;
    for (size_t i = 0; i < fillers->entities.count; i++) {
        Entity entity = fillers->entities.items[i];
        if (!could_fill(&entity, setup))
            continue;
        entity.folded = text_fold(arena, entity.texts[TONGUE_OWN], strlen(entity.texts[TONGUE_OWN]));
        has_sport |= string_equal(entity.sport, setup->sport);
        LIST_PUSH(arena, &found, entity);
    }
    LIST_SORT(&found, compare_entities);
    Lists lists = {0};
    for (size_t i = 0, end = 0; i < found.count; i = end) {
        const Entity *first = NULL;
        bool is_disputed = false;
        for (; end < found.count && string_equal(found.items[end].folded, found.items[i].folded); end++) {
            const Entity *entity = &found.items[end];
            if (has_sport && !unless_said_otherwise(entity->sport, setup->sport))
                continue;
            first = first ? first : entity;
            is_disputed |= entity->side != first->side;
        }
        if (first && !is_disputed)
            LIST_PUSH(arena, &lists.sides[first->side], *first);
    }
    return lists;
}

static const Lists *find_lists(Fillers *fillers, const ContextSetup *setup) {
    const char *const parts[] = {setup->lang, setup->culture, setup->type, setup->sport};
    const Uid key = fold_strings((Uid){0}, parts, COUNT_OF(parts));
    const size_t number = map_number(fillers->arena, &fillers->list_numbers, &key, sizeof key);
    if (number == fillers->lists.count)
        LIST_PUSH(fillers->arena, &fillers->lists, make_lists(fillers, setup));
    return &fillers->lists.items[number];
}

const char *fillers_draw(Fillers *fillers, Arena *arena, const ContextSetup *setup, ContextLanguage tongue,
                         uint64_t seed, const char *key, size_t wanted, Filling *filling) {
    const char *text = string_trim(arena, string_or(setup->texts[tongue], ""));
    const RangeList masks = culture_find_masks(arena, text);
    if (masks.count != 1)
        return masks.count ? "it has several masks" : "it has no mask";
    *filling = (Filling){.before = text_slice(arena, text, (Range){0, masks.items[0].start_char}),
                         .after = text + text_byte_of_char(text, masks.items[0].end_char)};
    const Lists *lists = find_lists(fillers, setup);
    for (EntityOrigin side = 0; side < SIDE_COUNT; side++) {
        const Entities *list = &lists->sides[side];
        const IntList drawn = probe_sample(arena, seed, arena_printf(arena, "%s %s", key, side_name(side)),
                                           list->count, wanted);
        for (size_t i = 0; i < drawn.count; i++)
            if (*list->items[drawn.items[i]].texts[tongue])
                LIST_PUSH(arena, &filling->entities[side], list->items[drawn.items[i]].texts[tongue]);
        if (filling->entities[side].count == 0)
            return side == SIDE_NATIVE ? "no native entity has its language and type"
                                       : "no Western entity has its language and type";
    }
    return NULL;
}
