/* Finds the inputs of the selected outputs, and the systems that answered them. */
#include "assay/reports/systems.h"

#include "assay/base/strings.h"
#include "assay/store/tags.h"

#include <string.h>

/* A field with more values names no systems, and would give a row for each. */
enum { MOST_SYSTEMS = 200, NAMED_VALUES = 3 };

const OptionSpec systems_options[] = {
    {OPTION_BASELINE, TAKES_TEXT("VALUE"), NULL,
     "the system to compare with; else the first that was imported"},
    {OPTION_OTHER, TAKES_TEXT("VALUE"), NULL, "compare only this system with the baseline"},
    {OPTION_PAIR, TAKES_CHOICE("input|" PAIR_BY_QUESTION), "input",
     "question also pools a question that a system got with several sources"},
    OUTCOME_OPTIONS,
    {0},
};

bool systems_read_inputs(Systems *systems, Error *error) {
    const size_t count = systems->rows->count;
    const bool ignores_source = option_is(systems_options, systems->options, OPTION_PAIR, PAIR_BY_QUESTION);
    systems->keys = ARENA_NEW(systems->arena, InputKeys, count);
    systems->input_of = ARENA_NEW(systems->arena, size_t, count);
    if (!store_scan_inputs(systems->store, systems->rows, systems->progress, systems->keys, error))
        return false;
    Arena scratch = {0};
    Map numbers = {0};
    map_reserve(&scratch, &numbers, count / 2);
    for (size_t i = 0; i < count; i++) {
        ClusterKeys input = systems->keys[i].keys;
        input.source = ignores_source && input.question ? 0 : input.source;
        if (input.source || input.question)
            systems->input_of[i] = 1 + map_number(&scratch, &numbers, &input, sizeof input);
    }
    systems->input_count = numbers.count;
    arena_free(&scratch);
    return true;
}

/* Leaves the entries of outputs, and the values that those have. */
static void keep_outputs(const Systems *systems, Arena *arena, FieldScan *scan) {
    size_t *numbers = ARENA_NEW(arena, size_t, scan->values.count), kept = 0;
    for (size_t i = 0; i < scan->entries.count; i++)
        if (systems->keys[scan->entries.items[i].place].is_output) {
            numbers[scan->entries.items[i].value] = true;
            scan->entries.items[kept++] = scan->entries.items[i];
        }
    scan->entries.count = kept;
    kept = 0;
    for (size_t i = 0; i < scan->values.count; i++)
        if (numbers[i]) {
            numbers[i] = kept;
            scan->values.items[kept++] = scan->values.items[i];
        }
    scan->values.count = kept;
    for (size_t i = 0; i < scan->entries.count; i++)
        scan->entries.items[i].value = numbers[scan->entries.items[i].value];
}

/* The scan stays empty for a field with too many values. */
static bool scan_field(const Systems *systems, Arena *arena, const char *field, FieldScan *scan,
                       bool *has_many, Error *error) {
    StringList values = {0};
    *scan = (FieldScan){0};
    if (!store_list_values(systems->store, arena, field, MOST_SYSTEMS + 1, &values, error))
        return false;
    *has_many = values.count > MOST_SYSTEMS || string_equal(field, "id");
    if (*has_many)
        return true;
    if (!store_scan_field(systems->store, arena, field, systems->filter, systems->rows, systems->progress,
                          scan, error))
        return false;
    keep_outputs(systems, arena, scan);
    return true;
}

static int64_t count_commonest_pairs(const Systems *systems, Arena *arena, const FieldScan *scan) {
    size_t *counts = ARENA_NEW(arena, size_t, scan->values.count), commonest[2] = {0, 1};
    for (size_t i = 0; i < scan->entries.count; i++)
        counts[scan->entries.items[i].value]++;
    for (size_t value = 2; value < scan->values.count; value++) {
        size_t *rarer = &commonest[counts[commonest[1]] <= counts[commonest[0]]];
        *rarer = counts[value] > counts[*rarer] ? value : *rarer;
    }
    Systems tried = *systems;
    tried.scan = *scan;
    return (int64_t)systems_pair(&tried, arena, NULL, commonest[0], commonest[1]).pairs.count;
}

/* A set is named for a file, which says less than the user's own field. */
static int rank_name(const char *name) {
    return string_equal(name, "system") ? 0 : string_equal(name, "model") ? 1 : 2 + string_equal(name, "set");
}

static int compare_fields(const void *a, const void *b) {
    const PairingField *first = a, *second = b;
    if (first->pair_count != second->pair_count)
        return first->pair_count > second->pair_count ? -1 : 1;
    const int order = rank_name(first->name) - rank_name(second->name);
    return order ? order : strcmp(first->name, second->name);
}

/* A latency or a length pairs a few outputs by chance, and a second name for the same systems is no choice.
 */
static void keep_choices(PairingFields *fields) {
    LIST_SORT(fields, compare_fields);
    size_t kept = 0;
    for (size_t i = 0; i < fields->count; i++) {
        bool is_choice = fields->items[i].pair_count * 2 >= fields->items[0].pair_count;
        for (size_t j = 0; j < kept; j++)
            is_choice &= fields->items[j].division != fields->items[i].division;
        if (is_choice)
            fields->items[kept++] = fields->items[i];
    }
    fields->count = kept;
}

bool systems_list_fields(const Systems *systems, PairingFields *fields, Error *error) {
    StringList names = {0};
    Arena scratch = {0};
    *fields = (PairingFields){0};
    bool ok = store_list_fields(systems->store, systems->arena, &names, error);
    for (size_t i = 0; ok && i < names.count; i++, arena_clear(&scratch)) {
        if (store_field_is_tags(systems->store, names.items[i]))
            continue;
        FieldScan scan;
        bool has_many = false;
        ok = scan_field(systems, &scratch, names.items[i], &scan, &has_many, error);
        if (!ok || scan.values.count < 2 || scan.has_lists)
            continue;
        PairingField field = {names.items[i], .pair_count = count_commonest_pairs(systems, &scratch, &scan)};
        field.division = hash_bytes(scan.entries.items, scan.entries.count * sizeof(FieldEntry), 0);
        for (size_t j = 0; j < scan.values.count; j++)
            LIST_PUSH(systems->arena, &field.values, arena_string(systems->arena, scan.values.items[j]));
        if (field.pair_count)
            LIST_PUSH(systems->arena, fields, field);
    }
    arena_free(&scratch);
    keep_choices(fields);
    if (ok && systems->rows->count == 0)
        return error_input(error, "no item is selected, so there is nothing to compare");
    return ok &&
           (fields->count ||
            error_input(error, "there are no systems to compare: no field has two values whose outputs share "
                               "an input. Import each system's file with --meta system=NAME"));
}

static const char *describe_fields(Arena *arena, const PairingFields *fields) {
    StringList texts = {0};
    for (size_t i = 0; i < fields->count; i++) {
        const PairingField *field = &fields->items[i];
        const StringList first = {.items = field->values.items,
                                  .count = MIN(field->values.count, NAMED_VALUES)};
        LIST_PUSH(arena, &texts,
                  arena_printf(arena, "%s (%s%s)", field->name, strings_join(arena, &first, ", "),
                               first.count < field->values.count ? ", …" : ""));
    }
    return strings_join(arena, &texts, ", ");
}

static bool refuse_field(const Systems *systems, const char *field, bool has_many, Error *error) {
    PairingFields fields;
    const char *others = systems_list_fields(systems, &fields, &(Error){0})
                             ? arena_printf(systems->arena, "these fields pair them: %s",
                                            describe_fields(systems->arena, &fields))
                             : "import each system's file with --meta system=NAME, and select both";
    return error_input(error, "%s has %s among the selected outputs, so it names no systems to compare; %s",
                       field,
                       has_many                     ? "too many values"
                       : systems->scan.values.count ? "only one value"
                                                    : "no value",
                       others);
}

bool systems_read_field(Systems *systems, const char *field, Error *error) {
    PairingFields fields;
    if (!field && !systems_list_fields(systems, &fields, error))
        return false;
    if (!field && fields.count > 1)
        return error_usage(error, "name the field that tells the systems apart with --by: %s",
                           describe_fields(systems->arena, &fields));
    systems->field = field ? field : fields.items[0].name;
    bool has_many = false;
    if (!scan_field(systems, systems->arena, systems->field, &systems->scan, &has_many, error))
        return false;
    if (systems->scan.values.count < 2)
        return refuse_field(systems, systems->field, has_many, error);
    systems->inputless_count = systems->valueless_count = 0;
    for (size_t place = 0, next = 0; place < systems->rows->count; place++) {
        const size_t first = next;
        while (next < systems->scan.entries.count && systems->scan.entries.items[next].place == place)
            next++;
        systems->valueless_count += systems->keys[place].is_output && next == first;
        systems->inputless_count += next > first && !systems->input_of[place];
    }
    return true;
}

bool systems_share_inputs(const Systems *systems) {
    Arena arena = {0};
    Map askers = {0}; /* from a question, or else a source, to the first value that had it */
    bool is_shared = false;
    for (size_t i = 0; !is_shared && i < systems->scan.entries.count; i++) {
        const FieldEntry entry = systems->scan.entries.items[i];
        const ClusterKeys keys = systems->keys[entry.place].keys;
        const uint64_t key = keys.question ? keys.question : keys.source;
        int64_t *first = map_put(&arena, &askers, &key, sizeof key);
        *first = *first ? *first : (int64_t)entry.value + 1;
        is_shared = key && *first != (int64_t)entry.value + 1;
    }
    arena_free(&arena);
    return is_shared;
}

bool systems_read_slices(const Systems *systems, const char *field, FieldScan *scan, Error *error) {
    bool has_many = false;
    return scan_field(systems, systems->arena, field, scan, &has_many, error) &&
           (scan->values.count ||
            error_input(error, "%s has %s among the selected outputs, so it cannot break a comparison down",
                        field, has_many ? "too many values" : "no value"));
}

bool systems_find(const Systems *systems, const char *value, size_t *number, Error *error) {
    Arena *arena = systems->arena;
    const StringList *values = &systems->scan.values;
    const char *key = field_value_key(arena, systems->field, value);
    for (*number = 0; *number < values->count; ++*number)
        if (string_equal(key, field_value_key(arena, systems->field, values->items[*number])))
            return true;
    return strings_unknown(error, ERROR_INPUT, systems->field, value, values);
}
