/* What a queue of entities and contexts has beyond any other: duplicates, and contexts to show. */
#include "assay/base/strings.h"
#include "assay/text/characters.h"
#include "assay/text/normalize.h"
#include "lexicon.h"
#include "work_additions.h"

#include <string.h>

bool work_load_lexicon(Work *work, Error *error) {
    while (work->filter && !filter_is_done(work->filter))
        if (!filter_step(work->filter, &work->arena, &work->rows, error))
            return false;
    if (!store_list_headwords(work->store, &work->arena, &work->headwords, error) ||
        !lexicon_find_unlabelled(work->store, &work->arena, work->request.person, &work->unlabelled, error))
        return false;
    lexicon_shuffle(&work->headwords, &work->raters, work->request.person, &work->rows);
    for (size_t i = 0; i < work->headwords.count; i++) {
        const uint64_t group = lexicon_group(&work->headwords.items[i]);
        if (work->headwords.items[i].kind == ITEM_ENTITY)
            *map_put(&work->arena, &work->initials, &group, sizeof group) |=
                characters_initials(work->headwords.items[i].text);
    }
    return work_queue_additions(work, error);
}

void work_level_case(const Work *work, Arena *arena, Item *item) {
    if (item->kind != ITEM_ENTITY)
        return;
    const Headword *word = lexicon_find(&work->headwords, item->row);
    const uint64_t group = word ? lexicon_group(word) : 0;
    const int64_t *initials = map_find(&work->initials, &group, sizeof group);
    if (item->text && initials && *initials == (INITIAL_LOWER | INITIAL_UPPER))
        item->text = characters_capitalise(arena, item->text);
    if (item->english)
        item->english = characters_capitalise(arena, item->english);
}

static uint64_t spelling_of(Arena *scratch, const Headword *word) {
    arena_clear(scratch);
    return hash_string(text_fold(scratch, word->text, strlen(word->text)), lexicon_group(word));
}

/* Folding is the slow part, so it is done for one group at a time, when the person gets there. */
static void fold_group(Work *work, uint64_t group) {
    if (map_find(&work->folded_groups, &group, sizeof group))
        return;
    map_put(&work->arena, &work->folded_groups, &group, sizeof group);
    if (!work->spellings) {
        work->spellings = ARENA_NEW(&work->arena, uint64_t, work_queue_size(work));
        work->groups = ARENA_NEW(&work->arena, uint64_t, work_queue_size(work));
        for (size_t i = 0; i < work_queue_size(work); i++) {
            const Headword *word = lexicon_find(&work->headwords, work_row_at(work, i));
            work->groups[i] = word && work_repeat_at(work, i) == 0 ? lexicon_group(word) : 0;
        }
    }
    Arena scratch = {0};
    for (size_t i = 0; i < work_queue_size(work); i++)
        if (work->groups[i] == group)
            work->spellings[i] = spelling_of(&scratch, lexicon_find(&work->headwords, work_row_at(work, i)));
    arena_free(&scratch);
}

IntList work_duplicates(Work *work, Arena *arena) {
    const size_t number = work->current.number;
    const Headword *word = lexicon_find(&work->headwords, work_row_at(work, number));
    IntList numbers = {0};
    if (!word || work->repeat)
        return numbers;
    fold_group(work, lexicon_group(word));
    for (size_t i = 0, count = work_queue_size(work); i < count; i++)
        if (work->spellings[i] == work->spellings[number] && i != number)
            LIST_PUSH(arena, &numbers, (int64_t)i);
    return numbers;
}

const cJSON *work_examples(Work *work, Error *error) {
    const Headword *word = lexicon_find(&work->headwords, work->current.item.row);
    if (!word || word->kind != ITEM_ENTITY)
        return json_new_array(&work->item_arena);
    const uint64_t group = lexicon_group(word);
    const size_t place = map_number(&work->arena, &work->example_groups, &group, sizeof group);
    if (place == work->examples.count)
        LIST_PUSH(&work->arena, &work->examples, NULL);
    if (!work->examples.items[place])
        work->examples.items[place] =
            lexicon_examples(work->store, &work->arena, &work->headwords, &work->unlabelled, word, error);
    return work->examples.items[place];
}

StringList work_types(const Work *work, Arena *arena) {
    StringList types = {0};
    for (size_t i = 0; i < work->headwords.count; i++)
        if (*work->headwords.items[i].type)
            strings_add_unique(arena, &types, work->headwords.items[i].type);
    LIST_SORT(&types, string_compare);
    return types;
}
