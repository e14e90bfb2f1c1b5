/* A source as a stream of text: unpacked, decoded to UTF-8 and counted in lines. A reader looks at a window,
 * asks for more until it holds a whole row, and consumes the row. */
#pragma once

#include "assay/formats/io/source.h"

/* The window never grows much past this, so no row can be larger. */
enum { INPUT_ROW_LIMIT_BYTE = 64 * 1024 * 1024, INPUT_EXPORTED_ROW_LIMIT_BYTE = 1024 * 1024 * 1024 };

typedef struct Input Input;

typedef struct {
    const char *data; /* valid until input_more. Not checked: a UTF-8 file may hold any bytes */
    size_t size;
    int64_t line; /* of its first byte, from 1 */
    bool is_last; /* nothing follows it */
} InputWindow;

/* `encoding` is NULL to have it told from the bytes; a guess is a warning to `progress`. NULL on failure. */
Input *input_open(const Source *source, const char *encoding, const Progress *progress, Error *error);
/* Takes NULL. */
void input_close(Input *input);

/* The text that has been read and not consumed. The pointer lasts as long as the input. */
const InputWindow *input_window(const Input *input);
/* Adds to the window's end, or sets is_last. A failure names the file and is final. */
bool input_more(Input *input, Error *error);
/* Why the text after the window cannot be decoded, without a place; or NULL. */
const char *input_fault(const Input *input);
void input_consume(Input *input, size_t size);
/* In place of INPUT_ROW_LIMIT_BYTE, from now on. */
void input_limit_rows(Input *input, size_t limit_byte);

typedef struct {
    const char *data; /* without its break; NULL at the end. Valid until the input is next used */
    size_t size;
    int64_t number; /* from 1 */
} InputLine;
/* Start with {0}. Moves on to the next line, which ends with LF, CR LF or a lone CR. */
bool input_next_line(Input *input, InputLine *line, Error *error);

/* How far into the source, as it is stored, the reading has come. */
int64_t input_offset_byte(const Input *input);
/* The encoding as far as it is known, with ", gzip" after it for a packed file. */
const char *input_describe(Arena *arena, const Input *input);
