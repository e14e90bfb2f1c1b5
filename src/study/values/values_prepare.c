/* Takes a survey from its files to complete features: groups the countries, imputes and encodes. */
#include "values_fitting.h"

#include "assay/base/map.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/formats/io/sheet.h"
#include "assay/study/select.h"
#include "assay/text/regions.h"

#include <string.h>

enum { MOST_CATEGORIES = 100 };

/* --- Variables --- */

static Variable variable_of(Arena *arena, const Item *item) {
    Variable variable = {.name = values_variable(item), .low = NAN, .high = NAN};
    JSON_EACH(code, json_get(item->meta, VALUES_META_INDICATORS)) {
        LIST_PUSH(arena, &variable.indicators, code->valuedouble);
    }
    variable.is_categorical = variable.indicators.count > 0;
    for (size_t i = 0; !variable.is_categorical && i < item->candidates.count; i++) {
        variable.low = fmin(variable.low, values_code(item, i));
        variable.high = fmax(variable.high, values_code(item, i));
    }
    return variable;
}

static bool list_questions(Fitting *fitting, Store *store, Error *error) {
    IntList rows;
    Map seen = {0};
    if (!selection_rows(store, fitting->arena, &(Selection){.where = "kind:probe"}, &rows, error))
        return false;
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rows.count; i++) {
        Item item;
        arena_clear(&scratch);
        ok = store_get_item(store, &scratch, rows.items[i], ITEM_BRIEF, &item, error);
        if (!ok || !string_equal(json_get_string(item.meta, PROBE_META_PROBE), VALUES) ||
            (*map_put_string(fitting->arena, &seen, values_variable(&item)))++)
            continue;
        Variable variable = variable_of(fitting->arena, &item);
        variable.name = arena_string(fitting->arena, variable.name);
        LIST_PUSH(fitting->arena, &fitting->survey.variables, variable);
    }
    arena_free(&scratch);
    return ok;
}

static bool list_variables(Fitting *fitting, Store *store, Error *error) {
    const Options *options = &fitting->request->options;
    VariableList *variables = &fitting->survey.variables;
    const char *codebook = options_get(options, "codebook", NULL);
    const StringList columns = strings_split(fitting->arena, options_get(options, "columns", ""), ',');
    if (codebook && !survey_read_codebook(fitting->arena, codebook, fitting->progress, variables, error))
        return false;
    for (size_t i = 0; i < columns.count; i++)
        LIST_PUSH(fitting->arena, variables, (Variable){.name = columns.items[i], .low = NAN, .high = NAN});
    if (!codebook && columns.count == 0 && !list_questions(fitting, store, error))
        return false;
    return variables->count > 0 ||
           error_set(error,
                     "nothing says which columns are answers; import the questions first, or add --option "
                     "codebook=FILE or --option columns=A,B,...");
}

/* --- Groups --- */

/* The known group or country that a name means, or NULL. */
static const char *find_known(Arena *arena, const StringList *known, const char *name) {
    if (strings_contain(known, name))
        return name;
    for (size_t i = 0; i < known->count; i++)
        if (string_equal(survey_country_key(arena, known->items[i]), survey_country_key(arena, name)))
            return known->items[i];
    return NULL;
}

/* The group of each of the survey's countries. One that is in none is its own. */
static bool name_groups(const Fitting *fitting, StringList *names, Error *error) {
    Arena *arena = fitting->arena;
    const char *path = options_get(&fitting->request->options, "groups", NULL);
    CountryGroups members = {0};
    if (path && !survey_read_groups(arena, path, fitting->progress, &members, error))
        return false;
    Map places = {0};
    for (size_t i = 0; i < members.count; i++)
        *map_put_string(arena, &places, survey_country_key(arena, members.items[i].country)) = (int64_t)i;
    StringList alone = {0};
    for (size_t i = 0; i < fitting->survey.countries.count; i++) {
        const char *country = fitting->survey.countries.items[i];
        const int64_t *place = path ? map_find_string(&places, survey_country_key(arena, country)) : NULL;
        LIST_PUSH(arena, names, place ? members.items[*place].group : country);
        if (path && !place)
            LIST_PUSH(arena, &alone, country);
    }
    if (alone.count)
        progress_warn(fitting->progress, "not in %s, so each is a group of its own: %s", path,
                      strings_join(arena, &alone, ", "));
    return true;
}

static bool form_groups(Fitting *fitting, Error *error) {
    Arena *arena = fitting->arena;
    const Survey *survey = &fitting->survey;
    StringList names = {0}, known = {0};
    if (!name_groups(fitting, &names, error))
        return false;
    for (size_t i = 0; i < 2 * names.count; i++)
        strings_add_unique(arena, &known,
                           i < names.count ? names.items[i] : survey->countries.items[i - names.count]);
    const char *given = options_get(&fitting->request->options, "reference", "");
    if (!given[strspn(given, ", ")] && !find_known(arena, &known, "EU"))
        return error_usage(error,
                           "there is no group EU; say whom to compare with by --option reference=A,B,... "
                           "(known: %.600s)",
                           strings_join(arena, &known, ", "));
    StringList wanted = strings_split(arena, given, ',');
    if (wanted.count == 0 || strings_contain(&known, given))
        wanted = strings_split(arena, wanted.count ? given : "EU", '\n');
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = find_known(arena, &known, wanted.items[i]);
        if (!name)
            return strings_unknown(error, ERROR_FAILURE, "group or country", wanted.items[i], &known);
        wanted.items[i] = name;
    }
    LIST_PUSH(arena, &fitting->groups, strings_join(arena, &wanted, ", "));
    size_t *group_of = ARENA_NEW(arena, size_t, names.count);
    Map numbers = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (strings_contain(&wanted, names.items[i]) || strings_contain(&wanted, survey->countries.items[i]))
            continue;
        group_of[i] = 1 + map_number(arena, &numbers, names.items[i], strlen(names.items[i]));
        if (group_of[i] == fitting->groups.count)
            LIST_PUSH(arena, &fitting->groups, names.items[i]);
    }
    fitting->members = ARENA_NEW(arena, IntList, fitting->groups.count);
    for (size_t i = 0; i < survey->count; i++) {
        IntList *members = &fitting->members[group_of[survey->country_of.items[i]]];
        LIST_PUSH(arena, members, (int64_t)i);
    }
    return true;
}

/* --- Features --- */

/* Gives each missing answer that of someone else in the group. Returns a group where nobody answered, or
 * NULL.
 */
static const char *impute(const Fitting *fitting, Variable *variable, double *pool, size_t *imputed) {
    Random random = {hash_string(sheet_name_key(fitting->arena, variable->name), fitting->request->seed)};
    for (size_t g = 0; g < fitting->groups.count; g++) {
        const IntList *members = &fitting->members[g];
        size_t count = 0;
        for (size_t i = 0; i < members->count; i++)
            if (!isnan(variable->codes[members->items[i]]))
                pool[count++] = variable->codes[members->items[i]];
        if (count == 0)
            return fitting->groups.items[g];
        *imputed += members->count - count;
        for (size_t i = 0; i < members->count; i++)
            if (isnan(variable->codes[members->items[i]]))
                variable->codes[members->items[i]] = pool[random_below(&random, count)];
    }
    return NULL;
}

static void add_feature(Fitting *fitting, const Variable *variable, double low, double high) {
    LIST_PUSH(fitting->arena, &fitting->features,
              (Feature){variable->name, variable->is_categorical, low, high});
    LIST_PUSH(fitting->arena, &fitting->codes, variable->codes);
}

static void encode_scale(Fitting *fitting, const Variable *variable) {
    /* Every answer is within the ends that are known. */
    double low = variable->low, high = variable->high;
    for (size_t i = 0; i < fitting->survey.count; i++) {
        low = fmin(low, variable->codes[i]);
        high = fmax(high, variable->codes[i]);
    }
    if (isnan(variable->high) && (high == 77 || high == 88 || high == 99 || high == 999))
        progress_warn(fitting->progress, "%s reaches %g; if that means no answer, add --option missing=%g",
                      variable->name, high, high);
    if (low < high)
        add_feature(fitting, variable, low, high);
    else
        progress_warn(fitting->progress, "%s is left out, as everyone gave the same answer", variable->name);
}

static bool encode_categories(Fitting *fitting, const Variable *variable, Error *error) {
    CodeList codes = variable->indicators;
    Map seen = {0};
    for (size_t i = 0; variable->indicators.count == 0 && i < fitting->survey.count; i++)
        if (map_number(fitting->arena, &seen, &variable->codes[i], sizeof(double)) == codes.count)
            LIST_PUSH(fitting->arena, &codes, variable->codes[i]);
    if (codes.count > MOST_CATEGORIES)
        return error_set(error, "%s has %zu categories, and %d is the most; make it a scale, or leave it out",
                         variable->name, codes.count, MOST_CATEGORIES);
    LIST_SORT(&codes, number_compare);
    for (size_t i = 0; i < codes.count; i++)
        add_feature(fitting, variable, codes.items[i], codes.items[i]);
    return true;
}

bool fitting_prepare(Fitting *fitting, Store *store, Error *error) {
    Survey *survey = &fitting->survey;
    if (!list_variables(fitting, store, error) ||
        !survey_read(fitting->arena, fitting->request->survey_path, &fitting->request->options,
                     fitting->progress, survey, error) ||
        !form_groups(fitting, error))
        return false;
    double *pool = ARENA_NEW(fitting->arena, double, survey->count);
    for (size_t v = 0; v < survey->variables.count; v++) {
        Variable *variable = &survey->variables.items[v];
        size_t imputed = 0;
        const char *silent = impute(fitting, variable, pool, &imputed);
        fitting->summary->imputed += silent ? 0 : imputed;
        if (silent)
            progress_warn(fitting->progress, "%s is left out, as nobody in %s answered it", variable->name,
                          silent);
        else if (!variable->is_categorical)
            encode_scale(fitting, variable);
        else if (!encode_categories(fitting, variable, error))
            return false;
    }
    return fitting->features.count > 0 ||
           error_set(error, "no question is left to fit; see the warnings above");
}
