/* Tells from a table's names and cells whether it holds ratings, and which column is what. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/formats/format.h"
#include "columns.h"
#include "formats/io/literal.h"
#include "ratings.h"

#include <string.h>

enum { GLANCE_ROWS = 500, LABEL_BYTE = 60, LEAST_NUMBERED_ROWS = 6 };

/* --- Cells --- */

/* A trimmed copy with plain digits and spaces in place of full-width and no-break ones. */
static const char *plain_cell(Arena *arena, const char *cell) {
    enum { NO_BREAK_SPACE = 0xA0, WIDE_SPACE = 0x3000, WIDE_POINT = 0xFF0E, WIDE_NINE = 0xFF19 };
    char *plain = arena_string(arena, cell), *end = plain;
    while (*cell) {
        const char *start = cell;
        const uint32_t code = utf8_next(&cell);
        if (code == NO_BREAK_SPACE || code == WIDE_SPACE)
            *end++ = ' ';
        else if (code >= WIDE_POINT && code <= WIDE_NINE)
            *end++ = (char)('.' + (code - WIDE_POINT));
        else
            while (start < cell)
                *end++ = *start++;
    }
    *end = '\0';
    return string_trim(arena, plain);
}

const char *ratings_cell(Arena *arena, const RatingsLayout *layout, const StringList *cells, Role role) {
    for (size_t i = 0; i < cells->count; i++) {
        const char *cell = layout->roles[i] == role ? plain_cell(arena, cells->items[i]) : "";
        if (*cell)
            return sheet_id(arena, cell);
    }
    return NULL;
}

const char *ratings_item_key(Arena *arena, const RatingsLayout *layout, const StringList *cells) {
    for (size_t i = 0; i < cells->count; i++)
        if (layout->roles[i] == ROLE_ITEM)
            return ratings_cell(arena, layout, cells, ROLE_ITEM);
    return ratings_cell(arena, layout, cells, ROLE_TEXT);
}

const char *ratings_label(Arena *arena, const RatingsLayout *layout, const char *cell) {
    const char *label = plain_cell(arena, cell);
    double number = 0;
    if (!*label || strings_contain(&layout->missing, label))
        return NULL;
    const bool is_code = label[0] == '0' && label[1] >= '0' && label[1] <= '9';
    if (is_code || !sheet_number(&layout->sheet, label, &number) || fabs(number) >= 1e15)
        return label;
    return arena_printf(arena, "%.15g", number == 0 ? 0 : number);
}

/* --- The survey --- */

typedef struct {
    Map labels;
    StringList distinct;
    size_t filled, long_cells, prose_cells, nested_cells;
    bool varies, breaks_count, may_be_rater;
    Map of_item; /* a hash of each item's first cell */
} Profile;

typedef struct {
    Arena arena;
    const RatingsLayout *layout;
    Profile *profiles;
    size_t rows, most_rows;
    bool has_plus; /* so that "-" is a label */
} Survey;

static bool survey_row(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                       void *state, Error *error) {
    (void)reading;
    (void)error;
    Survey *survey = state;
    const char *item = survey->layout->is_long ? ratings_item_key(arena, survey->layout, cells) : NULL;
    survey->rows++;
    for (size_t i = 0; i < cells->count; i++) {
        Profile *profile = &survey->profiles[i];
        const char *label = ratings_label(arena, survey->layout, cells->items[i]);
        double number = 0;
        const bool is_number = label && sheet_number(sheet, label, &number);
        profile->breaks_count |= !is_number || number != (double)survey->rows;
        if (item && survey->layout->roles[i] == ROLE_META) {
            int64_t *first = map_put_string(&survey->arena, &profile->of_item, item);
            const int64_t hash = (int64_t)(hash_string(string_or(label, ""), 0) | 1);
            profile->varies |= *first && *first != hash;
            *first = hash;
        }
        if (!label)
            continue;
        profile->filled++;
        survey->has_plus |= string_equal(label, "+");
        profile->prose_cells += column_is_prose(label);
        profile->nested_cells += cJSON_IsObject(json_first(literal_parse(arena, label))) != 0;
        if (strlen(label) > LABEL_BYTE)
            profile->long_cells++;
        else if (!survey->layout->is_long &&
                 (*map_put_string(&survey->arena, &profile->labels, label))++ == 0)
            LIST_PUSH(&survey->arena, &profile->distinct, arena_string(&survey->arena, label));
    }
    return true;
}

static bool pace_survey(Reading *reading, int64_t offset_byte, Error *error) {
    (void)offset_byte;
    const Survey *survey = reading->context;
    return survey->rows < survey->most_rows && progress_advance(NULL, "", 0, 0, error);
}

static bool may_be_rater(Arena *arena, const Survey *survey, size_t column) {
    const Role role = survey->layout->roles[column];
    const char *name = survey->layout->sheet.names.items[column];
    return role == ROLE_RATINGS || (role == ROLE_META && !ratings_usual_place(arena, name, ROLE_META) &&
                                    !ratings_is_derived(arena, name));
}

/* Counts for each label the columns that have it. */
static void count_labels(Arena *arena, const Profile *profile, Map *columns_of_label) {
    for (size_t i = 0; i < profile->distinct.count; i++)
        ++*map_put_string(arena, columns_of_label, profile->distinct.items[i]);
}

/* Raters draw on one stock of labels. Most columns of a very wide table are ruled out without a pairing. */
static bool shares_labels(const Survey *survey, const Map *columns_of_label, size_t column) {
    const Profile *own = &survey->profiles[column];
    bool has_common = false;
    for (size_t i = 0; i < own->distinct.count; i++)
        has_common |= *map_find_string(columns_of_label, own->distinct.items[i]) > 1;
    for (size_t other = 0; has_common && other < survey->layout->sheet.names.count; other++) {
        int64_t shared = 0;
        if (other == column || !survey->profiles[other].may_be_rater)
            continue;
        for (size_t i = 0; i < own->distinct.count; i++)
            if (map_find_string(&survey->profiles[other].labels, own->distinct.items[i]))
                shared += *map_find_string(&own->labels, own->distinct.items[i]);
        if (shared > 0 && 2 * (size_t)shared >= own->filled)
            return true;
    }
    return false;
}

static void find_raters(const Reading *reading, const Survey *survey, RatingsLayout *layout) {
    Arena *arena = reading->arena;
    const StringList *names = &layout->sheet.names;
    if (names->count > 2 && survey->rows >= LEAST_NUMBERED_ROWS && !survey->profiles[0].breaks_count &&
        !ratings_count(layout, ROLE_ITEM) && !ratings_mapped_name(reading->map, ROLE_ITEM) &&
        !ratings_is_numbered(arena, names->items[0]))
        layout->roles[0] = ROLE_ITEM;
    Map columns_of_label = {0};
    for (size_t i = 0; i < names->count; i++) {
        survey->profiles[i].may_be_rater = may_be_rater(arena, survey, i);
        if (survey->profiles[i].may_be_rater)
            count_labels(arena, &survey->profiles[i], &columns_of_label);
    }
    for (size_t i = 0; i < names->count; i++)
        if (survey->profiles[i].may_be_rater && !survey->profiles[i].long_cells &&
            (ratings_is_numbered(arena, names->items[i]) || shares_labels(survey, &columns_of_label, i)))
            layout->roles[i] = ROLE_RATINGS;
}

/* Raters who never agree, or who measure on a fine scale, share no label. */
static void take_rest_as_raters(const Reading *reading, const Survey *survey, RatingsLayout *layout) {
    for (size_t i = 0; i < layout->sheet.names.count; i++)
        if (may_be_rater(reading->arena, survey, i) && !survey->profiles[i].long_cells)
            layout->roles[i] = ROLE_RATINGS;
}

/* Questions and answers are another format's, whatever stands beside them. */
static bool holds_field(Arena *arena, const Survey *survey, ColumnField field) {
    const RatingsLayout *layout = survey->layout;
    for (size_t i = 0; i < layout->sheet.names.count; i++)
        if (field_of_column(arena, layout->sheet.names.items[i]) == field &&
            (layout->roles[i] != ROLE_LABEL || survey->profiles[i].prose_cells))
            return true;
    return false;
}

static const char *names_of(Arena *arena, const RatingsLayout *layout, Role role) {
    StringList names = {0};
    for (size_t i = 0; i < layout->sheet.names.count; i++)
        if (layout->roles[i] == role)
            LIST_PUSH(arena, &names, layout->sheet.names.items[i]);
    return strings_join(arena, &names, ",");
}

/* Columns without a rater's name must use a few labels again and again, and leave no text unexplained. */
static void doubt_unnamed_raters(Arena *arena, const Survey *survey, size_t label_count,
                                 RatingsLayout *layout) {
    size_t filled = 0;
    const char *text = NULL;
    for (size_t i = 0; i < layout->sheet.names.count; i++) {
        const Profile *profile = &survey->profiles[i];
        filled += layout->roles[i] == ROLE_RATINGS ? profile->filled : 0;
        if (!text && profile->may_be_rater && (profile->prose_cells || profile->nested_cells))
            text = layout->sheet.names.items[i];
    }
    if (text && 2 * label_count <= filled && layout->claim.is_evident)
        layout->claim.why_not = arena_printf(
            arena, "it may hold ratings (--option raters=%s) or outputs (--map output=%s), so say which",
            names_of(arena, layout, ROLE_RATINGS), text);
    layout->claim.is_evident &= !text && 2 * label_count <= filled;
}

/* Beside r1 and r2, a column that only shares their labels may as well be their outcome. */
static bool check_odd_rater(const Reading *reading, const RatingsLayout *layout, Error *error) {
    Arena *arena = reading->arena;
    StringList alike = {0};
    const char *odd = NULL, *stem = NULL;
    for (size_t i = 0; i < layout->sheet.names.count; i++) {
        const char *name = layout->sheet.names.items[i];
        if (layout->roles[i] != ROLE_RATINGS)
            continue;
        const char *own = ratings_is_numbered(arena, name) ? column_words(arena, name).items[0] : NULL;
        stem = string_or(stem, own);
        if (own && string_equal(own, stem))
            LIST_PUSH(arena, &alike, name);
        else if (!odd && (layout->claim.names_raters || ratings_usual_place(arena, name, ROLE_LABEL)))
            odd = name;
    }
    if (!odd)
        return true;
    return error_set(error,
                     "%s: \"%s\" may be a rater (--option raters=%s) or not (--option raters=%s); say which",
                     reading->source->name, odd, names_of(arena, layout, ROLE_RATINGS),
                     alike.count ? strings_join(arena, &alike, ",") : "A,B");
}

/* Ratings of two systems' answers to one item would pass for a rating and its repeat. */
static bool check_systems(const Reading *reading, const RatingsLayout *layout, Error *error) {
    for (size_t i = 0; i < layout->sheet.names.count; i++) {
        const char *name = layout->sheet.names.items[i];
        if (layout->roles[i] == ROLE_DETAIL && !ratings_count(layout, ROLE_TASK) &&
            !ratings_mapped_name(reading->map, ROLE_TASK) &&
            column_word_is(sheet_name_key(reading->arena, name), " model system condition metric "))
            return error_set(
                error,
                "%s: \"%s\" varies within an item, so each of its values may be rated apart (--map "
                "task=%s), or be a detail of the rating (--map task=); say which",
                reading->source->name, name, name);
    }
    return true;
}

static bool check_labels(const Reading *reading, const Survey *survey, RatingsLayout *layout, Error *error) {
    for (size_t i = 0; i < layout->sheet.names.count; i++) {
        if (layout->roles[i] != ROLE_LABEL || !survey->profiles[i].nested_cells)
            continue;
        layout->claim.is_evident = false;
        layout->claim.why_not =
            arena_printf(reading->arena,
                         "its column \"%s\" holds spans or other records, and no plain labels; "
                         "from Label Studio, export JSON in place of CSV",
                         layout->sheet.names.items[i]);
        return error_set(error, "%s: %s", reading->source->name, layout->claim.why_not);
    }
    return true;
}

static bool settle_long(const Reading *reading, const Survey *survey, RatingsLayout *layout, Error *error) {
    const char *lacking = !ratings_count(layout, ROLE_LABEL)                                       ? "label"
                          : !ratings_count(layout, ROLE_ITEM) && !ratings_count(layout, ROLE_TEXT) ? "item"
                                                                                                   : NULL;
    for (size_t i = 0; i < layout->sheet.names.count; i++)
        if (survey->profiles[i].varies)
            layout->roles[i] = ROLE_DETAIL;
    if (!lacking)
        return check_labels(reading, survey, layout, error) &&
               ratings_check_rivals(reading, layout, ROLE_LABEL, error) &&
               ratings_check_rivals(reading, layout, ROLE_RATER, error) &&
               check_systems(reading, layout, error);
    return error_set(error,
                     "%s has a column of raters but none for the %s (it has: %s); name it "
                     "with --map %s=COLUMN",
                     reading->source->name, lacking, strings_join(reading->arena, &layout->sheet.names, ", "),
                     lacking);
}

static bool settle_wide(const Reading *reading, const Survey *survey, RatingsLayout *layout, Error *error) {
    const StringList *names = &layout->sheet.names;
    if (ratings_count(layout, ROLE_RATINGS))
        return true;
    if (ratings_count(layout, ROLE_LABEL))
        return error_set(error,
                         "%s has no column of raters; name it with --map rater=COLUMN, or give a rater's "
                         "own column with --option raters=COLUMN",
                         reading->source->name);
    find_raters(reading, survey, layout);
    layout->claim.is_evident &= ratings_count(layout, ROLE_RATINGS) > 1;
    if (ratings_count(layout, ROLE_RATINGS) < 2)
        take_rest_as_raters(reading, survey, layout);
    Map labels = {0};
    for (size_t i = 0; i < names->count; i++)
        if (layout->roles[i] == ROLE_RATINGS)
            count_labels(reading->arena, &survey->profiles[i], &labels);
    if (!layout->claim.names_raters)
        doubt_unnamed_raters(reading->arena, survey, labels.count, layout);
    for (size_t i = 0; i < names->count; i++) {
        const char *label = ratings_label(reading->arena, layout, names->items[i]);
        if (layout->roles[i] == ROLE_RATINGS && label && map_find_string(&labels, label))
            return error_set(error,
                             "%s: the column name \"%s\" is also a label, so the header seems to be missing; "
                             "add one, or name the raters with --option raters=A,B",
                             reading->source->name, names->items[i]);
    }
    if (ratings_count(layout, ROLE_RATINGS))
        return check_odd_rater(reading, layout, error);
    return error_set(error, "%s has no column of ratings; name them with --option raters=A,B",
                     reading->source->name);
}

bool ratings_lay_out(const Reading *reading, bool is_glance, RatingsLayout *layout, Error *error) {
    Arena *arena = reading->arena;
    const char *missing =
        options_get(reading->options, "missing", "NA,N/A,n/a,#N/A,NaN,nan,NULL,null,<NA>,.,–,—");
    *layout = (RatingsLayout){.missing = strings_split(arena, missing, ',')};
    if (!sheet_find(arena, reading->source, reading->options, ratings_score_header, NULL, &layout->sheet))
        return (is_glance || sheet_check(reading->source, reading->options, error)) &&
               error_set(error, "%s is no table with a header of two columns or more", reading->source->name);
    const size_t width = layout->sheet.names.count;
    layout->roles = ARENA_NEW(arena, Role, width);
    for (size_t i = 0; i < width; i++)
        layout->roles[i] = ROLE_META;
    if (!ratings_assign_names(reading, layout, error))
        return false;
    size_t numbered = 0;
    for (size_t i = 0; i < width; i++)
        numbered += ratings_is_numbered(arena, layout->sheet.names.items[i]);
    layout->claim.names_raters = layout->is_long ? ratings_count(layout, ROLE_LABEL) > 0 : numbered > 1;
    Survey survey = {.layout = layout,
                     .profiles = ARENA_NEW(arena, Profile, width),
                     .most_rows = is_glance ? GLANCE_ROWS : SIZE_MAX};
    Reading quiet = reading_quiet(reading);
    quiet.pace = pace_survey;
    quiet.context = &survey;
    bool ok = sheet_each_row(&quiet, &layout->sheet, survey_row, &survey, error) || is_glance;
    if (!survey.has_plus && !options_get(reading->options, "missing", NULL))
        LIST_PUSH(arena, &layout->missing, "-");
    const bool has_outputs = holds_field(arena, &survey, FIELD_OUTPUT);
    const bool has_questions = holds_field(arena, &survey, FIELD_QUESTION);
    layout->claim.has_only_questions =
        has_questions && !has_outputs &&
        field_of_column(arena, names_of(arena, layout, ROLE_LABEL)) != FIELD_OUTPUT;
    layout->claim.is_evident = ok && !has_outputs && !has_questions;
    ok = ok && (layout->is_long ? settle_long : settle_wide)(reading, &survey, layout, error);
    arena_free(&survey.arena);
    return ok;
}
