/* The loop over a file's rows, and what becomes of a bad one. */
#include "assay/formats/io/reading.h"

#include "assay/base/strings.h"
#include "assay/formats/io/json_rows.h"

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
        reading->list_number = rows.list_number;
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

Reading reading_quiet(const Reading *reading) {
    Reading quiet = *reading;
    quiet.progress = NULL;
    quiet.notes = NULL;
    quiet.skip_bad = true;
    quiet.pace = heed_interrupt;
    return quiet;
}

static bool count_again(Notes *notes, const char *message) {
    for (size_t i = 0; i < notes->list.count; i++) {
        if (string_equal(notes->list.items[i].message, message)) {
            notes->list.items[i].count++;
            return true;
        }
    }
    return false;
}

void notes_add(Notes *notes, const char *message, const char *place) {
    if (!count_again(notes, message))
        LIST_PUSH(notes->arena, &notes->list,
                  (Note){arena_string(notes->arena, message), arena_string(notes->arena, place), 1});
}

void reading_note(const Reading *reading, const char *message) {
    Notes *notes = reading->notes;
    if (notes && !count_again(notes, message))
        notes_add(notes, message,
                  arena_printf(notes->arena, "%s:%" PRId64, reading->source->name, reading->line));
}

void reading_leave_out(Reading *reading, const char *why) {
    Arena arena = {0};
    reading->rows_without_output++;
    reading_note(reading, arena_printf(&arena, "%s, so the row is left out", why));
    arena_free(&arena);
}

void reading_note_all(const Reading *reading, StringList messages) {
    for (size_t i = 0; i < messages.count; i++)
        reading_note(reading, messages.items[i]);
}

void notes_warn(const Notes *notes, const Progress *progress) {
    for (size_t i = 0; i < notes->list.count; i++) {
        const Note *note = &notes->list.items[i];
        progress_warn(progress, "%s: %s (%s)", note->first_place, note->message,
                      note->count == 1 ? "only here"
                                       : arena_printf(notes->arena, "%s times in all",
                                                      string_count(notes->arena, note->count)));
    }
}
