/* Groups and shuffles entities and contexts, and chooses the contexts that an entity is shown in. */
#include "lexicon.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/tasks/culture.h"
#include "assay/tasks/tasks.h"
#include "assay/text/normalize.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_EXAMPLES = 5, LONGEST_EXAMPLE_CHAR = 200 };

static int compare_rows(const void *row, const void *word) {
    const int64_t first = *(const int64_t *)row, second = ((const Headword *)word)->row;
    return (first > second) - (first < second);
}

const Headword *lexicon_find(const Headwords *words, int64_t row) {
    return words->count ? bsearch(&row, words->items, words->count, sizeof(Headword), compare_rows) : NULL;
}

uint64_t lexicon_group(const Headword *word) {
    return hash_string(word->lang, hash_string(word->target_culture, hash_string(word->type, word->kind)));
}

static const char *fold(Arena *arena, const char *text) {
    text = string_trim(arena, text);
    return text_fold(arena, text, strlen(text));
}

IntList lexicon_find_twins(Arena *arena, const Headwords *words, const Addition *addition) {
    const char *folded = fold(arena, addition->text);
    IntList rows = {0};
    for (size_t i = 0; i < words->count; i++) {
        const Headword *word = &words->items[i];
        if (word->kind == addition->kind && string_equal(word->lang, string_or(addition->lang, "")) &&
            string_equal(word->type, string_or(addition->type, "")) &&
            string_equal(word->target_culture, string_or(addition->target_culture, "")) &&
            string_equal(fold(arena, word->text), folded))
            LIST_PUSH(arena, &rows, word->row);
    }
    return rows;
}

typedef struct {
    size_t group;
    uint64_t lot;
    int64_t row;
} Place;

static int compare_places(const void *a, const void *b) {
    const Place *first = a, *second = b;
    if (first->group != second->group)
        return first->group < second->group ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

static bool has_own_labels(const RaterList *raters) {
    for (size_t i = 0; i < raters->count; i++) {
        const TaskType *type = task_type_find(raters->items[i].type);
        if (type && type->uses_lexicon && string_equal(raters->items[i].name, RATER_GOLD))
            return true;
    }
    return false;
}

void lexicon_shuffle(const Headwords *words, const RaterList *raters, const char *person, IntList *rows) {
    if (!has_own_labels(raters))
        return;
    Arena arena = {0};
    Map groups = {0};
    Place *places = ARENA_NEW(&arena, Place, rows->count);
    const uint64_t seed = hash_string(person, 0);
    for (size_t i = 0; i < rows->count; i++) {
        const Headword *word = lexicon_find(words, rows->items[i]);
        const uint64_t group = word ? lexicon_group(word) : 0;
        places[i] = (Place){map_number(&arena, &groups, &group, sizeof group),
                            word ? hash_bytes(&word->uid, sizeof word->uid, seed) : i, rows->items[i]};
    }
    list_sort(places, rows->count, sizeof(Place), compare_places);
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i] = places[i].row;
    arena_free(&arena);
}

static bool could_hold(const Headword *context, const Headword *entity) {
    return context->kind == ITEM_CONTEXT && string_equal(context->lang, entity->lang) &&
           string_equal(context->target_culture, entity->target_culture) &&
           culture_types_agree(context->type, entity->type) &&
           text_length_char(context->text) <= LONGEST_EXAMPLE_CHAR;
}

/* A grounded context would tell the reader that whatever stands in it is native. And showing one that is
 * known to be neutral would tell them its label. */
static bool add_if_neutral(Store *store, Arena *arena, int64_t row, bool is_to_label, cJSON *examples,
                           Error *error) {
    Item item;
    VerdictList verdicts;
    if (!store_get_item(store, arena, row, ITEM_BRIEF, &item, error) ||
        !store_get_verdicts(store, arena, row, (VerdictRequest){0}, &verdicts, error))
        return false;
    /* An added one may be grounded, or withdrawn. */
    if (string_starts(item.id, ADDITION_ID_PREFIX))
        return true;
    const char *known = json_get_string(item.meta, "context");
    bool is_grounded = string_equal(known, "grounded");
    for (size_t i = 0; i < verdicts.count; i++) {
        const Verdict *verdict = &verdicts.items[i];
        const char *label = verdict_is_personal(verdict) ? NULL : json_get_string(verdict->fields, "label");
        known = string_or(known, label);
        is_grounded |= string_equal(label, "grounded");
    }
    if (is_grounded || (known && is_to_label) || culture_mask_fault(arena, item.text))
        return true;
    cJSON *example = json_append_object(examples);
    cJSON_AddStringToObject(example, "text", item.text);
    if (item.english)
        cJSON_AddStringToObject(example, "english", item.english);
    return true;
}

static const char *group_name(Arena *arena, const Headword *word) {
    return arena_printf(arena, "%s/%s/%s", word->lang, word->target_culture, word->type);
}

bool lexicon_find_unlabelled(Store *store, Arena *arena, const char *person, Withheld *unlabelled,
                             Error *error) {
    return withheld_find(store, arena, &(Plan){.type = &task_culture}, person, MODE_PLANNED, unlabelled,
                         error);
}

const cJSON *lexicon_examples(Store *store, Arena *arena, const Headwords *words, const Withheld *unlabelled,
                              const Headword *entity, Error *error) {
    RecordList packs = {0};
    cJSON *examples = json_new_array(arena);
    if (!store_list_records(store, arena, RECORD_PACK, &packs, error))
        return NULL;
    if (packs.count) {
        const cJSON *packed = json_get(json_get(packs.items[0].body, "examples"), group_name(arena, entity));
        return packed ? packed : examples;
    }
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < words->count && cJSON_GetArraySize(examples) < MOST_EXAMPLES; i++)
        if (could_hold(&words->items[i], entity)) {
            ok = add_if_neutral(store, &scratch, words->items[i].row,
                                withheld_for(unlabelled, words->items[i].row), examples, error);
            arena_clear(&scratch);
        }
    arena_free(&scratch);
    return ok ? examples : NULL;
}

bool lexicon_pack_examples(Store *store, Arena *arena, const Headwords *words, const Withheld *unlabelled,
                           int64_t row, cJSON *body, Error *error) {
    const Headword *entity = lexicon_find(words, row);
    if (!entity || entity->kind != ITEM_ENTITY)
        return true;
    cJSON *groups = cJSON_GetObjectItemCaseSensitive(body, "examples");
    groups = groups ? groups : cJSON_AddObjectToObject(body, "examples");
    const char *name = group_name(arena, entity);
    if (json_get(groups, name))
        return true;
    const cJSON *examples = lexicon_examples(store, arena, words, unlabelled, entity, error);
    if (examples)
        json_set_copy(groups, name, examples);
    return examples != NULL;
}
