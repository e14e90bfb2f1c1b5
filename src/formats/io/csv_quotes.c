/* Follows the quotes in delimited text. */
#include "csv_quotes.h"

#include "assay/formats/io/input.h"

#include <inttypes.h>
#include <string.h>

void quotes_scan(QuoteScan *scan, const char *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (scan->place == IN_QUOTES) {
            const char *quote = memchr(data + i, '"', size - i);
            if (!quote)
                return;
            i = (size_t)(quote - data);
            scan->place = AFTER_QUOTE;
        } else if (data[i] == scan->separator || data[i] == '\n' || data[i] == '\r') {
            scan->place = AT_CELL_START;
        } else if (scan->place != IN_PLAIN_CELL && !(scan->is_padded && data[i] == ' ')) {
            scan->has_doubled |= scan->place == AFTER_QUOTE && data[i] == '"';
            scan->has_stray |= scan->place == AFTER_QUOTE && data[i] != '"';
            scan->place = data[i] == '"' ? IN_QUOTES : IN_PLAIN_CELL;
        }
    }
}

static size_t count_tabs(const InputLine *line) {
    size_t count = 0;
    for (size_t i = 0; i < line->size; i++)
        count += line->data[i] == '\t';
    return count;
}

bool quotes_are_text(const Source *source, const char *encoding, bool is_padded, bool *are_text,
                     Error *error) {
    Input *input = input_open(source, encoding, NULL, error);
    if (!input)
        return false;
    QuoteScan scan = {.separator = '\t', .is_padded = is_padded};
    InputLine line = {0};
    size_t row_tabs = 0;
    /* The first line of the open cell while each of its lines is a whole row, and of such a cell that ended.
     */
    int64_t opened = 0, doubtful = 0;
    bool was_doubled = false;
    /* Any fault is left for the reading to find. */
    for (Error ignored; !was_doubled && input_next_line(input, &line, &ignored) && line.data;) {
        const bool was_open = scan.place == IN_QUOTES, had_stray = scan.has_stray;
        const size_t tabs = count_tabs(&line);
        row_tabs = MAX(row_tabs, was_open ? 0 : tabs);
        scan.has_stray = scan.has_doubled = false;
        quotes_scan(&scan, line.data, line.size);
        quotes_scan(&scan, "\n", 1);
        was_doubled = scan.has_doubled && !scan.has_stray && scan.place != IN_QUOTES;
        scan.has_stray |= had_stray;
        opened = tabs == 0 || tabs != row_tabs ? 0 : was_open ? opened : line.number;
        if (was_open && scan.place != IN_QUOTES && !doubtful)
            doubtful = opened;
    }
    input_close(input);
    *are_text = !was_doubled && (scan.has_stray || (scan.place == IN_QUOTES && opened));
    return *are_text || was_doubled || !doubtful ||
           error_set(error,
                     "%s:%" PRId64
                     ": a quote here may open a cell of several lines (--option quotes=yes), or "
                     "be text, with a row on each line (--option quotes=no); say which",
                     source->name, doubtful);
}
