/* The loop over a file's rows, and what becomes of a bad one. */
#include "assay/formats/reading.h"

#include "assay/base/strings.h"
#include "assay/formats/json_rows.h"

#include <inttypes.h>

bool reading_settle(Reading *reading, const Source *source, int64_t line, bool ok, Error *error) {
    if (ok || error->kind != ERROR_INPUT)
        return ok;
    if (!reading->skip_bad)
        return error_set(error, "%s:%" PRId64 ": %s; fix it, or pass --skip-bad", source->name, line,
                         error->message);
    progress_warn(reading->progress, "%s:%" PRId64 ": %s; skipped", source->name, line, error->message);
    reading->bad_rows++;
    return true;
}

bool reading_each_json(Reading *reading, const Source *source, JsonRowReader *read_row, void *state,
                       Error *error) {
    JsonRows rows = {.input = input_open(source, options_get(reading->options, "encoding", NULL),
                                         reading->progress, error),
                     .name = source->name};
    if (!rows.input)
        return false;
    const bool is_main = source == reading->source;
    Arena arena = {0};
    bool ok = true;
    while (ok) {
        const cJSON *json = NULL;
        const bool is_read = json_rows_next(&rows, &arena, &json, error);
        if (is_read && !json)
            break;
        reading->line = rows.line;
        const bool is_taken = is_read && read_row(reading, &arena, json, state, error);
        ok = reading_settle(reading, source, rows.line, is_taken, error) &&
             reading->pace(reading, is_main ? input_offset_byte(rows.input) : 0, error);
        arena_clear(&arena);
    }
    if (ok && rows.lone_surrogates)
        progress_warn(reading->progress,
                      "%s:%" PRId64
                      ": half a surrogate pair is no character, and became U+FFFD (%s in this file)",
                      source->name, rows.first_surrogate_line,
                      string_counted(&arena, (int64_t)rows.lone_surrogates, "time"));
    if (is_main)
        reading->encoding = input_describe(reading->arena, rows.input);
    arena_free(&arena);
    input_close(rows.input);
    return ok;
}

static bool heed_interrupt(Reading *reading, int64_t offset_byte, Error *error) {
    (void)reading;
    return progress_advance(NULL, "Reading", offset_byte, 0, error);
}

bool reading_survey_json(const Reading *reading, JsonRowReader *look, void *state, Error *error) {
    Reading quiet = *reading;
    quiet.progress = NULL;
    quiet.skip_bad = true;
    quiet.pace = heed_interrupt;
    return reading_each_json(&quiet, quiet.source, look, state, error);
}
