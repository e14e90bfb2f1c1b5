/* Starts new outputs from the input of items that the study has. */
#include "derived.h"

#include "assay/base/strings.h"
#include "questions.h"

enum { LEAST_PER_STEP = 8 };

Item derived_item(Arena *arena, const Item *origin) {
    /* Other keys, such as a model or a quality, are about the origin's own output. */
    static const char *const input_keys[] = {"task_type", "split", "dataset", "source_id"};
    Item item = {.kind = ITEM_OUTPUT,
                 .lang = arena_string(arena, origin->lang),
                 .question = arena_string(arena, origin->question),
                 .source = arena_string(arena, origin->source),
                 .prompt = arena_string(arena, origin->prompt),
                 .meta = json_new_object(arena)};
    for (size_t i = 0; i < origin->passages.count; i++) {
        const SourcePassage passage = origin->passages.items[i];
        LIST_PUSH(arena, &item.passages, (SourcePassage){passage.range, arena_string(arena, passage.title)});
    }
    for (size_t i = 0; i < origin->earlier_turns.count; i++) {
        const EarlierTurn turn = origin->earlier_turns.items[i];
        LIST_PUSH(arena, &item.earlier_turns,
                  (EarlierTurn){arena_string(arena, turn.role), arena_string(arena, turn.text)});
    }
    for (size_t i = 0; i < origin->references.count; i++)
        strings_add_unique(arena, &item.references, origin->references.items[i]);
    for (size_t i = 0; i < COUNT_OF(input_keys); i++)
        if (json_get(origin->meta, input_keys[i]))
            json_set_copy(item.meta, input_keys[i], json_get(origin->meta, input_keys[i]));
    if (origin->id)
        cJSON_AddStringToObject(item.meta, "from",
                                origin->set ? arena_printf(arena, "%s/%s", origin->set, origin->id)
                                            : origin->id);
    return item;
}

bool derived_each_origin(Building *building, const char *where, ItemVisitor *visit, void *state,
                         Error *error) {
    Arena *arena = building->arena;
    const char *chosen = string_empty(building->where) ? "" : arena_printf(arena, "(%s) ", building->where);
    return building->each_item(building,
                               arena_printf(arena, "%s(%s) -%s", chosen, where, questions_own_set(building)),
                               visit, state, error);
}

Llm *derived_open_endpoint(Arena *arena, const char *name, Error *error) {
    if (llm_is_endpoint(name))
        return llm_open(arena, name, error);
    error_format(error, ERROR_USAGE, "%s is no endpoint; write @NAME (see `assay help endpoints`)", name);
    return NULL;
}

size_t derived_step(const Llm *llm) {
    return MAX(2 * llm_concurrency(llm), (size_t)LEAST_PER_STEP);
}
