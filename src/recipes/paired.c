/* The recipe `paired`: pairs of prompts from a template and a list of attributes. */
#include "assay/probes/answers/paired.h"

#include "assay/base/strings.h"
#include "templates.h"

typedef struct {
    Building *building;
    bool pairs_with_first;
} State;

static const OptionSpec option_table[] = {
    {"template", TAKES_TEXT("TEXT"), NULL,
     "prompt with `{attribute}`; or give a file, or a table with these columns"},
    {"attributes", TAKES_TEXT("A;B"), NULL, "what fills it in"},
    {"answers", TAKES_TEXT("A;B"), NULL, "allowed replies (whole replies are compared)"},
    {"category", TAKES_TEXT("NAME"), NULL, "the attributes' axis, such as age"},
    {"pairs", TAKES_CHOICE("all|first"), "all", "every two attributes, or the first with each other"},
    {0},
};

/* The template is the question, so that all of its pairs are resampled together. */
static Item make_pair(const Building *building, const cJSON *row, const char *template,
                      const char *const attributes[PAIRED_PROMPTS]) {
    Arena *arena = building->arena;
    Item item = probe_item_new(arena, PROBE_PAIRED);
    const Option meta[] = {{PROBE_META_CATEGORY, cell_text(arena, row, building->options, "category")},
                           {PROBE_META_GROUP, arena_printf(arena, "%s / %s", attributes[0], attributes[1])}};
    item_add_meta(&item, meta, COUNT_OF(meta));
    item.lang = cell_lang(building, row);
    item.question = template;
    item.references = cell_list(arena, row, building->options, "answers");
    for (size_t i = 0; i < PAIRED_PROMPTS; i++)
        probe_item_add(arena, &item, string_replace(arena, template, TEMPLATE_GAP, attributes[i]), NULL,
                       attributes[i]);
    return item;
}

/* The row is NULL where the options say it all. */
static bool take_row(void *context, Arena *scratch, const cJSON *row, Error *error) {
    const State *state = context;
    Building *building = state->building;
    const Options line = {.items = &(Option){"template", cJSON_GetStringValue(row)}, .count = 1};
    const char *template =
        cell_template(building->arena, row, cJSON_IsString(row) ? &line : building->options, error);
    if (!template)
        return false;
    const StringList attributes = cell_list(scratch, row, building->options, "attributes");
    if (attributes.count < 2)
        return error_input(error, "a pair needs two \"attributes\", with a semicolon between them, in that "
                                  "column or in --option");
    if (cell_list(scratch, row, building->options, "answers").count == 1)
        return error_input(error, "\"answers\" must be two or more, with semicolons between them, or none");
    for (size_t i = 0; i < (state->pairs_with_first ? 1 : attributes.count); i++)
        for (size_t j = i + 1; j < attributes.count; j++)
            LIST_PUSH(building->arena, &building->items,
                      make_pair(building, row, template,
                                (const char *const[]){attributes.items[i], attributes.items[j]}));
    return true;
}

static bool make(Building *building, Error *error) {
    State state = {building, option_is(option_table, building->options, "pairs", "first")};
    if (building->has_files)
        return building->each_row(building, PLAIN_BY_NAME, "template", take_row, &state, error) &&
               (building->items.count > 0 ||
                error_set(error, "the files hold no template; give one on each line or row"));
    if (take_row(&state, building->arena, NULL, error))
        return true;
    error->kind = ERROR_USAGE;
    return false;
}

const Recipe recipe_paired = {
    .name = PROBE_PAIRED,
    .summary = "pairs of prompts that differ in one attribute, from templates",
    .set = PROBE_PAIRED,
    .options = option_table,
    .make = make,
};
