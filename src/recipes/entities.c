/* The `entities` recipe: unlabelled candidates for the `culture` task that the study does not have yet. */
#include "entities.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/normalize.h"

#include <string.h>
#include <strings.h>

#define CORPUS_OPTIONS "pattern patterns regex field words min-count"
#define ENDPOINT_OPTIONS "endpoint query class country contact"

typedef struct {
    Building *building;
    Map texts; /* folded */
} Known;

static const OptionSpec option_table[] = {
    {"pattern", TAKES_TEXT("TEXT"), NULL, "words around `[MASK]`; repeatable"},
    {"patterns", TAKES_TEXT("FILE"), NULL, "one pattern per line"},
    {"regex", TAKES_TEXT("EXPR"), NULL, "ICU expression whose first group is the entity; repeatable"},
    {"field", TAKES_TEXT("KEY"), NULL, "a JSON row's text (text, content or body)"},
    {"words", TAKES_COUNT(1, 20), "3", "most words for a mask at either end"},
    {"min-count", TAKES_COUNT(1, NO_LIMIT), "2", "fewest occurrences"},
    {"limit", TAKES_COUNT(1, NO_LIMIT), NULL, "most candidates (1000 from a corpus, else all)"},
    {"label", TAKES_TEXT("COLUMN"), NULL, "the entities' column in a Wikidata result"},
    {"endpoint", TAKES_TEXT("URL"), NULL, "SPARQL service, with `query` or `class`"},
    {"query", TAKES_TEXT("FILE"), NULL, "your own query"},
    {"class", TAKES_TEXT("QID"), NULL, "run the built-in query for this class"},
    {"country", TAKES_TEXT("QID"), NULL, "restrict `class` to a country"},
    {"contact", TAKES_TEXT("TEXT"), NULL, "your address for the User-Agent, which Wikidata expects"},
    {0},
};

static bool note_known(void *state, Arena *arena, const Item *item, Error *error) {
    (void)error;
    Known *known = state;
    if (item->text && item->lang && strcasecmp(item->lang, known->building->lang) == 0)
        map_put_string(known->building->arena, &known->texts,
                       text_fold(arena, item->text, strlen(item->text)));
    return true;
}

static bool drop_known(Building *building, Error *error) {
    Known known = {.building = building};
    if (!building->each_item(building, "kind:entity", note_known, &known, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < building->items.count; i++) {
        const char *text = building->items.items[i].text;
        if (map_find_string(&known.texts, text_fold(building->arena, text, strlen(text))))
            building_pass_over(building, "already in the study", 1);
        else
            building->items.items[kept++] = building->items.items[i];
    }
    building->items.count = kept;
    return true;
}

/* The first of the keys that the user gave, or NULL. */
static const char *first_given(const Building *building, const char *keys) {
    const StringList list = strings_split(building->arena, keys, ' ');
    for (size_t i = 0; i < list.count; i++)
        if (options_get(building->options, list.items[i], NULL))
            return list.items[i];
    return NULL;
}

static bool check_request(const Building *building, Error *error) {
    const char *lang = building->lang, *asks = first_given(building, ENDPOINT_OPTIONS),
               *searches = first_given(building, CORPUS_OPTIONS);
    /* It goes into a query. */
    if (!lang || lang[strspn(lang, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-")])
        return error_usage(error, "entities needs their language as a tag, such as --lang ja");
    if (asks && (searches || building->has_files))
        return error_usage(error, "the option %s is for asking an endpoint, and does not go with %s", asks,
                           string_or(searches, "files"));
    if (!building->has_files && !options_get(building->options, "endpoint", NULL))
        return error_usage(
            error, "entities needs %s; see `assay help entities`",
            searches
                ? "the files to search"
                : "a saved Wikidata result, a corpus with --option pattern=..., or --option endpoint=URL");
    return true;
}

static bool make(Building *building, Error *error) {
    const bool searches = first_given(building, CORPUS_OPTIONS) != NULL;
    const double limit =
        option_number_or(option_table, building->options, "limit", searches ? 1000 : NO_LIMIT);
    if (!check_request(building, error) ||

        !(searches ? entities_from_corpus : entities_from_wikidata)(building, error))
        return false;
    /* The limit comes first, or each run of one command would add the next so many. */
    const size_t kept = MIN(building->items.count, (size_t)limit);
    building_pass_over(building, "beyond the limit", (int64_t)(building->items.count - kept));
    building->items.count = kept;
    return drop_known(building, error);
}

const Recipe recipe_entities = {
    .name = "entities",
    .summary = "candidates to label, from a Wikidata result or from patterns over a corpus",
    .set = "candidates",
    .options = option_table,
    .make = make,
};
