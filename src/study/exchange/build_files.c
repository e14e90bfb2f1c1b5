/* Hands a recipe the rows of the user's files: JSON objects, the rows of a table, or lines. */
#include "build_files.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/formats/format.h"
#include "assay/formats/io/input.h"
#include "assay/formats/io/sheet.h"

#include <string.h>
#include <strings.h>

typedef struct {
    PlainFiles asked, plain; /* for all files, and for this one */
    const char *key;
    int64_t header_line;
    RowVisitor *visit;
    void *state;
    int64_t done_byte, total_byte; /* over all files; `done_byte` is where this one starts */
    StringList columns;            /* of a query's result with tabs */
} Walk;

static bool pace(Reading *reading, int64_t offset_byte, Error *error) {
    const Walk *walk = reading->context;
    return progress_advance(reading->progress, "Reading", walk->done_byte + offset_byte, walk->total_byte,
                            error);
}

static bool take_json(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)reading;
    const Walk *walk = state;
    return walk->visit(walk->state, arena, json, error);
}

static bool take_cells(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                       void *state, Error *error) {
    cJSON *row = json_new_object(arena);
    for (size_t i = 0; i < MIN(cells->count, sheet->names.count); i++)
        json_set(row, sheet->names.items[i], cJSON_CreateString(cells->items[i]));
    return take_json(reading, arena, row, state, error);
}

static StringList split_at_tabs(Arena *arena, char *line) {
    StringList cells = {0};
    while (line)
        LIST_PUSH(arena, &cells, strsep(&line, "\t"));
    return cells;
}

static bool take_line(Reading *reading, Arena *arena, const char *data, size_t size, Error *error) {
    Walk *walk = reading->context;
    if (utf8_valid_size(data, size) < size || memchr(data, '\0', size))
        return error_input(error,
                           "the line is not UTF-8 text (--option encoding=NAME names another encoding)");
    char *line = arena_copy(arena, data, size);
    if (!line[strspn(line, " \t")])
        return true;
    if (walk->plain == PLAIN_AS_LINES)
        return take_json(reading, arena, &(cJSON){.type = cJSON_String, .valuestring = line}, walk, error);
    if (walk->columns.count == 0) {
        walk->columns = split_at_tabs(reading->arena, arena_string(reading->arena, line));
        for (size_t i = 0; i < walk->columns.count; i++)
            walk->columns.items[i] = string_trim(reading->arena, walk->columns.items[i]);
        return true;
    }
    const StringList cells = split_at_tabs(arena, line);
    return take_cells(reading, arena, &(Sheet){.names = walk->columns}, &cells, walk, error);
}

static bool read_lines(Reading *reading, Error *error) {
    Input *input = input_open(reading->source, options_get(reading->options, "encoding", NULL),
                              reading->progress, error);
    if (!input)
        return false;
    const Walk *walk = reading->context;
    Arena arena = {0};
    InputLine line = {0};
    bool ok = input_next_line(input, &line, error);
    for (; ok && line.data; arena_clear(&arena)) {
        const bool is_good =
            line.number < walk->header_line || take_line(reading, &arena, line.data, line.size, error);
        ok = reading_settle(reading, reading->source, line.number, is_good, error) &&
             pace(reading, input_offset_byte(input), error) && input_next_line(input, &line, error);
    }
    arena_free(&arena);
    input_close(input);
    return ok;
}

static int score_header(const StringList *cells, bool is_first, const void *context) {
    Arena arena = {0};
    const StringList keys = strings_split(&arena, string_or(context, ""), ' ');
    bool has_key = false;
    for (size_t i = 0; i < cells->count; i++)
        has_key |= strings_contain(&keys, sheet_name_key(&arena, cells->items[i]));
    arena_free(&arena);
    const int width = (int)MIN(cells->count, (size_t)INT16_MAX);
    return has_key ? INT16_MAX + width : is_first ? width : 0;
}

static PlainFiles choose_plain(PlainFiles asked, const char *name) {
    static const char *const endings[] = {".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx"};
    const size_t size = strlen(name);
    if (asked != PLAIN_BY_NAME)
        return asked;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (size >= strlen(endings[i]) && strcasecmp(name + size - strlen(endings[i]), endings[i]) == 0)
            return PLAIN_AS_TABLE;
    return PLAIN_AS_LINES;
}

static bool read_source(Reading *reading, Error *error) {
    Walk *walk = reading->context;
    bool is_json = false;
    Sheet sheet = {0};
    walk->columns = (StringList){0};
    walk->header_line = 0;
    walk->plain = choose_plain(walk->asked, reading->source->name);
    if (!format_is_json(reading->source, reading->options, &is_json, error))
        return false;
    if (is_json)
        return reading_each_json(reading, reading->source, take_json, walk, error);
    if (walk->plain != PLAIN_AS_TABLE)
        return read_lines(reading, error);
    const bool is_found =
        sheet_find(reading->arena, reading->source, reading->options, score_header, walk->key, &sheet);
    /* Any text passes for one column, also a table that is past a limit. */
    if (sheet.names.count < 2 && !sheet_check(reading->source, reading->options, error))
        return false;
    /* In a query's result, whose columns start with "?", quotes are part of the value. */
    if (is_found && (sheet.separator != '\t' || sheet.names.items[0][0] != '?'))
        return sheet_each_row(reading, &sheet, take_cells, walk, error);
    walk->header_line = sheet.header_line;
    return read_lines(reading, error);
}

/* Told by name, since opening the study a second time would drop its locks. */
static bool belongs_to_study(const Build *build, const char *path) {
    return string_ends(path, ".assay") || strstr(path, ".assay-") ||
           file_is_same(path, store_path(build->store));
}

static bool find_sources(const Building *building, SourceList *sources, Error *error) {
    const Build *build = building->context;
    Arena *arena = building->arena;
    for (size_t i = 0; i < build->request->paths.count; i++) {
        const char *given = build->request->paths.items[i];
        const size_t before = sources->count;
        StringList paths = {0};
        if (!file_is_folder(given))
            LIST_PUSH(arena, &paths, given);
        else if (!folder_list(arena, given, &paths, error))
            return false;
        for (size_t j = 0; j < paths.count; j++) {
            if (belongs_to_study(build, paths.items[j]))
                continue;
            const Source *source = source_of_path(arena, paths.items[j], building->progress, error);
            if (!source)
                return false;
            LIST_PUSH(arena, sources, source);
        }
        if (sources->count == before)
            return error_set(error, "%s has nothing to build from; name text, JSON, CSV or TSV files", given);
    }
    return true;
}

bool build_each_row(Building *building, PlainFiles plain, const char *key, RowVisitor *visit, void *state,
                    Error *error) {
    const Build *build = building->context;
    Walk walk = {.asked = plain, .key = key, .visit = visit, .state = state};
    SourceList sources = {0};
    Notes notes = {.arena = building->arena};
    bool ok = find_sources(building, &sources, error);
    for (size_t i = 0; i < sources.count; i++)
        walk.total_byte += sources.items[i]->size_byte;
    for (size_t i = 0; ok && i < sources.count; i++) {
        Reading reading = {.arena = building->arena,
                           .source = sources.items[i],
                           .options = building->options,
                           .progress = building->progress,
                           .notes = &notes,
                           .skip_bad = build->request->skip_bad,
                           .pace = pace,
                           .context = &walk};
        ok = read_source(&reading, error);
        building_pass_over(building, "bad rows", reading.bad_rows);
        walk.done_byte += reading.source->size_byte;
    }
    if (ok)
        notes_warn(&notes, building->progress);
    return ok;
}
