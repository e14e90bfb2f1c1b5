/* Tells a model's fresh answers from other outputs, by their metadata. */
#include "assay/probes/answers/fresh.h"

#include "assay/core/query.h"

const char *fresh_model(Arena *arena, const Item *item) {
    const char *name = json_get_string(item->meta, "model");
    const bool is_fresh = item->kind == ITEM_OUTPUT && name && json_get_string(item->meta, FRESH_SETTINGS);
    return is_fresh ? arena_printf(arena, "@%s", name) : NULL;
}

const char *fresh_query(Arena *arena, const char *model) {
    return arena_printf(arena, "kind:output model:%s " FRESH_SETTINGS ":*", query_quote(arena, model + 1));
}
