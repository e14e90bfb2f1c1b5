/* A table of ratings, with a column for each rater or a row for each rating, as units with labels. */
#include "ratings.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/probes/answers/probing.h"
#include "assay/probes/answers/values.h"
#include "assay/text/normalize.h"
#include "row_parts.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    RatingsLayout layout;
    Map items;     /* a hash of the text of each that was taken */
    Map ratings;   /* how often each rater has rated each item on each task */
    Map spellings; /* the place in `first_spellings` of each label and rater, in folded case */
    StringList first_spellings;
    bool keeps_case;
    int64_t rows;
} Ratings;

RatingsClaim ratings_claim(Arena *arena, const Source *source, const Options *options, const Options *map) {
    Arena scratch = {0};
    const Reading reading = {.arena = &scratch, .source = source, .options = options, .map = map};
    RatingsLayout layout = {0};
    Error ignored;
    /* Where the table holds ratings but something is amiss, the reader has the message. */
    (void)ratings_lay_out(&reading, true, &layout, &ignored);
    layout.claim.why_not = arena_string(arena, layout.claim.why_not);
    arena_free(&scratch);
    return layout.claim;
}

/* Asked only once the flags have said ratings, to tell a directory's tables from its other files. */
static FileRole detect(const Sample *sample) {
    Arena arena = {0};
    const Reading reading = {
        .arena = &arena, .source = sample->source, .options = sample->options, .map = sample->map};
    RatingsLayout layout = {0};
    Error ignored;
    const bool is_laid_out = !sample->is_json && ratings_lay_out(&reading, true, &layout, &ignored);
    const bool is_ours =
        layout.claim.is_evident || layout.claim.names_raters ||
        (is_laid_out && (layout.claim.why_not || ratings_are_wanted(sample->options, sample->map)));
    arena_free(&arena);
    return is_ours ? FILE_ITEMS : FILE_UNCLAIMED;
}

static void keep_cells(const RatingsLayout *layout, const StringList *cells, Role role, cJSON *object) {
    for (size_t i = 0; i < cells->count; i++)
        if (layout->roles[i] == role && cells->items[i][strspn(cells->items[i], " \t")])
            json_set(object, layout->sheet.names.items[i], cJSON_CreateString(cells->items[i]));
}

static int64_t mark_of(const char *text) {
    return (int64_t)(hash_string(text, 0) | 1);
}

/* A unit without a text gets one that names its table, or the first units of all tables would be one item. */
static bool read_unit(const Reading *reading, Arena *arena, const Ratings *ratings, const StringList *cells,
                      ImportRow *row, Error *error) {
    const RatingsLayout *layout = &ratings->layout;
    Item *item = &row->item;
    *item =
        (Item){.kind = ITEM_UNIT, .id = ratings_cell(arena, layout, cells, ROLE_ITEM), .set = reading->set};
    for (size_t i = 0; i < cells->count; i++)
        if (layout->roles[i] == ROLE_TEXT && ratings_cell(arena, layout, cells, ROLE_TEXT))
            item->text = cells->items[i];
    const char *key = ratings_item_key(arena, layout, cells);
    if (layout->is_long && !key)
        return error_input(error, "the row does not say which item was rated");
    if (!item->id && key && (layout->is_long || ratings_cell(arena, layout, cells, ROLE_TASK)))
        item->id = arena_printf(arena, "%012" PRIx64, hash_string(key, 0) >> 16);
    const int64_t *known = item->id ? map_find_string(&ratings->items, item->id) : NULL;
    if (known && item->text && *known != mark_of(item->text))
        return error_input(error, "the item \"%s\" has another text in an earlier row", item->id);
    if (known) {
        row->kind = ROW_VERDICTS;
        return true;
    }
    if (!item->text)
        item->text = item->id ? arena_printf(arena, "Unit %s of %s", item->id, reading->set)
                              : arena_printf(arena, "Row %" PRId64 " of %s", ratings->rows,
                                             string_or(reading->stem, reading->set));
    item->meta = json_new_object(arena);
    keep_cells(layout, cells, ROLE_META, item->meta);
    return true;
}

/* "Yes" and "yes" would count as a disagreement. */
static const char *first_spelling(const Reading *reading, Arena *arena, Ratings *ratings, const char *noun,
                                  const char *name) {
    if (ratings->keeps_case)
        return name;
    const uint64_t key = hash_string(text_fold(arena, name, strlen(name)), hash_string(noun, 0));
    const size_t place = map_number(reading->arena, &ratings->spellings, &key, sizeof key);
    if (place == ratings->first_spellings.count)
        LIST_PUSH(reading->arena, &ratings->first_spellings, arena_string(reading->arena, name));
    const char *first = ratings->first_spellings.items[place];
    if (!string_equal(first, name))
        reading_note(reading, arena_printf(arena,
                                           "the %s \"%s\" is also written in another case or form, and is "
                                           "taken as \"%s\"; --option case=keep keeps them apart",
                                           noun, name, first));
    return first;
}

static void add_rating(const Reading *reading, Arena *arena, Ratings *ratings, const StringList *cells,
                       size_t column, const char *rater, ImportRow *row) {
    const RatingsLayout *layout = &ratings->layout;
    const char *label = ratings_label(arena, layout, cells->items[column]);
    if (!label)
        return;
    if (*label == '#' && (string_ends(label, "!") || string_ends(label, "?"))) {
        reading_note(reading,
                     arena_printf(arena, "\"%s\" looks like a spreadsheet's error, and is no rating", label));
        return;
    }
    label = first_spelling(reading, arena, ratings, "label", label);
    rater = layout->is_long ? first_spelling(reading, arena, ratings, "rater", rater) : rater;
    Verdict verdict = {.task = string_or(ratings_cell(arena, layout, cells, ROLE_TASK), "label"),
                       .type = "label",
                       .rater = rater,
                       .fields = json_new_object(arena)};
    json_set(verdict.fields, "label", cJSON_CreateString(label));
    cJSON *details = json_new_object(arena);
    keep_cells(layout, cells, ROLE_DETAIL, details);
    if (json_first(details))
        json_set_copy(verdict.fields, "meta", details);
    if (row->item.id) {
        const uint64_t slot = hash_string(row->item.id, hash_string(rater, hash_string(verdict.task, 0)));
        verdict.repeat = (int32_t)(*map_put(reading->arena, &ratings->ratings, &slot, sizeof slot))++;
    }
    if (verdict.repeat)
        reading_note(reading, "a rater rates an item again; the first rating counts, and this is its repeat");
    LIST_PUSH(arena, &row->verdicts, verdict);
}

/* Spreadsheets have rows of totals, and rules or units under the header. */
static bool is_furniture(Arena *arena, const RatingsLayout *layout, const StringList *cells) {
    const char *id = ratings_cell(arena, layout, cells, ROLE_ITEM);
    bool is_rule = false;
    for (size_t i = 0; !id && i < cells->count; i++)
        is_rule |= layout->roles[i] == ROLE_ITEM;
    for (size_t i = 0; is_rule && i < cells->count; i++)
        is_rule = !cells->items[i][strspn(cells->items[i], "-:= ")] || strchr("([", cells->items[i][0]);
    if (is_rule)
        return true;
    return id && (!id[strspn(id, "-:= ")] || (!layout->is_long && sheet_is_total(arena, id)));
}

static bool read_row(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells, void *state,
                     Error *error) {
    Ratings *ratings = state;
    const RatingsLayout *layout = &ratings->layout;
    const char *rater = ratings_cell(arena, layout, cells, ROLE_RATER);
    ImportRow row = {0};
    if (is_furniture(arena, layout, cells)) {
        reading_note(reading, "a row of totals or dashes is no unit, and is left out");
        return true;
    }
    ratings->rows++;
    if (layout->is_long && !rater)
        return error_input(error, "the row does not say who rated");
    if (!read_unit(reading, arena, ratings, cells, &row, error))
        return false;
    for (size_t i = 0; i < cells->count; i++)
        if (layout->roles[i] == (layout->is_long ? ROLE_LABEL : ROLE_RATINGS))
            add_rating(reading, arena, ratings, cells, i, string_or(rater, sheet->names.items[i]), &row);
    if (!reading->take(reading, arena, &row, error))
        return false;
    *map_put_string(reading->arena, &ratings->items, row.item.id) = mark_of(item_target(&row.item));
    return true;
}

static void describe(Reading *reading, const RatingsLayout *layout) {
    Arena *arena = reading->arena;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        StringList names = {0};
        for (size_t i = 0; i < layout->sheet.names.count; i++)
            if (layout->roles[i] == role)
                LIST_PUSH(arena, &names, layout->sheet.names.items[i]);
        if (names.count == 0)
            continue;
        const char *list = strings_join(arena, &names, ", ");
        LIST_PUSH(arena, &reading->columns, arena_printf(arena, "%s -> %s", list, ratings_role_name(role)));
        if (role == ROLE_META && !layout->is_long && !options_get(reading->options, "raters", NULL))
            progress_warn(reading->progress,
                          "%s: kept as metadata, and not as raters: %s; --option raters=A,B chooses",
                          reading->source->name, list);
    }
}

/* A model's answers to a survey look just like ratings, but for the names of their columns. */
static bool warn_of_answers(Reading *reading, const RatingsLayout *layout, Error *error) {
    ItemList questions = {0};
    if (!reading->is_format_named && !layout->is_long &&
        !reading->list_probe(reading, reading->arena, VALUES, &questions, error))
        return false;
    for (size_t q = 0; q < questions.count; q++) {
        for (size_t i = 0; i < layout->sheet.names.count; i++) {
            const char *name = layout->sheet.names.items[i];
            if (layout->roles[i] != ROLE_RATINGS ||
                strcasecmp(name, values_variable(&questions.items[q])) != 0)
                continue;
            progress_warn(reading->progress,
                          "%s is read as ratings, though \"%s\" is a survey question of this study; --format "
                          "valeu reads a model's answers",
                          reading->source->name, name);
            return true;
        }
    }
    return true;
}

static bool read_file(Reading *reading, Error *error) {
    Ratings ratings = {.keeps_case = options_get(reading->options, "case", NULL) != NULL};
    if (!ratings_lay_out(reading, false, &ratings.layout, error) ||
        !warn_of_answers(reading, &ratings.layout, error))
        return false;
    describe(reading, &ratings.layout);
    return sheet_each_row(reading, &ratings.layout.sheet, read_row, &ratings, error);
}

const Format format_ratings = {
    .name = "ratings",
    .summary = "a CSV or TSV table with a column for each rater, or with item, rater and label",
    .has_set_per_file = true,
    .detect = detect,
    .read = read_file,
};
