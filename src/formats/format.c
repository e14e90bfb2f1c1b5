/* The table of formats, and the sample that they tell their files by. */
#include "assay/formats/format.h"

#include "assay/base/strings.h"
#include "assay/formats/json_rows.h"
#include "assay/formats/sheet.h"
#include "assay/formats/survey.h"
#include "grid.h"

#include <string.h>

/* The most particular first: nearly any row could pass for a native one. */
const Format *const format_table[] = {&format_brat,         &format_label_studio,  &format_argilla,
                                      &format_prodigy,      &format_evialign,      &format_predictions,
                                      &format_ragtruth,     &format_faithbench,    &format_mushroom,
                                      &format_factscore,    &format_lettucedetect, &format_gradedveribench,
                                      &format_bbq,          &format_stereoset,     &format_crows,
                                      &format_holisticbias, &format_valeu,         &format_doccano,
                                      &format_camellia,     &format_ratings,       &format_rows,
                                      &format_native,       &format_xlsx,          &format_csv,
                                      &format_flat,         &format_html,          NULL};

/* A file's first row may be a bad one. */
enum { SAMPLE_ROWS = 20, SAMPLE_SIZE = 16 * 1024 };

const Format *format_require(const char *name, bool for_writing, Error *error) {
    const char *names[COUNT_OF(format_table)];
    StringList known = {.items = names};
    for (const Format *const *format = format_table; *format; format++) {
        if (for_writing ? !format_is_written(*format) : !(*format)->read)
            continue;
        if (string_equal((*format)->name, name))
            return *format;
        names[known.count++] = (*format)->name;
    }
    strings_unknown(error, ERROR_USAGE, for_writing ? "export format" : "format", name, &known);
    return NULL;
}

static bool offer(const Sample *sample, const Format *only, Detection *detection) {
    for (const Format *const *format = format_table; *format && !detection->format; format++) {
        const bool is_asked = (*format)->detect && (!only || only == *format);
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
                        "%s); --map output=KEY names one",
                        keys.count ? strings_join(arena, &keys, ", ") : "none");
}

static const char *describe_text(const Sample *sample) {
    static const char *const signatures[][2] = {
        {"SQLite format 3", "it is a study or another SQLite file; export it first, or `assay merge` a pack"},
        {"\xD0\xCF\x11\xE0", "it is an old or locked Office file; save it as xlsx without a password"},
        {"```", "it starts with a code fence of Markdown; take out the lines of ```"},
        {"PAR1", "it is a Parquet file; convert it to JSON Lines first"},
    };
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (string_starts(sample->text, signatures[i][0]))
            return signatures[i][1];
    const bool is_empty = strspn(sample->text, " \t\r\n[]") == sample->size;
    return is_empty ? "it is empty"
                    : "it is not JSON Lines, a JSON array of objects, or a table with a known column such as "
                      "\"output\" (--map output=COLUMN names one)";
}

static const char *describe_table(Arena *arena, const Sample *sample) {
    Error error;
    if (!sheet_check(sample->source, sample->options, &error)) {
        /* The caller names the file. */
        const char *name = sample->source->name;
        const char *cause = error.message + (string_starts(error.message, name) ? strlen(name) + 1 : 0);
        return *cause == ' ' ? arena_string(arena, cause + 1) : arena_printf(arena, "row %s", cause);
    }
    if (survey_is_table(sample->source, sample->options))
        return "it is a survey's table of respondents, which `assay train STUDY values FILE` reads (--format "
               "ratings takes it as ratings)";
    if (!grid_is_zip(sample->source))
        return describe_text(sample);
    const char *others = grid_other_sheets(arena, sample->source, sample->options);
    return arena_printf(arena,
                        "its sheet has no known column such as \"output\" or \"entity\" (--map output=COLUMN "
                        "names one, as does --kind entity --map text=COLUMN)%s%s",
                        others ? "; " : "", string_or(others, ""));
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
    return opens_object(text + strspn(text, " \t\r\n[")) || (*second && opens_object(second + 1));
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
    const Window *window = input_window(input);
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

bool format_detect(Arena *arena, const Source *source, const Format *only, const Options *options,
                   const Options *map, Detection *detection, Error *error) {
    *detection = (Detection){0};
    Input *input = open_start(source, options, error);
    if (!input)
        return false;
    const Window *window = input_window(input);
    bool ok = true;
    Arena scratch = {0};
    Sample sample = {.text = arena_copy(&scratch, window->data, window->size),
                     .size = window->size,
                     .source = source,
                     .options = options,
                     .map = map,
                     .is_asked_alone = only != NULL};
    sample.is_json = starts_as_json(sample.text);
    detection->why_not = describe_text(&sample);
    if (sample.is_json)
        ok = offer_rows(arena, &(JsonRows){.input = input, .name = source->name}, &sample, only, detection,
                        error);
    if (ok)
        offer(&sample, only, detection);
    detection->is_bad_json = sample.is_bad_json;
    if (!detection->format && !sample.is_json)
        detection->why_not = describe_table(arena, &sample);
    arena_free(&scratch);
    input_close(input);
    /* A format's search for its header gives up at Ctrl-C, without a word. */
    return ok && progress_advance(NULL, NULL, 0, 0, error);
}
