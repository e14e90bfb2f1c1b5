/* The table of recipes. */
#include "assay/base/strings.h"
#include "assay/recipes/recipe.h"

const Recipe *const recipe_table[] = {&recipe_entities, NULL};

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

void building_pass_over(Building *building, const char *what, int64_t count) {
    PassedOverList *list = &building->passed_over;
    for (size_t i = 0; i < list->count; i++) {
        if (string_equal(list->items[i].what, what)) {
            list->items[i].count += count;
            return;
        }
    }
    if (count)
        LIST_PUSH(building->arena, list, (PassedOver){what, count});
}
