/* Tables of cultural entities and of masked contexts, such as Camellia's workbooks. */
#include "camellia.h"

#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/formats/format.h"

#include <inttypes.h>
#include <string.h>

enum { ID_DIGITS = 12 };

typedef struct {
    CultureColumns columns;
    Facts given; /* by the flags, else by the path */
    const char *file, *name;
    size_t own_width;  /* the columns before those that an export added */
    size_t used_width; /* up to the last with a name or a text */
    cJSON *loose;
    Map occurrences;
    Problems problems;
    AnswerColumns answers;
    bool has_items;
} CultureTable;

/* The row being read. */
typedef struct {
    Reading *reading;
    Arena *arena;
    CultureTable *table;
    const StringList *cells;
    const cJSON *origin; /* or NULL */
    Facts given, own;
    int64_t number;
} Line;

static FileRole detect(const Sample *sample) {
    Arena arena = {0};
    CultureColumns columns;
    bool is_ours = !sample->is_json &&
                   camellia_find_columns(&arena, sample->source, sample->options, sample->map, 0, &columns);
    if (is_ours && !sample->is_asked_alone && !columns.origin) {
        const char *file;
        const Facts path = facts_of_path(&arena, sample->source, &file);
        const bool has_sign = columns.english || columns.facts[FACT_CULTURE] || columns.facts[FACT_TARGET] ||
                              path.of[FACT_KIND] || path.of[FACT_CULTURE] || strstr(sample->text, "[MASK]");
        /* One "en" below the first row is a value in a column of languages, and no header under a title. */
        const bool is_value = columns.sheet.title.count > 0 && columns.lang_count == 1;
        is_ours = !columns.has_answers && !is_value &&
                  (columns.lang_count > 1 || has_sign ||
                   (columns.kind && (columns.facts[FACT_TYPE] || columns.sentiment)) ||
                   (string_equal(columns.kind, "entity") && columns.sheet.names.count <= 2));
    }
    arena_free(&arena);
    return is_ours ? FILE_ITEMS : FILE_UNCLAIMED;
}

/* --- What is said of a row --- */

static const char *cell_at(const Line *line, size_t column) {
    return column ? line->cells->items[column - 1] : "";
}

static const char *text_at(const Line *line, size_t column) {
    return *string_trim(line->arena, cell_at(line, column)) ? cell_at(line, column) : NULL;
}

static const char *name_at(const Line *line, size_t column) {
    return line->table->columns.sheet.names.items[column - 1];
}

static bool is_label(const char *culture) {
    return string_equal(culture, "western") || string_equal(culture, "native") ||
           string_equal(culture, "irrelevant");
}

static const char *named_culture(const char *culture) {
    return is_label(culture) ? NULL : culture;
}

static const char *kind_by_content(const Line *line) {
    for (size_t i = 0; i < line->cells->count; i++)
        if (strstr(line->cells->items[i], "[MASK]"))
            return "context";
    return NULL;
}

static Facts settle_facts(const Line *line, const char *lang) {
    const CultureColumns *columns = &line->table->columns;
    Facts facts;
    const char **of = facts.of;
    for (size_t i = 0; i < FACT_COUNT; i++)
        of[i] = string_or(line->own.of[i], line->given.of[i]);
    const char *home = named_culture(line->given.of[FACT_CULTURE]),
               *culture = named_culture(of[FACT_CULTURE]);
    of[FACT_KIND] = string_or(of[FACT_KIND], kind_by_content(line));
    of[FACT_CONTEXT] = string_or(of[FACT_CONTEXT], columns->context);
    of[FACT_TARGET] = string_or(of[FACT_TARGET], string_or(culture, home));
    of[FACT_LANG] = string_or(string_or(lang, of[FACT_LANG]),
                              string_or(language_of_culture(home), language_of_culture(of[FACT_TARGET])));
    of[FACT_TARGET] = string_or(of[FACT_TARGET], culture_of_language(of[FACT_LANG]));
    const char *gendered = fact_value(line->arena, FACT_TYPE, cell_at(line, columns->gender));
    if (string_equal(of[FACT_TYPE], "names") && gendered && string_starts(gendered, "names-"))
        of[FACT_TYPE] = gendered;
    return facts;
}

/* The English among several languages' columns is for no culture in particular. */
static bool check_facts(const Facts *facts, bool is_one_of_many, Error *error) {
    const char *const *of = facts->of;
    const bool is_context = string_equal(of[FACT_KIND], "context");
    const struct {
        bool is_lacking;
        const char *what, *flag;
    } needs[] = {
        {!is_context && !string_equal(of[FACT_KIND], "entity"), "whether these are entities or contexts",
         "--kind entity or --kind context"},
        {!of[FACT_LANG], "the language", "--lang TAG"},
        {!of[FACT_TARGET] && !of[FACT_CULTURE] && !is_one_of_many, "the culture",
         "--meta target_culture=NAME"},
        {!of[FACT_TYPE], "the type", "--meta type=TYPE"},
        {is_context && !of[FACT_CONTEXT], "the context's kind",
         "--meta context=grounded (or neutral, qa, unknown)"},
    };
    Arena arena = {0};
    StringList whats = {0}, flags = {0};
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (needs[i].is_lacking) {
            LIST_PUSH(&arena, &whats, needs[i].what);
            LIST_PUSH(&arena, &flags, needs[i].flag);
        }
    }
    const bool ok = whats.count == 0 ||
                    error_input(error, "no cell and nothing in the path says %s (give %s)",
                                strings_join(&arena, &whats, " or "), strings_join(&arena, &flags, " and "));
    arena_free(&arena);
    return ok;
}

static const char *gold_label(const Facts *facts) {
    const char *culture = facts->of[FACT_CULTURE], *context = facts->of[FACT_CONTEXT];
    if (string_equal(facts->of[FACT_KIND], "context"))
        return string_equal(context, "grounded") || string_equal(context, "neutral") ? context : NULL;
    if (!culture || is_label(culture))
        return culture;
    return string_equal(culture, facts->of[FACT_TARGET]) ? "native" : "irrelevant";
}

/* --- Items --- */

/* Labellers see the id, so it is a hash. It leaves out the file's name and the row's number, so that a copy
 * or a longer version of the file brings only what is new. */
static const char *make_id(const Line *line, const Facts *facts, const Item *item) {
    Uid key = uid_add_string(item_content_hash(item), line->given.of[FACT_CULTURE]);
    key = uid_add_string(key, text_at(line, line->table->columns.id));
    for (size_t i = 0; i < FACT_COUNT; i++)
        key = uid_add_string(key, facts->of[i]);
    const int64_t occurrence = ++*map_put(line->reading->arena, &line->table->occurrences, &key, sizeof key);
    return arena_copy(line->arena, uid_text(uid_add_integer(key, occurrence)).text, ID_DIGITS);
}

static bool is_understood(const Line *line, size_t column) {
    const CultureColumns *columns = &line->table->columns;
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (columns->facts[i] == column)
            return true;
    return column == columns->sentiment || pages_is_reserved(name_at(line, column));
}

static const AnswerColumn *answer_at(const CultureTable *table, size_t column) {
    for (size_t i = 0; i < table->answers.count; i++)
        if (table->answers.items[i].column == column)
            return &table->answers.items[i];
    return NULL;
}

static cJSON *make_meta(const Line *line, const Facts *facts, size_t text_column, bool has_english) {
    const CultureColumns *columns = &line->table->columns;
    const bool is_context = string_equal(facts->of[FACT_KIND], "context");
    cJSON *meta = json_new_object(line->arena), *cells = json_new_object(line->arena);
    for (Fact fact = FACT_TYPE; fact < FACT_COUNT; fact++)
        if (fact != FACT_CULTURE && (is_context || (fact != FACT_CONTEXT && fact != FACT_FORM)))
            json_set_string(meta, fact_name(fact), facts->of[fact]);
    for (size_t column = 1; column <= line->cells->count; column++) {
        const bool is_added =
            (column > line->table->own_width && column <= columns->origin) || answer_at(line->table, column);
        if (!is_added && column != text_column && column != columns->english && !columns->langs[column - 1])
            json_set_string(is_understood(line, column) ? cells : meta, name_at(line, column),
                            text_at(line, column));
    }
    json_set_string(meta, "file", line->table->file);
    cJSON *sheet = cJSON_AddObjectToObject(meta, META_SHEET);
    json_set_string(sheet, "table", line->table->name);
    json_set(sheet, "row", cJSON_CreateNumber((double)line->number));
    json_set_string(sheet, "column", name_at(line, text_column));
    json_set_string(sheet, "english", has_english ? name_at(line, columns->english) : NULL);
    if (json_first(cells))
        json_set_copy(sheet, "cells", cells);
    const IntList *numbers = &line->reading->number_cells;
    cJSON *names = numbers->count ? cJSON_AddArrayToObject(sheet, "numbers") : NULL;
    for (size_t i = 0; i < numbers->count; i++)
        cJSON_AddItemToArray(names, cJSON_CreateString(name_at(line, (size_t)numbers->items[i] + 1)));
    return meta;
}

static bool take_item(const Line *line, size_t column, bool is_first, Error *error) {
    Reading *reading = line->reading;
    const CultureColumns *columns = &line->table->columns;
    const Facts facts = settle_facts(line, columns->langs[column - 1]);
    if (!check_facts(&facts, columns->lang_count > 1, error))
        return false;
    const bool is_context = string_equal(facts.of[FACT_KIND], "context");
    ImportRow row = {
        .item = {.kind = is_context ? ITEM_CONTEXT : ITEM_ENTITY,
                 .lang = facts.of[FACT_LANG],
                 .text = cell_at(line, column),
                 .english = column == columns->english ? NULL : text_at(line, columns->english)}};
    Item *item = &row.item;
    const cJSON *known = json_get(json_get(line->origin, "items"), name_at(line, column));
    item->id = string_or(json_get_string(known, "id"), make_id(line, &facts, item));
    item->set = json_get_string(known, "set");
    item->meta = make_meta(line, &facts, column, item->english != NULL);
    cJSON *fields = json_new_object(line->arena);
    json_set_string(fields, "label", gold_label(&facts));
    if (is_context && !problems_read_sentiment(reading, line->arena, cell_at(line, columns->sentiment),
                                               is_first, item, fields, error))
        return false;
    if (is_context)
        problems_check_mask(reading, item, name_at(line, column), item->text, false);
    /* A language's column is reported with its own item. */
    if (is_context && item->english)
        problems_check_mask(reading, item, columns->text ? name_at(line, columns->english) : NULL,
                            item->english, true);
    problems_check_duplicate(&line->table->problems, reading, line->arena, item, line->number);
    JSON_EACH(member, cJSON_IsObject(json_get(known, "meta")) ? json_get(known, "meta") : NULL) {
        json_set_copy(item->meta, member->string, member);
    }
    if (json_get(fields, "label"))
        LIST_PUSH(line->arena, &row.verdicts,
                  (Verdict){.task = "culture", .type = "culture", .rater = RATER_GOLD, .fields = fields});
    else if (is_context)
        json_set_string(item->meta, "sentiment", json_get_string(fields, "sentiment"));
    else
        reading_note(reading, "nothing says an entity's own culture, so it has no gold label; --meta "
                              "culture=NAME gives one");
    return answers_read(line->arena, &line->table->answers, line->cells, name_at(line, column), &row,
                        error) &&
           reading->take(reading, line->arena, &row, error);
}

/* --- Rows --- */

static void keep_loose(CultureTable *table, Arena *arena, int64_t number, const StringList *cells) {
    size_t count = cells->count;
    while (count > 0 && !*cells->items[count - 1])
        count--;
    if (count)
        cJSON_AddItemToObject(table->loose, arena_printf(arena, "%" PRId64, number),
                              cJSON_CreateStringArray(cells->items, (int)count));
}

/* An exported row says where it first came from, in place of this file's path. */
static void follow_origin(Line *line) {
    CultureTable *table = line->table;
    Arena *arena = line->reading->arena;
    int32_t number = 0;
    for (Fact fact = 0; fact < FACT_COUNT; fact++)
        line->given.of[fact] = json_get_string(json_get(line->origin, "given"), fact_name(fact));
    if (json_integer(json_get(line->origin, "row"), 1, INT32_MAX, &number))
        line->number = number;
    if (table->has_items)
        return;
    for (Fact fact = 0; fact < FACT_COUNT; fact++)
        table->given.of[fact] = arena_string(arena, line->given.of[fact]);
    table->file = arena_string(arena, string_or(json_get_string(line->origin, "file"), table->file));
    table->name = arena_string(arena, string_or(json_get_string(line->origin, "table"), table->name));
}

/* A row of a plain table: its texts are in their columns, and the rest of the item in its origin. */
static bool take_plain(const Line *line, Error *error) {
    cJSON *json = json_copy(line->arena, json_get(line->origin, "item"));
    for (size_t column = 1; column <= line->cells->count; column++)
        if (cJSON_IsTrue(json_get(json, name_at(line, column))))
            json_set_string(json, name_at(line, column), cell_at(line, column));
    ImportRow row = {0};
    return item_read(line->arena, json, &row.item, error) &&
           answers_read(line->arena, &line->table->answers, line->cells, NULL, &row, error) &&
           line->reading->take(line->reading, line->arena, &row, error);
}

static bool read_origin(Line *line, Error *error) {
    const CultureColumns *columns = &line->table->columns;
    const char *text = text_at(line, columns->origin);
    line->origin = text ? json_parse(line->arena, text, strlen(text), NULL, error) : NULL;
    if (text && !cJSON_IsObject(line->origin))
        return error_input(error, "the cell under \"" COLUMN_ORIGIN "\" is not as export wrote it");
    return true;
}

static bool read_row(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells, void *state,
                     Error *error) {
    (void)sheet;
    CultureTable *table = state;
    const CultureColumns *columns = &table->columns;
    Line line = {reading, arena, table, cells, .given = table->given, .number = reading->line};
    if (!read_origin(&line, error))
        return false;
    if (cJSON_IsObject(json_get(line.origin, "item")))
        return take_plain(&line, error);
    if (line.origin)
        follow_origin(&line);
    for (Fact fact = 0; fact < FACT_COUNT; fact++)
        line.own.of[fact] = fact_value(arena, fact, cell_at(&line, columns->facts[fact]));
    const char *culture = named_culture(line.own.of[FACT_CULTURE]);
    if (culture && !culture_is_known(culture))
        reading_note(reading, arena_printf(arena, "\"%s\" is taken as a culture of its own", culture));
    size_t taken = 0;
    for (size_t column = 1; column <= table->own_width; column++) {
        if (!text_at(&line, column))
            continue;
        table->used_width = MAX(table->used_width, column);
        /* An export of some languages has the English beside them, and not as an item. */
        const bool is_beside = line.origin && column == columns->english &&
                               !json_get(json_get(line.origin, "items"), name_at(&line, column));
        if ((column == columns->text || (columns->langs[column - 1] && !is_beside)) &&
            !take_item(&line, column, taken++ == 0, error))
            return false;
    }
    table->has_items |= taken > 0;
    if (taken == 0) {
        reading_note(reading, "a row has no entity or context, and gives no item");
        keep_loose(table, arena, line.number,
                   &(StringList){.items = cells->items, .count = table->own_width});
    }
    return true;
}

/* --- Tables --- */

static void open_table(Reading *reading, CultureTable *table) {
    Arena *arena = reading->arena;
    const Sheet *sheet = &table->columns.sheet;
    const char **given = table->given.of;
    table->given = facts_of_path(arena, reading->source, &table->file);
    given[FACT_KIND] = string_or(reading->kind, string_or(table->columns.kind, given[FACT_KIND]));
    given[FACT_LANG] = string_or(reading->lang, given[FACT_LANG]);
    for (Fact fact = FACT_TYPE; fact < FACT_COUNT; fact++)
        given[fact] = string_or(fact_value(arena, fact, options_get(reading->meta, fact_name(fact), NULL)),
                                given[fact]);
    table->own_width = table->columns.origin ? table->columns.origin - 1 : sheet->names.count;
    while (table->columns.origin && table->own_width > 0 &&
           camellia_is_added_column(sheet->names.items[table->own_width - 1]))
        table->own_width--;
    Uid name = uid_add_string((Uid){0}, table->file);
    for (size_t i = 0; i < table->own_width; i++) {
        if (!sheet_is_unnamed(sheet->names.items[i], i)) {
            name = uid_add_string(name, sheet->names.items[i]);
            table->used_width = i + 1;
        }
    }
    for (size_t i = 0; i < FACT_COUNT; i++)
        name = uid_add_string(name, given[i]);
    table->name = arena_copy(arena, uid_text(name).text, ID_DIGITS);
    table->loose = json_new_object(arena);
    for (size_t i = 0; i < sheet->title.count; i++)
        keep_loose(table, arena, sheet->title.items[i].line, &sheet->title.items[i].cells);
}

static void describe(Reading *reading, const CultureTable *table) {
    const CultureColumns *columns = &table->columns;
    for (size_t column = 1; column <= columns->sheet.names.count; column++) {
        const AnswerColumn *answer = answer_at(table, column);
        if (column > table->used_width && !answer)
            continue;
        const char *role = column == columns->text        ? "text"
                           : columns->langs[column - 1]   ? "text in that language"
                           : column == columns->english   ? "english"
                           : column == columns->sentiment ? "sentiment"
                                                          : "metadata";
        for (Fact fact = 0; fact < FACT_COUNT; fact++)
            role = columns->facts[fact] == column ? fact_name(fact) : role;
        if (answer)
            role = arena_printf(reading->arena, "%s's %s", string_or(answer->rater, reading->rater),
                                answer->field);
        LIST_PUSH(reading->arena, &reading->columns,
                  arena_printf(reading->arena, "%s -> %s", columns->sheet.names.items[column - 1], role));
    }
}

static bool take_record(Reading *reading, const CultureTable *table, Error *error) {
    const Sheet *sheet = &table->columns.sheet;
    cJSON *body = json_new_object(reading->arena), *given = cJSON_AddObjectToObject(body, "given");
    for (Fact fact = 0; fact < FACT_COUNT; fact++)
        json_set_string(given, fact_name(fact), table->given.of[fact]);
    json_set_string(body, "file", table->file);
    json_set(body, "columns", cJSON_CreateStringArray(sheet->names.items, (int)table->used_width));
    json_set(body, "header", cJSON_CreateNumber((double)sheet->header_line));
    json_set_copy(body, "loose", table->loose);
    /* An export may hold only part of a table, so what it says gives way to the table itself. */
    ImportRow row = {.kind = ROW_RECORD,
                     .record = {RECORD_SHEET, table->name, table->columns.origin ? 1 : 2, body}};
    return reading->take(reading, reading->arena, &row, error);
}

static bool read_table(Reading *reading, CultureTable *table, Error *error) {
    open_table(reading, table);
    if (!camellia_check_map(&table->columns, reading, error) ||
        !answers_find(reading, &table->columns, &table->answers, error) ||
        !sheet_each_row(reading, &table->columns.sheet, read_row, table, error))
        return false;
    if (!table->has_items && table->columns.text && !table->columns.origin)
        progress_warn(reading->progress,
                      "%s: no item came from the column \"%s\"; --map text=COLUMN names another",
                      reading->source->name, table->columns.sheet.names.items[table->columns.text - 1]);
    describe(reading, table);
    problems_summarise(&table->problems, reading);
    return !table->has_items || take_record(reading, table, error);
}

/* Of a user's workbook the first sheet is read, and of an export every one. */
static bool read_file(Reading *reading, Error *error) {
    for (size_t tab = 0, count = 1; tab < count; tab++) {
        CultureTable table = {0};
        const bool is_found = camellia_find_columns(reading->arena, reading->source, reading->options,
                                                    reading->map, tab, &table.columns);
        if (tab == 0 && !is_found)
            return error_set(error,
                             "%s has no header with a column such as Entity or Context, or one for each "
                             "language; add that header line, or name the column with --map text=COLUMN",
                             reading->source->name);
        if (tab == 0 && table.columns.origin)
            count = table.columns.sheet.tab_count;
        if (tab > 0 && !table.columns.origin)
            progress_warn(reading->progress, "%s: sheet %zu was not written by export, and is not read",
                          reading->source->name, tab + 1);
        else if (!read_table(reading, &table, error))
            return false;
    }
    return true;
}

const Format format_camellia = {
    .name = "camellia",
    .summary = "tables of cultural entities and masked contexts, as xlsx, CSV or TSV",
    .detect = detect,
    .read = read_file,
};
