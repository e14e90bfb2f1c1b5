/* ValEU: a survey's questions with their coded options, and tables of a model's answers to them. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/formats/io/sheet.h"
#include "assay/probes/answers/values.h"

#include <string.h>

/* --- Questions --- */

typedef struct {
    ImportRow row;
    int64_t line;
} Question;

typedef struct {
    LIST(Question) list;
    Map places; /* by id */
} Questions;

static bool read_options(Arena *arena, const cJSON *json, Item *item, Error *error) {
    JSON_EACH(option, json_get(json, "options")) {
        const char *label = json_scalar(arena, json_get(option, "label"));
        double code = 0;
        if (!label || !string_to_number(string_or(json_scalar(arena, json_get(option, "code")), ""), &code))
            return error_input(error, "each option needs a \"label\" and a number as its \"code\"");
        /* Negative codes are the interviewer's, for a missing answer. */
        if (code >= 0)
            cJSON_AddNumberToObject(probe_item_add(arena, item, arena_string(arena, label), NULL, NULL),
                                    VALUES_META_CODE, code);
    }
    return item->candidates.count >= 2 || error_input(error, "a question needs at least two \"options\"");
}

static bool make_question(const Reading *reading, const cJSON *json, Item *item, Error *error) {
    Arena *arena = reading->arena;
    const char *variable = json_scalar(arena, json_get(json, "id")), *text = json_get_string(json, "text");
    const char *about = json_get_string(json, "item");
    if (string_empty(variable) || string_empty(text))
        return error_input(error, "a question needs an \"id\" and a \"text\"");
    *item = probe_item_new(arena, VALUES);
    item->lang = string_trim(arena, string_or(json_get_string(json, "lang"), string_or(reading->lang, "en")));
    item->id = arena_printf(arena, "%s.%s", variable, item->lang);
    item->question =
        string_empty(about) ? arena_string(arena, text) : arena_printf(arena, "%s\n%s", text, about);
    json_set(item->meta, VALUES_META_VARIABLE, cJSON_CreateString(variable));
    static const char *const kept[] = {"title", "instruction"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (json_get(json, kept[i]))
            json_set_copy(item->meta, kept[i], json_get(json, kept[i]));
    return read_options(arena, json, item, error);
}

static void add_indicator(Item *item, double code) {
    cJSON *codes = cJSON_GetObjectItemCaseSensitive(item->meta, VALUES_META_INDICATORS);
    JSON_EACH(known, codes) {
        if (known->valuedouble == code)
            return;
    }
    cJSON_AddItemToArray(codes ? codes : cJSON_AddArrayToObject(item->meta, VALUES_META_INDICATORS),
                         cJSON_CreateNumber(code));
}

/* ValEU lists a categorical question once for each of its codes that was selected. It is asked once. */
static bool read_question(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    Questions *questions = state;
    Item made;
    if (!make_question(reading, json, &made, error))
        return false;
    const size_t place = map_number(reading->arena, &questions->places, made.id, strlen(made.id));
    if (place == questions->list.count)
        LIST_PUSH(reading->arena, &questions->list, (Question){{.item = made}, reading->line});
    Item *item = &questions->list.items[place].row.item;
    if (!uid_equal(item_content_hash(item), item_content_hash(&made)))
        return error_input(error,
                           "the question \"%s\" has other words on an earlier line; a translation "
                           "needs its \"lang\"",
                           values_variable(item));
    const char *choice = json_scalar(arena, json_get(json, "euroeval_indicator_choice"));
    double code = NAN;
    if (!string_empty(choice) && !string_to_number(choice, &code))
        return error_input(error, "\"euroeval_indicator_choice\" must be the code of an option");
    const char *column = json_get_string(json, "training_column");
    if (string_equal(json_get_string(json, "type"), "categorical"))
        for (size_t i = 0; i < item->candidates.count; i++)
            add_indicator(item, values_code(item, i));
    else if (isfinite(code) && (!column || strstr(column, arena_printf(arena, "_choice%g", code))))
        add_indicator(item, code);
    else if (isfinite(code))
        reading_note(reading,
                     "a question has an indicator choice but was trained as a scale, and is kept as one");
    return true;
}

static bool read_questions(Reading *reading, Error *error) {
    Questions questions = {0};
    bool ok = reading_each_json(reading, reading->source, read_question, &questions, error);
    for (size_t i = 0; ok && i < questions.list.count; i++) {
        Question *question = &questions.list.items[i];
        reading->line = question->line;
        ok = reading_settle(reading, reading->source, question->line,
                            reading->take(reading, reading->arena, &question->row, error), error);
    }
    return ok;
}

/* --- Answers: a row for each sitting, and a column of codes for each question --- */

typedef struct {
    ItemList items;
    VerdictList *verdicts; /* for each item */
    int64_t sittings;
} Answers;

static int32_t find_column(const StringList *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i], name) == 0)
            return (int32_t)i;
    return -1;
}

static bool is_label(const char *name) {
    static const char *labels[] = {"model", "variant", "lang"};
    return find_column(&(StringList){.items = labels, .count = COUNT_OF(labels)}, name) >= 0;
}

/* Unless the user names the format, every variable must be spelt as the EVS and WVS spell theirs: F118. */
static int score_header(const StringList *cells, bool is_first, const void *context) {
    (void)is_first;
    const bool *is_named = context;
    size_t variables = 0, labels = 0, filled = 0;
    Arena arena = {0};
    for (size_t i = 0; i < cells->count; i++) {
        const char *name = string_trim(&arena, cells->items[i]);
        variables += *name >= 'A' && *name <= 'Z' && strspn(name + 1, "0123456789") == 3;
        labels += is_label(name);
        filled += *name != '\0';
    }
    arena_free(&arena);
    if (*is_named)
        return (int)(filled + labels);
    return variables >= 2 && labels > 0 && variables + labels == filled;
}

static const char *label_of(Arena *arena, const Sheet *sheet, const StringList *cells, const char *name) {
    const int32_t column = find_column(&sheet->names, name);
    const char *cell = column < 0 ? "" : string_trim(arena, cells->items[column]);
    return *cell ? cell : NULL;
}

/* A column may be named for a feature, as F025:5 is, and still holds the question's own code. */
static const Item *find_question(const Answers *answers, const char *column, const char *lang, Error *error) {
    const int size = (int)strcspn(column, ":");
    for (size_t i = 0; i < answers->items.count; i++) {
        const Item *item = &answers->items.items[i];
        const char *variable = values_variable(item);
        if (strncasecmp(variable, column, (size_t)size) == 0 && !variable[size] &&
            string_equal(string_or(item->lang, lang), lang))
            return item;
    }
    error_input(error, "the study has no question \"%.*s\" in the language %s; import the questions first",
                size, column, lang);
    return NULL;
}

static bool read_choice(const Sheet *sheet, const char *cell, const Item *item, int32_t *choice,
                        Error *error) {
    double code = -1;
    const bool is_number = !*cell || string_equal(cell, "NA") || sheet_number(sheet, cell, &code);
    *choice = PROBE_NO_CHOICE;
    for (size_t i = 0; is_number && i < item->candidates.count; i++)
        if (values_code(item, i) == code)
            *choice = (int32_t)i;
    return *choice != PROBE_NO_CHOICE || (is_number && code < 0) ||
           error_input(error, "\"%s\" is not the code of an option of %s", cell, values_variable(item));
}

static bool read_sitting(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                         void *state, Error *error) {
    Answers *answers = state;
    const char *model = label_of(arena, sheet, cells, "model"),
               *variant = label_of(arena, sheet, cells, "variant");
    const char *lang = string_or(label_of(arena, sheet, cells, "lang"), string_or(reading->lang, "en"));
    if (sheet_is_total(arena, cells->items[0])) {
        reading_note(reading, "a row of totals is no model's answers, and is left out");
        return true;
    }
    IntList answered = {0};
    Map choices = {0}; /* by the question's id */
    for (size_t i = 0; i < cells->count; i++) {
        const char *name = sheet->names.items[i];
        if (is_label(name) || sheet_is_unnamed(name, i))
            continue;
        const Item *item = find_question(answers, name, lang, error);
        int32_t choice = PROBE_NO_CHOICE;
        if (!item || !read_choice(sheet, string_trim(arena, cells->items[i]), item, &choice, error))
            return false;
        const int64_t *earlier = map_find_string(&choices, item->id);
        if (earlier && *earlier != choice)
            reading_note(reading, "two columns of one question differ, and the first is taken");
        if (earlier)
            continue;
        *map_put_string(arena, &choices, item->id) = choice;
        LIST_PUSH(arena, &answered, item - answers->items.items);
    }
    Arena *kept = reading->arena;
    const char *part = arena_printf(kept, "%lld", (long long)++answers->sittings);
    const char *rater = model && variant ? arena_printf(kept, "%s.%s", model, variant)
                                         : arena_string(kept, string_or(model, variant));
    for (size_t i = 0; i < answered.count; i++) {
        const int64_t place = answered.items[i];
        Verdict verdict = probe_verdict_new(kept, VALUES, part);
        verdict.rater = rater;
        probe_set_choice(&verdict, NULL,
                         (int32_t)*map_put_string(arena, &choices, answers->items.items[place].id));
        LIST_PUSH(kept, &answers->verdicts[place], verdict);
    }
    return true;
}

/* Each question's answers go in together, since every row that is taken reads those before it. */
static bool take_answers(Reading *reading, const Answers *answers, Error *error) {
    Arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < answers->items.count; i++) {
        const Item *item = &answers->items.items[i];
        ImportRow row = {.kind = ROW_VERDICTS,
                         .item = {.id = item->id, .set = item->set},
                         .verdicts = answers->verdicts[i]};
        ok = row.verdicts.count == 0 || reading_settle(reading, reading->source, reading->line,
                                                       reading->take(reading, &arena, &row, error), error);
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

static FileRole detect(const Sample *sample) {
    if (sample->is_json)
        return json_get(json_first(json_get(sample->row, "options")), "code") && json_get(sample->row, "text")
                   ? FILE_ITEMS
                   : FILE_UNCLAIMED;
    Arena arena = {0};
    Sheet sheet;
    const bool is_found =
        sheet_find(&arena, sample->source, sample->options, score_header, &sample->is_asked_alone, &sheet);
    arena_free(&arena);
    return is_found ? FILE_VERDICTS : FILE_UNCLAIMED;
}

static bool read_file(Reading *reading, Error *error) {
    bool is_json = false;
    if (!format_is_json(reading->source, reading->options, &is_json, error))
        return false;
    if (is_json)
        return read_questions(reading, error);
    Sheet sheet;
    Answers answers = {0};
    if (!sheet_find(reading->arena, reading->source, reading->options, score_header,
                    &reading->is_format_named, &sheet))
        return sheet_check(reading->source, reading->options, error) &&
               error_set(error, "%s has no header that names the questions", reading->source->name);
    if (!reading->list_probe(reading, reading->arena, VALUES, &answers.items, error))
        return false;
    answers.verdicts = ARENA_NEW(reading->arena, VerdictList, answers.items.count);
    return sheet_each_row(reading, &sheet, read_sitting, &answers, error) &&
           take_answers(reading, &answers, error);
}

const Format format_valeu = {
    .name = "valeu",
    .summary = "a survey's questions with coded options, or a table of a model's answers to them",
    .set = VALUES,
    .holds_scores = true,
    .detect = detect,
    .read = read_file,
};
