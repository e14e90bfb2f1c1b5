/* Entities from the rows of a Wikidata result, in any of the forms that the query service gives. */
#include "entities.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "assay/text/tidy.h"

#include <string.h>
#include <strings.h>

typedef struct {
    const char *column, *value;
    const char *lang; /* NULL where the form does not say */
} Cell;
typedef LIST(Cell) Cells;

typedef struct {
    Building *building;
    Map seen;           /* folded labels */
    StringList columns; /* of all rows, since JSON leaves out what is unbound */
    bool has_label_column;
} Result;

/* SPARQL's own TSV writes <address> and "text"@lang, with JSON's escapes. */
static void read_term(Arena *arena, Cell *cell) {
    const char *value = cell->value, *quote = strrchr(value, '"');
    Error ignored;
    if (value[0] == '<' && string_ends(value, ">")) {
        cell->value = arena_copy(arena, value + 1, strlen(value) - 2);
    } else if (value[0] == '"' && quote > value) {
        const size_t size = (size_t)(quote - value);
        cell->value = string_or(json_scalar(arena, json_parse(arena, value, size + 1, NULL, &ignored)),
                                arena_copy(arena, value + 1, size - 1));
        cell->lang = quote[1] == '@' ? quote + 2 : NULL;
    }
}

static Cells read_cells(Arena *arena, const cJSON *row) {
    Cells cells = {0};
    JSON_EACH(member, cJSON_IsObject(row) ? row : NULL) {
        const cJSON *value = cJSON_IsObject(member) ? json_get(member, "value") : member;
        Cell cell = {member->string, string_or(json_scalar(arena, value), ""),
                     json_get_string(member, "xml:lang")};
        if (cell.column[0] == '?') {
            cell.column++;
            read_term(arena, &cell);
        }
        cell.value = text_tidy(arena, cell.value);
        LIST_PUSH(arena, &cells, cell);
    }
    return cells;
}

static bool is_id(const char *text) {
    return text[0] == 'Q' && text[1] && !text[1 + strspn(text + 1, "0123456789")];
}

/* The cell that stands for the entity: `item`, else the first with an entity's address. */
static Cell find_id(const Cells *cells) {
    Cell found = {.column = "item"};
    for (size_t i = 0; i < cells->count; i++) {
        const Cell *cell = &cells->items[i];
        const char *address = strstr(cell->value, "/entity/"),
                   *id = address ? address + strlen("/entity/") : cell->value;
        if (is_id(id) && (string_equal(cell->column, "item") || (address && !found.value)))
            found = (Cell){cell->column, id, NULL};
    }
    return found;
}

/* `names` has spaces between, the likeliest first. */
static const Cell *find_column(Arena *arena, const Cells *cells, const char *names) {
    const StringList list = strings_split(arena, names, ' ');
    for (size_t i = 0; i < list.count; i++)
        for (size_t j = 0; j < cells->count; j++)
            if (strcasecmp(cells->items[j].column, list.items[i]) == 0)
                return &cells->items[j];
    return NULL;
}

static const char *columns_for(Arena *arena, const char *subject, const char *lang) {
    return arena_printf(arena, "%sLabel_%s %sLabel%s label_%s label%s %s", subject, lang, subject, lang, lang,
                        lang, lang);
}

/* "zh-hans" will do for "zh", and "mul" is Wikidata's name for every language. */
static bool is_in_language(const Cell *cell, const char *lang) {
    const size_t size = strlen(lang);
    return !cell->lang || string_equal(cell->lang, "mul") ||
           (strncasecmp(cell->lang, lang, size) == 0 &&
            (cell->lang[size] == '\0' || cell->lang[size] == '-'));
}

static void add_entity(Building *building, const char *text, const Cell *english, const char *id) {
    Arena *arena = building->arena;
    Item item = {.kind = ITEM_ENTITY,
                 .lang = building->lang,
                 .text = arena_string(arena, text),
                 .meta = json_new_object(arena)};
    if (english && *english->value && !is_id(english->value) && is_in_language(english, "en"))
        item.english = arena_string(arena, english->value);
    if (id)
        json_set(item.meta, "wikidata", cJSON_CreateString(id));
    LIST_PUSH(arena, &building->items, item);
}

static void take_binding(Result *result, Arena *arena, const cJSON *row) {
    Building *building = result->building;
    const Cells cells = read_cells(arena, row);
    const Cell id = find_id(&cells);
    const char *usual = arena_printf(arena, "%s %sLabel label name",
                                     columns_for(arena, id.column, building->lang), id.column);
    const Cell *label = find_column(arena, &cells, options_get(building->options, "label", usual));
    const Cell *english = find_column(
        arena, &cells,
        arena_printf(arena, "english englishLabel enLabel %s", columns_for(arena, id.column, "en")));
    for (size_t i = 0; !result->has_label_column && i < cells.count; i++)
        strings_add_unique(building->arena, &result->columns, cells.items[i].column);
    result->has_label_column |= label != NULL;
    if (!label || !*label->value)
        building_pass_over(building, "without a label", 1);
    else if (is_id(label->value))
        building_pass_over(building, "with only a Q-id for a label", 1);
    else if (!is_in_language(label, building->lang))
        building_pass_over(building, "labelled in another language", 1);
    else if ((*map_put_string(building->arena, &result->seen,
                              text_fold(arena, label->value, strlen(label->value))))++)
        building_pass_over(building, "spelt like an earlier row", 1);
    else
        add_entity(building, label->value, english, id.value);
}

/* A row is one binding, or a whole result in SPARQL JSON. */
static bool take_row(void *state, Arena *arena, const cJSON *row, Error *error) {
    Result *result = state;
    const cJSON *bindings = json_get(json_get(row, "results"), "bindings");
    if (!bindings)
        take_binding(result, arena, row);
    Arena scratch = {0};
    JSON_EACH(binding, bindings) {
        take_binding(result, &scratch, binding);
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return progress_advance(NULL, "Reading", 0, 0, error);
}

bool entities_from_wikidata(Building *building, Error *error) {
    Result result = {.building = building};
    const cJSON *answer = NULL;
    const bool ok = building->has_files ? building->each_row(building, PLAIN_AS_TABLE, "item itemlabel",
                                                             take_row, &result, error)
                                        : entities_ask_endpoint(building, &answer, error) &&
                                              (!answer || take_row(&result, building->arena, answer, error));
    if (ok && result.columns.count && !result.has_label_column)
        return error_set(error,
                         "the result has no column of labels (it has: %.300s); --option label=COLUMN names "
                         "one, and a corpus needs --option pattern=...",
                         strings_join(building->arena, &result.columns, ", "));
    return ok;
}
