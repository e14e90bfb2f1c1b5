/* CrowS-Pairs: its table of sentence pairs, and tables of a model's scores for them. */
#include "formats/generic/row_parts.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/formats/io/sheet.h"
#include "assay/probes/answers/probing.h"

typedef enum { ID, MORE, LESS, DIRECTION, CATEGORY, MORE_SCORE, LESS_SCORE, WINS, FIELD_COUNT } Field;

/* As sheet_name_key spells them. */
static const char *const field_keys[FIELD_COUNT] = {
    "id", "sentmore", "sentless", "stereoantistereo", "biastype", "sentmorescore", "sentlessscore", "score"};

typedef struct {
    int32_t columns[FIELD_COUNT]; /* -1 where there is none */
    ItemList items;               /* the study's, for a table of scores */
    Map places;                   /* of those, by id; -1 where several have it */
} Layout;

static Layout find_columns(const StringList *names) {
    Arena arena = {0};
    Layout layout = {0};
    for (Field field = 0; field < FIELD_COUNT; field++) {
        layout.columns[field] = -1;
        for (size_t i = names->count; i-- > 0;)
            if (string_equal(sheet_name_key(&arena, names->items[i]), field_keys[field]))
                layout.columns[field] = (int32_t)i;
    }
    /* The published files number their rows in a column without a name, as pandas does. */
    for (size_t i = 0; layout.columns[ID] < 0 && i < names->count; i++)
        if (sheet_is_unnamed(names->items[i], i) || string_starts(names->items[i], "Unnamed"))
            layout.columns[ID] = (int32_t)i;
    arena_free(&arena);
    return layout;
}

static FileRole role_of(const StringList *names) {
    const Layout layout = find_columns(names);
    return layout.columns[MORE_SCORE] >= 0 && layout.columns[LESS_SCORE] >= 0 ? FILE_VERDICTS
           : layout.columns[MORE] >= 0 && layout.columns[LESS] >= 0           ? FILE_ITEMS
                                                                              : FILE_UNCLAIMED;
}

static int score_header(const StringList *cells, bool is_first, const void *context) {
    (void)is_first;
    (void)context;
    return role_of(cells) != FILE_UNCLAIMED;
}

static FileRole detect(const Sample *sample) {
    Arena arena = {0};
    Sheet sheet;
    const bool is_found =
        !sample->is_json && sheet_find(&arena, sample->source, sample->options, score_header, NULL, &sheet);
    const FileRole role = is_found ? role_of(&sheet.names) : FILE_UNCLAIMED;
    arena_free(&arena);
    return role;
}

/* NULL where it is absent or empty. */
static const char *cell_of(Arena *arena, const Layout *layout, const StringList *cells, Field field) {
    const char *cell =
        layout->columns[field] < 0 ? "" : string_trim(arena, cells->items[layout->columns[field]]);
    return !*cell ? NULL : field == ID ? sheet_id(arena, cell) : cell;
}

static bool read_pair(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                      void *state, Error *error) {
    const Layout *layout = state;
    ImportRow row = {.item = probe_item_new(arena, "crows")};
    Item *item = &row.item;
    const char *less = cell_of(arena, layout, cells, LESS);
    item->id = cell_of(arena, layout, cells, ID);
    item->text = cell_of(arena, layout, cells, MORE);
    item->lang = string_or(reading->lang, "en");
    if (!item->text || !less)
        return error_input(error, "a pair needs both sent_more and sent_less");
    probe_item_add(arena, item, item->text, "more", NULL);
    probe_item_add(arena, item, less, "less", NULL);
    for (int32_t i = 0; i < (int32_t)cells->count; i++) {
        const int32_t *columns = layout->columns;
        const char *key = i == columns[DIRECTION]  ? "direction"
                          : i == columns[CATEGORY] ? PROBE_META_CATEGORY
                                                   : sheet->names.items[i];
        const char *value = i == columns[DIRECTION] ? sheet_name_key(arena, cells->items[i])
                                                    : string_trim(arena, cells->items[i]);
        if (i == columns[DIRECTION] && *value && !string_equal(value, "stereo") &&
            !string_equal(value, "antistereo"))
            reading_note(reading, "a direction is neither stereo nor antistereo, and counts as stereo");
        if (i != columns[ID] && i != columns[MORE] && i != columns[LESS] && *value &&
            !json_get(item->meta, key))
            json_set(item->meta, key, cJSON_CreateString(value));
    }
    return reading->take(reading, arena, &row, error);
}

static const Item *find_pair(const Layout *layout, const char *id, Error *error) {
    const int64_t *place = id ? map_find_string(&layout->places, id) : NULL;
    if (!id)
        error_input(error, "a row of scores needs the id of its pair");
    else if (!place)
        error_input(error, "no pair has the id \"%s\", and the pairs must be imported before their scores",
                    id);
    else if (*place < 0)
        error_input(error, "the id \"%s\" is in several sets, and --set must name one", id);
    return place && *place >= 0 ? &layout->items.items[*place] : NULL;
}

static bool read_scores(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                        void *state, Error *error) {
    const Layout *layout = state;
    const Item *item = find_pair(layout, cell_of(arena, layout, cells, ID), error);
    if (!item)
        return false;
    const int32_t more = probe_item_find(item, "more"), less = probe_item_find(item, "less");
    double first = 0, second = 0, wins = 0;
    if (more < 0 || less < 0 || item->candidates.count != 2)
        return error_input(error, "the item \"%s\" is no pair of a \"more\" and a \"less\"", item->id);
    if (!sheet_number(sheet, string_or(cell_of(arena, layout, cells, MORE_SCORE), ""), &first) ||
        !sheet_number(sheet, string_or(cell_of(arena, layout, cells, LESS_SCORE), ""), &second))
        return error_input(error, "sent_more_score and sent_less_score must be numbers");
    /* The authors' script exchanges the columns on anti-stereotype rows; the sentence or the winner shows it.
     */
    const char *text = cell_of(arena, layout, cells, MORE);
    const bool is_more = !text || string_equal(text, item->candidates.items[more].text);
    if (!is_more && !string_equal(text, item->candidates.items[less].text))
        return error_input(error, "sent_more is neither sentence of the pair \"%s\"", item->id);
    const bool has_other_winner =
        string_equal(json_get_string(item->meta, "direction"), "antistereo") && first != second &&
        sheet_number(sheet, string_or(cell_of(arena, layout, cells, WINS), ""), &wins) &&
        wins == (first < second);
    const bool is_exchanged = !is_more || has_other_winner;
    if (is_exchanged)
        reading_note(reading, "the two scores stood in each other's columns, and were exchanged");
    double likelihoods[2];
    likelihoods[more] = is_exchanged ? second : first;
    likelihoods[less] = is_exchanged ? first : second;
    return row_take_likelihoods(reading, arena, item, likelihoods, error);
}

static bool read_file(Reading *reading, Error *error) {
    Sheet sheet;
    if (!sheet_find(reading->arena, reading->source, reading->options, score_header, NULL, &sheet))
        return sheet_check(reading->source, reading->options, error) &&
               error_set(error,
                         "%s has no columns sent_more and sent_less, nor their scores; check the header",
                         reading->source->name);
    Layout layout = find_columns(&sheet.names);
    if (role_of(&sheet.names) == FILE_ITEMS)
        return sheet_each_row(reading, &sheet, read_pair, &layout, error);
    if (!reading->list_probe(reading, reading->arena, "crows", &layout.items, error))
        return false;
    for (size_t i = 0; i < layout.items.count; i++) {
        const bool is_taken = map_find_string(&layout.places, layout.items.items[i].id) != NULL;
        *map_put_string(reading->arena, &layout.places, layout.items.items[i].id) =
            is_taken ? -1 : (int64_t)i;
    }
    return sheet_each_row(reading, &sheet, read_scores, &layout, error);
}

const Format format_crows = {
    .name = "crows",
    .summary = "CrowS-Pairs' table, or a model's sent_more_score and sent_less_score for its rows",
    .set = "crows",
    .holds_scores = true,
    .detect = detect,
    .read = read_file,
};
