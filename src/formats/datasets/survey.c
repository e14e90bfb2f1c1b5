/* Reads a survey's respondents, its codebook and its groups of countries. */
#include "assay/formats/datasets/survey.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/formats/io/sheet.h"
#include "assay/text/regions.h"
#include "formats/io/grid.h"

#include <stdlib.h>
#include <string.h>

/* Each is the names that a column goes by, the likeliest first. The coded ones are the EVS's, WVS's and
 * ESS's.
 */
#define COUNTRY_NAMES "country,country_code,cntry,cntry_AN,COUNTRY_ALPHA,S009,B_COUNTRY_ALPHA,c_abrv"
#define WEIGHT_NAMES "weight,anweight,pspwght,gwght,gweight,S017,W_WEIGHT"
#define VARIABLE_NAMES "variable,column,id,name,question"

typedef struct {
    Reading reading;
    Sheet sheet;
} OpenTable;

static int32_t find_column(const StringList *names, const char *wanted) {
    Arena arena = {0};
    const StringList choices = strings_split(&arena, wanted, ',');
    int32_t found = -1;
    for (size_t c = 0; found < 0 && c < choices.count; c++)
        for (size_t i = 0; found < 0 && i < names->count; i++)
            if (strcasecmp(string_trim(&arena, names->items[i]), choices.items[c]) == 0)
                found = (int32_t)i;
    arena_free(&arena);
    return found;
}

static int score_header(const StringList *cells, bool is_first, const void *context) {
    (void)is_first;
    return cells->count > 1 && find_column(cells, context) >= 0;
}

bool survey_is_table(const Source *source, const Options *options) {
    Arena arena = {0};
    Sheet sheet;
    const bool is_table = sheet_find(&arena, source, options, score_header, COUNTRY_NAMES, &sheet) &&
                          find_column(&sheet.names, WEIGHT_NAMES) >= 0;
    arena_free(&arena);
    return is_table;
}

static bool pace(Reading *reading, int64_t offset_byte, Error *error) {
    return progress_advance(reading->progress, "Reading the survey", offset_byte, reading->source->size_byte,
                            error);
}

/* Its header is the first row that has one of those names. */
static bool open_table(Arena *arena, const char *path, const Options *options, const Progress *progress,
                       const char *names, const char *remedy, OpenTable *table, Error *error) {
    const Source *source = source_of_path(arena, path, progress, error);
    table->reading =
        (Reading){.arena = arena, .source = source, .options = options, .progress = progress, .pace = pace};
    if (!source)
        return false;
    if (sheet_find(arena, source, options, score_header, names, &table->sheet)) {
        table->sheet.wants_values = true;
        return true;
    }
    const char *others = grid_is_zip(source) ? grid_other_sheets(arena, source, options) : NULL;
    return sheet_check(source, options, error) &&
           error_set(error, "%s is no table with a column \"%.*s\"; %s%s%s", source->name,
                     (int)strcspn(names, ","), names, remedy, others ? "; " : "", string_or(others, ""));
}

/* These files are read whole or not at all, so a bad row is not one that --skip-bad could pass over. */
static bool refuse_row(const Reading *reading, Error *error) {
    error->kind = ERROR_FAILURE;
    return error_prefix(error, "%s:%lld", reading->source->name, (long long)reading->line);
}

static const char *cell_named(Arena *arena, const Sheet *sheet, const StringList *cells, const char *names) {
    const int32_t column = find_column(&sheet->names, names);
    return column < 0 ? "" : string_trim(arena, cells->items[column]);
}

static bool read_codes(Arena *arena, const char *text, CodeList *codes, Error *error) {
    const StringList parts =
        strings_split(arena, string_replace(arena, string_replace(arena, text, ",", " "), ";", " "), ' ');
    for (size_t i = 0; i < parts.count; i++) {
        double code = 0;
        if (!string_to_number(parts.items[i], &code))
            return error_usage(error, "the missing code \"%s\" must be a number", parts.items[i]);
        LIST_PUSH(arena, codes, code);
    }
    return true;
}

const char *survey_name_key(Arena *arena, const char *name) {
    double code = 0;
    if (string_to_number(name, &code))
        return arena_printf(arena, "%.15g", code);
    const char *key = sheet_name_key(arena, name);
    return *key ? key : name;
}

const char *survey_country_key(Arena *arena, const char *country) {
    const char *code = region_code(country);
    return survey_name_key(arena,
                           string_equal(code, country) ? region_code(survey_name_key(arena, country)) : code);
}

/* --- The codebook and the groups --- */

static bool read_variable(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                          void *state, Error *error) {
    VariableList *variables = state;
    const StringList types =
        strings_split(arena, "scale ordinal numeric binary categorical nominal ignore", ' ');
    const char *type = sheet_name_key(arena, cell_named(arena, sheet, cells, "type"));
    const char *low = cell_named(arena, sheet, cells, "min"), *high = cell_named(arena, sheet, cells, "max");
    Variable variable = {.name = cell_named(reading->arena, sheet, cells, VARIABLE_NAMES),
                         .is_categorical = string_equal(type, "categorical") || string_equal(type, "nominal"),
                         .low = NAN,
                         .high = NAN};
    bool ok = strings_contain(&types, type) || strings_unknown(error, ERROR_FAILURE, "type", type, &types);
    if (ok && ((*low && !sheet_number(sheet, low, &variable.low)) ||
               (*high && !sheet_number(sheet, high, &variable.high)) || variable.low >= variable.high))
        ok = error_set(error, "min and max must be numbers, and min the smaller");
    if (!ok ||
        !read_codes(reading->arena, cell_named(arena, sheet, cells, "missing"), &variable.missing, error))
        return refuse_row(reading, error);
    if (!string_equal(type, "ignore"))
        LIST_PUSH(reading->arena, variables, variable);
    return true;
}

bool survey_read_codebook(Arena *arena, const char *path, const Progress *progress, VariableList *variables,
                          Error *error) {
    OpenTable table;
    return open_table(arena, path, NULL, progress, VARIABLE_NAMES,
                      "a codebook has the columns variable and type", &table, error) &&
           sheet_each_row(&table.reading, &table.sheet, read_variable, variables, error);
}

static bool is_same_name(Arena *arena, const char *a, const char *b) {
    return string_equal(survey_name_key(arena, a), survey_name_key(arena, b));
}

static bool read_member(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                        void *state, Error *error) {
    CountryGroups *members = state;
    CountryGroup member = {cell_named(reading->arena, sheet, cells, COUNTRY_NAMES),
                           cell_named(reading->arena, sheet, cells, "group,country_group")};
    bool ok = (*member.country && *member.group) || error_set(error, "a row needs a group and a country");
    for (size_t i = 0; i < members->count; i++)
        if (is_same_name(arena, members->items[i].group, member.group))
            member.group = members->items[i].group;
    for (size_t i = 0; ok && i < members->count; i++)
        if (string_equal(survey_country_key(arena, members->items[i].country),
                         survey_country_key(arena, member.country)) &&
            !string_equal(members->items[i].group, member.group))
            ok = error_set(error, "%s is in the group %s already; keep one", member.country,
                           members->items[i].group);
    LIST_PUSH(reading->arena, members, member);
    return ok || refuse_row(reading, error);
}

bool survey_read_groups(Arena *arena, const char *path, const Progress *progress, CountryGroups *members,
                        Error *error) {
    OpenTable table;
    return open_table(arena, path, NULL, progress, COUNTRY_NAMES,
                      "the groups need the columns group and country", &table, error) &&
           sheet_each_row(&table.reading, &table.sheet, read_member, members, error);
}

/* --- The respondents --- */

typedef struct {
    Survey *survey;
    int32_t country, weight;  /* columns; the weight's may be -1 */
    IntList columns;          /* of the variables */
    CodeList missing;         /* for every variable */
    Map countries, spellings; /* by key, and as written: the number of the country */
    size_t capacity;          /* of each variable's codes */
} Respondents;

static bool holds(const CodeList *codes, double code) {
    for (size_t i = 0; i < codes->count; i++)
        if (codes->items[i] == code)
            return true;
    return false;
}

static bool is_empty_answer(const char *cell) {
    cell += strspn(cell, " ");
    return !*cell || string_equal(cell, "NA") || string_equal(cell, "#N/A") || strcasecmp(cell, "nan") == 0 ||
           *cell == '.';
}

static bool read_answer(const Respondents *respondents, const Sheet *sheet, const Variable *variable,
                        const char *cell, double *code, Error *error) {
    if (cell[0] >= '0' && cell[0] <= '9' && !cell[1])
        *code = cell[0] - '0';
    else if (!sheet_number(sheet, cell, code)) {
        *code = NAN;
        return is_empty_answer(cell) ||
               error_set(error, "%s is \"%s\"; export the survey with codes, and not their labels",
                         variable->name, cell);
    }
    /* A scale that the codebook starts below zero has negative answers. */
    if ((*code < 0 && !(*code >= variable->low)) || holds(&variable->missing, *code) ||
        holds(&respondents->missing, *code))
        *code = NAN;
    if (*code < variable->low || *code > variable->high)
        return error_set(error,
                         "%s is %g, which is outside its range; if that means no answer, add --option "
                         "missing=%g",
                         variable->name, *code, *code);
    return true;
}

static int64_t number_country(Arena *arena, Respondents *respondents, const char *country) {
    const int64_t *known = map_find_string(&respondents->spellings, country);
    if (known)
        return *known;
    StringList *names = &respondents->survey->countries;
    const char *key = survey_country_key(arena, country);
    const size_t number = map_number(arena, &respondents->countries, key, strlen(key));
    if (number == names->count)
        LIST_PUSH(arena, names, arena_string(arena, country));
    return *map_put_string(arena, &respondents->spellings, country) = (int64_t)number;
}

static bool is_summary(const char *country) {
    static const char *const names[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(country, names[i]) == 0)
            return true;
    return false;
}

/* A slip in a country's cell makes a country of it, and takes the respondent out of the group. */
static void warn_of_strays(Arena *arena, const Survey *survey, const Progress *progress) {
    enum { FEW = 2, MANY = 20 };
    size_t *sizes = ARENA_NEW(arena, size_t, survey->countries.count);
    StringList strays = {0};
    for (size_t i = 0; i < survey->count; i++)
        sizes[survey->country_of.items[i]]++;
    for (size_t i = 0; i < survey->countries.count; i++)
        if (sizes[i] <= FEW && survey->count >= MANY * survey->countries.count)
            LIST_PUSH(arena, &strays, survey->countries.items[i]);
    if (strays.count)
        progress_warn(progress, "taken as countries, though each has only one or two respondents: %.600s",
                      strings_join(arena, &strays, ", "));
}

static bool read_respondent(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                            void *state, Error *error) {
    Respondents *respondents = state;
    Survey *survey = respondents->survey;
    const char *country = string_trim(arena, cells->items[respondents->country]);
    if (is_summary(country)) {
        progress_warn(reading->progress, "%s:%lld: \"%s\" is no respondent, and is left out",
                      reading->source->name, (long long)reading->line, country);
        return true;
    }
    bool ok = *country || error_set(error, "the respondent has no country");
    double weight = 1;
    if (ok && respondents->weight >= 0 &&
        (!sheet_number(sheet, cells->items[respondents->weight], &weight) || weight < 0))
        ok = error_set(error, "the weight \"%s\" is no number from 0; fix it, or add --option weighted=no",
                       cells->items[respondents->weight]);
    const bool is_full = survey->count == respondents->capacity;
    respondents->capacity = is_full ? 2 * survey->count + 1024 : respondents->capacity;
    for (size_t v = 0; ok && v < survey->variables.count; v++) {
        Variable *variable = &survey->variables.items[v];
        if (is_full)
            variable->codes = memory_resize(variable->codes, respondents->capacity, sizeof(double));
        ok = read_answer(respondents, sheet, variable, cells->items[respondents->columns.items[v]],
                         &variable->codes[survey->count], error);
    }
    if (!ok)
        return refuse_row(reading, error);
    LIST_PUSH(reading->arena, &survey->country_of, number_country(reading->arena, respondents, country));
    if (respondents->weight >= 0)
        LIST_PUSH(reading->arena, &survey->weights, weight);
    survey->count++;
    return true;
}

static bool find_variables(const OpenTable *table, Respondents *respondents, Error *error) {
    Arena *arena = table->reading.arena;
    const StringList *names = &table->sheet.names;
    const VariableList wanted = respondents->survey->variables;
    VariableList found = {0};
    StringList absent = {0};
    bool *is_taken = ARENA_NEW(arena, bool, names->count);
    for (size_t v = 0; v < wanted.count; v++) {
        Variable variable = wanted.items[v];
        const char *pattern = variable.name;
        const bool is_prefix = string_ends(pattern, "*");
        bool is_found = false;
        for (size_t i = 0; i < names->count; i++) {
            if (strncasecmp(names->items[i], pattern, is_prefix ? strlen(pattern) - 1 : SIZE_MAX) != 0)
                continue;
            is_found = true;
            if (is_taken[i] || (int32_t)i == respondents->country || (int32_t)i == respondents->weight)
                continue;
            is_taken[i] = true;
            variable.name = is_prefix ? names->items[i] : pattern;
            LIST_PUSH(arena, &found, variable);
            LIST_PUSH(arena, &respondents->columns, (int64_t)i);
        }
        if (!is_found)
            LIST_PUSH(arena, &absent, pattern);
    }
    respondents->survey->variables = found;
    if (found.count == 0)
        return error_set(
            error,
            "%s has a column for none of the questions (%s%s); name its own with --option "
            "codebook=FILE or columns=A,B*",
            table->reading.source->name,
            strings_join(arena, &(StringList){.items = absent.items, .count = MIN(absent.count, 5)}, ", "),
            absent.count > 5 ? ", ..." : "");
    if (absent.count)
        progress_warn(table->reading.progress, "left out, as the survey has no such column: %s",
                      strings_join(arena, &absent, ", "));
    return true;
}

bool survey_read(Arena *arena, const char *path, const Options *options, const Progress *progress,
                 Survey *survey, Error *error) {
    const char *country = options_get(options, "country", COUNTRY_NAMES);
    const char *weight = options_get(options, "weight", NULL);
    bool is_weighted = weight != NULL;
    Respondents respondents = {.survey = survey};
    OpenTable table;
    option_parse_flag(options_get(options, "weighted", NULL), &is_weighted);
    if (!read_codes(arena, options_get(options, "missing", ""), &respondents.missing, error) ||
        !open_table(arena, path, options, progress, country,
                    "name the countries' with --option country=COLUMN", &table, error))
        return false;
    respondents.country = find_column(&table.sheet.names, country);
    respondents.weight = is_weighted ? find_column(&table.sheet.names, string_or(weight, WEIGHT_NAMES)) : -1;
    if (respondents.country < 0 || (is_weighted && respondents.weight < 0))
        return error_set(error, "%s has no column of %s; name it with --option %s=COLUMN", path,
                         respondents.country < 0 ? "countries" : "weights",
                         respondents.country < 0 ? "country" : "weight");
    if (!find_variables(&table, &respondents, error))
        return false;
    const bool ok = sheet_each_row(&table.reading, &table.sheet, read_respondent, &respondents, error);
    for (size_t v = 0; v < survey->variables.count; v++)
        arena_defer(arena, free, survey->variables.items[v].codes);
    if (ok)
        warn_of_strays(arena, survey, progress);
    return ok && (survey->count > 0 || error_set(error, "%s has a header but no respondents", path));
}
