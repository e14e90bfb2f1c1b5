/* The table of recipes. */
#include "assay/base/strings.h"
#include "assay/recipes/recipe.h"

const Recipe *const recipe_table[] = {
    &recipe_entities, &recipe_graded, &recipe_answers, &recipe_corrupt, &recipe_choice, &recipe_paired, NULL};

const Recipe *recipe_require(const char *name, Error *error) {
    const char *names[COUNT_OF(recipe_table)];
    StringList known = {.items = names};
    for (const Recipe *const *recipe = recipe_table; *recipe; recipe++) {
        if (string_equal((*recipe)->name, name))
            return *recipe;
        names[known.count++] = (*recipe)->name;
    }
    strings_unknown(error, ERROR_USAGE, "recipe", name, &known);
    return NULL;
}

void passed_over_add(Arena *arena, PassedOverList *list, const char *what, int64_t count) {
    for (size_t i = 0; i < list->count; i++) {
        if (string_equal(list->items[i].what, what)) {
            list->items[i].count += count;
            return;
        }
    }
    if (count)
        LIST_PUSH(arena, list, (PassedOver){what, count});
}

void building_pass_over(Building *building, const char *what, int64_t count) {
    passed_over_add(building->arena, &building->passed_over, what, count);
}
