/* Finds where each JSON object of a file ends, and where to go on after a bad one. */
#include "assay/formats/io/json_rows.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "grid.h"

#include <inttypes.h>
#include <string.h>

enum { END = -1 };

/* Looks ahead without consuming. After a failure of the input everything looks like the end. */
typedef struct {
    JsonRows *rows;
    const InputWindow *window;
    Error *error;
    JsonLimits limits;
    bool failed;
} Scanner;

static bool extend(Scanner *scanner) {
    if (scanner->failed || scanner->window->is_last)
        return false;
    scanner->failed = !input_more(scanner->rows->input, scanner->error);
    return !scanner->failed;
}

static int peek(Scanner *scanner, size_t at) {
    while (at >= scanner->window->size)
        if (!extend(scanner))
            return END;
    return (unsigned char)scanner->window->data[at];
}

static bool is_space(int byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static size_t after_spaces(Scanner *scanner, size_t at) {
    while (is_space(peek(scanner, at)))
        at++;
    return at;
}

/* The place of the first line break from `at`, or of the end. It gives up once the window is `most` long. */
static size_t line_end(Scanner *scanner, size_t at, size_t most) {
    const InputWindow *window = scanner->window;
    do {
        const char *found = memchr(window->data + at, '\n', window->size - at);
        if (found)
            return (size_t)(found - window->data);
        at = window->size;
    } while (at < most && extend(scanner));
    return at;
}

static void consume(Scanner *scanner, size_t size) {
    input_consume(scanner->rows->input, size);
    scanner->rows->is_mid_line = true;
}

static bool opens_rows(Scanner *scanner) {
    const int first = peek(scanner, after_spaces(scanner, 1));
    return first == '{' || first == ']' || first == END;
}

/* As a list of conversations does. */
static bool opens_lists(Scanner *scanner) {
    const size_t inner = after_spaces(scanner, 1);
    return peek(scanner, inner) == '[' && peek(scanner, after_spaces(scanner, inner + 1)) == '{';
}

/* Passes what stands between rows. Files that were joined with cat have byte order marks there, and old
 * Windows programs end a file with Ctrl-Z. */
static int skip_to_row(Scanner *scanner) {
    JsonRows *rows = scanner->rows;
    for (;;) {
        const int byte = peek(scanner, 0);
        if (is_space(byte)) {
            input_consume(rows->input, 1);
            rows->indent = byte == '\n' ? 0 : rows->indent + !rows->is_mid_line;
            rows->is_mid_line &= byte != '\n';
        } else if (byte == 0xEF && peek(scanner, 1) == 0xBB && peek(scanner, 2) == 0xBF) {
            input_consume(rows->input, 3);
        } else if (byte == ',' || (byte == 0x1A && peek(scanner, 1) == END)) {
            consume(scanner, 1);
        } else if (rows->in_array ? byte == ']' : byte == '[' && opens_rows(scanner)) {
            rows->in_array = !rows->in_array;
            rows->list_number += rows->in_array;
            consume(scanner, 1);
        } else if (!rows->in_array &&
                   (rows->in_outer_array ? byte == ']' : byte == '[' && opens_lists(scanner))) {
            rows->in_outer_array = !rows->in_outer_array;
            consume(scanner, 1);
        } else {
            return byte;
        }
    }
}

/* Moves *at from a string's opening quote to its closing one. False at the end of the line. */
static bool pass_string(Scanner *scanner, size_t *at) {
    const InputWindow *window = scanner->window;
    for (bool is_escaped = false;;) {
        /* Letters are passed without a call for each. */
        size_t next = *at + 1;
        while (!is_escaped && next < window->size && window->data[next] != '"' &&
               window->data[next] != '\\' && window->data[next] != '\n')
            next++;
        *at = next - 1;
        const int byte = peek(scanner, ++*at);
        if (byte == END || byte == '\n' || (byte == '"' && !is_escaped))
            return byte == '"';
        is_escaped = byte == '\\' && !is_escaped;
    }
}

/* Sets *size to that of the value at the start of the window. False if it has no end: then *size is how far
 * it made sense. */
static bool measure_value(Scanner *scanner, size_t *size) {
    int depth = 0, previous = '[';
    for (*size = 0; depth <= scanner->limits.depth; ++*size) {
        const int byte = peek(scanner, *size);
        const bool takes_value = previous == '[' || previous == ',' || previous == ':';
        if (byte == END || (byte == '"' && !pass_string(scanner, size)))
            return false;
        /* The next row has begun, so a row that was cut short never swallows the rest of the file. */
        if (byte == '{' && !takes_value && scanner->window->data[*size - 1] == '\n')
            return false;
        if (depth == 0 && *size > 0 && (byte == ',' || byte == ']' || byte == '\n'))
            return true;
        depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        if (depth <= 0 && (byte == '}' || byte == ']')) {
            ++*size;
            return true;
        }
        previous = is_space(byte) ? previous : byte;
    }
    return false;
}

/* Parses the start of the window. On failure rows->line is the line of the fault. */
static const cJSON *parse(Scanner *scanner, Arena *arena, size_t size) {
    JsonRows *rows = scanner->rows;
    const char *text = scanner->window->data;
    rows->line = scanner->window->line;
    if (text[0] != '{') {
        enum { SHOWN_SIZE = 24 };
        const size_t shown = utf8_valid_size(text, MIN(MIN(size, strcspn(text, "\r\n")), (size_t)SHOWN_SIZE));
        error_input(scanner->error, "a row must be a JSON object, and this one starts with `%.*s`",
                    (int)shown, text);
        return NULL;
    }
    JsonNotes notes = {0};
    const cJSON *row = json_parse_within(arena, text, size, scanner->limits, &notes, scanner->error);
    for (size_t at = 0; !row && at < notes.error_byte && at + 1 < size; at++)
        rows->line += text[at] == '\n';
    if (row && notes.lone_surrogates && !rows->lone_surrogates)
        rows->first_surrogate_line = rows->line;
    rows->lone_surrogates += row ? notes.lone_surrogates : 0;
    return row;
}

/* The size of a bad row outside an array: one line, or if the row is pretty-printed, the lines that are
 * indented further, or start with a key or a closing bracket. */
static size_t measure_bad_row(Scanner *scanner) {
    size_t end = line_end(scanner, 0, SIZE_MAX);
    const bool is_pretty = peek(scanner, 0) == '{' && after_spaces(scanner, 1) > end;
    while (peek(scanner, 0) == '{' && peek(scanner, end) != END) {
        const size_t next = after_spaces(scanner, end);
        const int byte = peek(scanner, next);
        size_t indent = 0;
        while (scanner->window->data[next - indent - 1] != '\n')
            indent++;
        const bool is_inner = indent > scanner->rows->indent;
        if (byte == END || (byte == '{' ? !(is_pretty && is_inner) : !(is_pretty || is_inner)))
            break;
        end = line_end(scanner, next, SIZE_MAX);
    }
    return end;
}

static const cJSON *read_element(Scanner *scanner, Arena *arena) {
    size_t size = 0;
    const bool has_end = measure_value(scanner, &size);
    if (scanner->failed)
        return NULL;
    const cJSON *row = parse(scanner, arena, size);
    if (has_end)
        consume(scanner, size);
    else
        error_set(scanner->error, "%s:%" PRId64 ": %s; fix it, since the rest of the array cannot be read",
                  scanner->rows->name, scanner->rows->line, scanner->error->message);
    return row;
}

static const cJSON *read_loose_row(Scanner *scanner, Arena *arena) {
    /* As a rule the row is the line, and needs no scan. A longer line may be many rows. */
    enum { USUAL_LINE_SIZE = 1024 * 1024 };
    const cJSON *row = NULL;
    size_t size = 0;
    if (!scanner->rows->is_mid_line) {
        size = line_end(scanner, 0, USUAL_LINE_SIZE);
        row = scanner->failed ? NULL : parse(scanner, arena, size);
    }
    if (!row && peek(scanner, 0) == '{' && measure_value(scanner, &size) && !scanner->failed)
        row = parse(scanner, arena, size);
    if (!row) {
        size = measure_bad_row(scanner);
        row = scanner->failed ? NULL : parse(scanner, arena, size);
    }
    consume(scanner, size);
    return row;
}

/* A study's export has an item with all that was ever said of it on one line, and a whole plan on another. */
static void make_room_for_export(Scanner *scanner) {
    enum { HEAD_SIZE = 1024 };
    static const char record[] = "{\"record\":\"", item[] = "{\"id\":\"", uid[] = "\",\"uid\":\"";
    const size_t size = MIN(line_end(scanner, 0, HEAD_SIZE), (size_t)HEAD_SIZE);
    const char *head = scanner->window->data;
    if (string_starts(head, record) || (string_starts(head, item) && memmem(head, size, uid, strlen(uid)))) {
        scanner->limits = JSON_EXPORTED_LIMITS;
        input_limit_rows(scanner->rows->input, INPUT_EXPORTED_ROW_LIMIT_BYTE);
    }
}

/* An evaluation tool saves a whole run as one object, and each starts it in its own way. */
static void make_room_for_run(Scanner *scanner) {
    enum { HEAD_SIZE = 128 };
    static const char *const keys[] = {"\"evalId\"", "\"eval\"", "\"testRunData\"", "\"testFile\"",
                                       "\"testCases\""};
    const size_t size = MIN(scanner->window->size, (size_t)HEAD_SIZE);
    for (size_t i = 0; scanner->rows->line == 0 && i < COUNT_OF(keys); i++) {
        if (memmem(scanner->window->data, size, keys[i], strlen(keys[i]))) {
            scanner->limits.values = SIZE_MAX;
            input_limit_rows(scanner->rows->input, INPUT_EXPORTED_ROW_LIMIT_BYTE);
        }
    }
}

bool json_rows_next(JsonRows *rows, Arena *arena, const cJSON **row, Error *error) {
    Scanner scanner = {
        .rows = rows, .window = input_window(rows->input), .error = error, .limits = JSON_ROW_LIMITS};
    input_limit_rows(rows->input, INPUT_ROW_LIMIT_BYTE);
    *row = NULL;
    const int first = skip_to_row(&scanner);
    if (scanner.failed)
        return false;
    if (first == END)
        return !(rows->in_array || rows->in_outer_array) ||
               error_set(error, "%s:%" PRId64 ": the array has no closing ]; check that the file is complete",
                         rows->name, scanner.window->line);
    if (!rows->in_array && !rows->is_mid_line) {
        make_room_for_export(&scanner);
        make_room_for_run(&scanner);
    }
    *row = rows->in_array ? read_element(&scanner, arena) : read_loose_row(&scanner, arena);
    if (*row && scanner.limits.values != SIZE_MAX && cJSON_GetArraySize(*row) > GRID_COLUMN_LIMIT) {
        *row = NULL;
        return error_input(error, "the row has more than the limit of 16,384 keys");
    }
    return *row != NULL;
}
