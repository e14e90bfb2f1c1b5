/* The one place where a file gets its format: from the flags, from the formats that claim it, or not at all.
 */
#include "assay/formats/format.h"

#include "assay/base/strings.h"
#include "assay/formats/datasets/survey.h"
#include "assay/formats/io/json_rows.h"
#include "assay/formats/io/sheet.h"
#include "formats/generic/ratings.h"
#include "formats/io/grid.h"

#include <string.h>

/* A file's first row may be a bad one. */
enum { SAMPLE_ROWS = 20, SAMPLE_SIZE = 16 * 1024 };

static bool offer(const Sample *sample, const Format *only, Detection *detection) {
    for (const Format *const *format = format_table; *format && !detection->format; format++) {
        const bool is_asked = (*format)->detect && (only ? only == *format : *format != &format_ratings);
        detection->role = is_asked ? (*format)->detect(sample) : FILE_UNCLAIMED;
        detection->format = detection->role == FILE_UNCLAIMED ? NULL : *format;
    }
    return detection->format != NULL;
}

static const char *describe_keys(Arena *arena, const cJSON *row) {
    enum { MOST_KEYS = 12 };
    StringList keys = {0};
    JSON_EACH(member, row) {
        if (keys.count < MOST_KEYS)
            LIST_PUSH(arena, &keys, member->string);
    }
    return arena_printf(arena,
                        "its first row has no text under a key that is known, such as \"output\" (it has: "
                        "%s); --map output=KEY names one, and --rows PATH a list of rows inside it",
                        keys.count ? strings_join(arena, &keys, ", ") : "none");
}

/* NULL for a file that could be a table. */
static const char *describe_text(const Sample *sample) {
    static const char *const signatures[][2] = {
        {"SQLite format 3", "it is a study or another SQLite file; export it first, or `assay merge` a pack"},
        {"\xD0\xCF\x11\xE0", "it is an old or locked Office file; save it as xlsx without a password"},
        {"```", "it starts with a code fence of Markdown; take out the lines of ```"},
        {"PAR1\x15", "it is a gzipped Parquet file; unpack it first"},
        {"ARROW1", "it is an Arrow or Feather file; save it with to_parquet() instead"},
        {"\xFF\xFF\xFF\xFF",
         "it is an Arrow file, as from save_to_disk(); save it with to_parquet() instead"},
    };
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (string_starts(sample->text, signatures[i][0]))
            return signatures[i][1];
    const bool is_empty = strspn(sample->text, " \t\r\n[]") == sample->size;
    return is_empty ? "it is empty" : NULL;
}

static int score_width(const StringList *cells, bool is_first, const void *context) {
    (void)is_first;
    (void)context;
    return cells->count > 1 ? (int)cells->count : 0;
}

static const char *describe_columns(Arena *arena, const Sample *sample) {
    enum { MOST_NAMES = 12 };
    Sheet sheet;
    if (!sheet_find(arena, sample->source, sample->options, score_width, NULL, &sheet))
        return "it is not JSON Lines, a JSON array of objects, or a table with a known column such as "
               "\"output\" (--map output=COLUMN names one)";
    sheet.names.count = MIN(sheet.names.count, (size_t)MOST_NAMES);
    return arena_printf(
        arena,
        "%sno column is known as a text to judge (it has: %.500s); name the outputs with --map "
        "output=COLUMN, the columns of raters with --option raters=A,B, or the entities with "
        "--kind entity --map text=COLUMN",
        sheet.separator ? "it is not JSON, and " : "", strings_join(arena, &sheet.names, ", "));
}

static const char *describe_table(Arena *arena, const Sample *sample, const Input *input) {
    Error error;
    if (input_fault(input) && !grid_is_zip(sample->source))
        return arena_string(arena, input_fault(input));
    if (describe_text(sample))
        return describe_text(sample);
    if (!sheet_check(sample->source, sample->options, &error)) {
        /* The caller names the file. */
        const char *name = sample->source->name;
        const char *cause = error.message + (string_starts(error.message, name) ? strlen(name) + 1 : 0);
        return *cause == ' ' ? arena_string(arena, cause + 1) : arena_printf(arena, "row %s", cause);
    }
    const char *others =
        grid_is_zip(sample->source) ? grid_other_sheets(arena, sample->source, sample->options) : NULL;
    return arena_printf(arena, "%s%s%s", describe_columns(arena, sample), others ? "; " : "",
                        string_or(others, ""));
}

/* What another format would take the table for, and the flag that says so. */
static const char *describe_rival(const Detection *detection, const Sample *sample,
                                  const RatingsClaim *claim) {
    if (detection->format == &format_camellia)
        return claim->names_raters ? "entities or contexts (--format camellia)" : NULL;
    if (detection->format == &format_rows && !claim->is_evident)
        return claim->names_raters && claim->has_only_questions ? "questions (--format rows)" : NULL;
    if (!detection->format && survey_is_table(sample->source, sample->options))
        return "a survey's respondents (`assay train STUDY values FILE`)";
    return NULL;
}

/* Nearly any table could pass for ratings, so they need signs of their own, and no rival. */
static void weigh_ratings(Arena *arena, const Sample *sample, Detection *detection) {
    if (detection->format && detection->format != &format_rows && detection->format != &format_camellia)
        return;
    const RatingsClaim claim = ratings_claim(arena, sample->source, sample->options, sample->map);
    const char *rival = describe_rival(detection, sample, &claim);
    if (rival && (detection->format || !claim.names_raters))
        *detection =
            (Detection){.why_not = arena_printf(
                            arena, "it may hold ratings (--format ratings) or %s, so say which", rival),
                        .is_doubtful = detection->format != NULL};
    else if (claim.is_evident && detection->format != &format_camellia)
        *detection = (Detection){.format = &format_ratings, .role = FILE_ITEMS};
    else if (!detection->format)
        detection->why_not = claim.why_not;
}

/* A template's gap, such as {attribute}, opens none. */
static bool opens_object(const char *text) {
    const size_t letters = *text == '{' ? strspn(text + 1, "abcdefghijklmnopqrstuvwxyz_") : 0;
    return *text == '{' && (letters == 0 || text[letters + 1] != '}');
}

/* Prose may quote a row, as a README does, so the file must start as JSON or at its second line. */
static bool starts_as_json(const char *text) {
    text += strspn(text, " \t\r\n");
    const char *second = text + strcspn(text, "\n");
    /* An empty record needs no quotes in a table's first cell. */
    return opens_object(text + strspn(text, " \t\r\n[")) ||
           (*second && opens_object(second + 1) && !string_starts(second + 1, "{},"));
}

static bool offer_rows(Arena *arena, JsonRows *rows, Sample *sample, const Format *only, Detection *detection,
                       Error *error) {
    Arena scratch = {0};
    bool ok = true, has_rows = false;
    for (int i = 0; i < SAMPLE_ROWS && !detection->format; i++) {
        arena_clear(&scratch);
        const bool is_read = json_rows_next(rows, &scratch, &sample->row, error);
        ok = is_read || error->kind == ERROR_INPUT;
        if (!ok || (is_read && !sample->row))
            break;
        if (is_read && !offer(sample, only, detection) && !has_rows)
            detection->why_not = describe_keys(arena, sample->row);
        has_rows |= is_read;
    }
    arena_free(&scratch);
    sample->row = NULL;
    sample->is_bad_json = !has_rows;
    return ok;
}

/* An input whose window holds the sample. NULL on failure. */
static Input *open_start(const Source *source, const Options *options, Error *error) {
    Input *input = input_open(source, options_get(options, "encoding", NULL), NULL, error);
    if (!input || !input_more(input, error)) {
        input_close(input);
        return NULL;
    }
    const InputWindow *window = input_window(input);
    /* Bytes that cannot be decoded are reported by the reader, if one claims the file. */
    for (Error ignored; window->size < SAMPLE_SIZE && !window->is_last && input_more(input, &ignored);)
        continue;
    return input;
}

bool format_is_json(const Source *source, const Options *options, bool *is_json, Error *error) {
    Input *input = open_start(source, options, error);
    if (!input)
        return false;
    Arena arena = {0};
    *is_json = starts_as_json(arena_copy(&arena, input_window(input)->data, input_window(input)->size));
    arena_free(&arena);
    input_close(input);
    return true;
}

/* `only` is the one format to ask, or NULL for all. */
static bool detect(Arena *arena, const Source *source, const Format *only, const Options *options,
                   const Options *map, Detection *detection, Error *error) {
    *detection = (Detection){0};
    Input *input = open_start(source, options, error);
    if (!input)
        return false;
    const InputWindow *window = input_window(input);
    bool ok = true;
    Arena scratch = {0};
    Sample sample = {.text = arena_copy(&scratch, window->data, window->size),
                     .size = window->size,
                     .source = source,
                     .options = options,
                     .map = map,
                     .is_asked_alone = only != NULL};
    sample.is_json = starts_as_json(sample.text);
    if (sample.is_json)
        ok = offer_rows(arena, &(JsonRows){.input = input, .name = source->name}, &sample, only, detection,
                        error);
    if (ok)
        offer(&sample, only, detection);
    if (ok && !only && !sample.is_json)
        weigh_ratings(arena, &sample, detection);
    detection->is_bad_json = sample.is_bad_json;
    if (!detection->format && !detection->why_not)
        detection->why_not = describe_table(arena, &sample, input);
    arena_free(&scratch);
    input_close(input);
    /* A format's search for its header gives up at Ctrl-C, without a word. */
    return ok && progress_advance(NULL, NULL, 0, 0, error);
}

bool format_check_request(const FormatRequest *request, Error *error) {
    const Format *named = request->named;
    return !request->map->count || !named || named->takes_map || named == &format_rows ||
           named == &format_ratings || named == &format_camellia ||
           error_usage(error, "--map is for the format rows; %s has its own fields", named->name);
}

/* A tool's reader takes only the plain name of a field. */
static bool maps_plain_names(const Options *map) {
    for (size_t i = 0; i < map->count; i++)
        if (strpbrk(map->items[i].value, ".[") || string_equal(map->items[i].key, "spans"))
            return false;
    return true;
}

bool format_choose(Arena *arena, const Source *source, const FormatRequest *request, Detection *detection,
                   Error *error) {
    const Options *options = request->options, *map = request->map;
    const Format *only = request->named;
    bool is_json = false;
    if ((!only || only == &format_rows) && (options_get(map, "rows", NULL) || options_get(map, "join", NULL)))
        only = &format_results;
    if (!only && !format_is_json(source, options, &is_json, error))
        return false;
    if (!only && !is_json &&
        (string_equal(request->kind, "entity") || string_equal(request->kind, "context")))
        only = &format_camellia;
    if (!only && map->count) {
        /* --map means the user's own rows, unless the file is plainly another format's that takes it. */
        if (!detect(arena, source, NULL, options, map, detection, error))
            return false;
        const Format *found = detection->format;
        if (found && ((found == &format_results && !ratings_are_wanted(options, map)) ||
                      (found->takes_map && found != &format_results && maps_plain_names(map)) ||
                      (found == &format_camellia && options_get(map, "label", NULL))))
            return true;
    }
    if (!only)
        only = ratings_are_wanted(options, map) ? &format_ratings : map->count ? &format_rows : NULL;
    if (!detect(arena, source, only, options, map, detection, error))
        return false;
    detection->asked = only;
    return true;
}
