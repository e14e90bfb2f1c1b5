/* Unpacks and decodes a source, a chunk at a time. */
#include "assay/formats/io/input.h"

#include "assay/base/strings.h"
#include "assay/text/encoding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_SIZE = 64 * 1024, GZIP_WINDOW_BITS = 16 + MAX_WBITS };
/* Only a short line that is repeated exactly packs so well: a prompt on every row stays below 200. */
enum { GZIP_RATIO_LIMIT = 300, GZIP_FREE_BYTE = 128 * 1024 * 1024, GZIP_DOUBT_BYTE = 128 * 1024 };

struct Input {
    SourceCursor cursor;
    const Progress *progress;

    bool is_gzip, in_member;
    z_stream gzip;
    char packed[CHUNK_SIZE];
    int64_t unpacked_byte;

    Buffer bytes; /* unpacked, and not yet decoded */
    bool bytes_ended;
    const char *encoding; /* NULL while all has been ASCII */
    Decoder *decoder;     /* NULL for UTF-8, so that a bad byte spoils one row and not the file */
    bool has_started;

    Buffer text; /* the window is its end */
    InputWindow window;
    size_t row_limit_byte;
    bool has_fault; /* the decoder's, held back until the text before it has been used */
    Error fault;
};

static const char *name_of(const Input *input) {
    return input->cursor.source->name;
}

/* --- Bytes --- */

static bool read_packed(Input *input, Error *error) {
    size_t size = sizeof input->packed;
    if (!source_read(&input->cursor, input->packed, &size, error))
        return false;
    input->gzip.next_in = (Bytef *)input->packed;
    input->gzip.avail_in = (uInt)size;
    input->bytes_ended = size == 0;
    return size > 0 || !input->in_member ||
           error_set(error, "%s: the gzip file is cut short; copy or download it again", name_of(input));
}

/* A gzip file may be several members in a row, and tapes and some servers pad it with zeroes. */
static bool unpack(Input *input, char *data, size_t *size, Error *error) {
    z_stream *gzip = &input->gzip;
    gzip->next_out = (Bytef *)data;
    gzip->avail_out = (uInt)*size;
    *size = 0;
    if (gzip->avail_in == 0 && !read_packed(input, error))
        return false;
    for (; !input->in_member && gzip->avail_in && *gzip->next_in == 0; gzip->avail_in--)
        gzip->next_in++;
    if (gzip->avail_in == 0)
        return true;
    const int status = inflate(gzip, Z_NO_FLUSH);
    *size = (size_t)((char *)gzip->next_out - data);
    input->unpacked_byte += (int64_t)*size;
    input->in_member = status != Z_STREAM_END;
    if (status == Z_OK || (status == Z_STREAM_END && inflateReset(gzip) == Z_OK))
        return true;
    return error_set(error, "%s: the gzip file is damaged (%s); copy or download it again", name_of(input),
                     string_or(gzip->msg, zError(status)));
}

static bool packs_too_well(const Input *input) {
    return input->unpacked_byte > GZIP_RATIO_LIMIT * (input->cursor.offset_byte - input->gzip.avail_in);
}

static bool check_packing(const Source *source, Error *error) {
    return !source->packing->is_past_limit ||
           error_set(
               error,
               "%s: it unpacks to more than %d MB and %d times its size, the limit for gzip; if that is "
               "meant, unpack it first",
               source->name, GZIP_FREE_BYTE >> 20, GZIP_RATIO_LIMIT);
}

/* Importing 128 MB of tiny rows takes minutes, and unpacking them a moment. So a doubtful file is unpacked a
 * second time, into nothing, until it is cleared or past the limit. Damage is left for the reading to find.
 */
static bool check_ratio(Input *input, Error *error) {
    Compression *packing = input->cursor.source->packing;
    if (input->unpacked_byte <= MAX(packing->cleared_byte, GZIP_DOUBT_BYTE) || !packs_too_well(input))
        return true;
    Input *scout = input_open(input->cursor.source, NULL, NULL, error);
    if (!scout)
        return false;
    const int64_t enough_byte = 2 * input->unpacked_byte;
    char *nowhere = buffer_reserve(&scout->bytes, CHUNK_SIZE);
    bool is_past = false, is_sound = true;
    while (is_sound && !is_past && !scout->bytes_ended &&
           (scout->unpacked_byte < enough_byte || packs_too_well(scout))) {
        is_sound = unpack(scout, nowhere, &(size_t){CHUNK_SIZE}, error);
        is_past = scout->unpacked_byte > GZIP_FREE_BYTE && packs_too_well(scout);
    }
    *packing = (Compression){is_past ? 0 : scout->unpacked_byte, is_past};
    input_close(scout);
    return check_packing(input->cursor.source, error);
}

static bool fill_bytes(Input *input, Error *error) {
    while (input->bytes.size < CHUNK_SIZE && !input->bytes_ended) {
        size_t size = CHUNK_SIZE;
        char *data = buffer_reserve(&input->bytes, size);
        if (!(input->is_gzip ? unpack(input, data, &size, error)
                             : source_read(&input->cursor, data, &size, error)))
            return false;
        input->bytes_ended |= !input->is_gzip && size == 0;
        buffer_set_size(&input->bytes, input->bytes.size + size);
    }
    return check_ratio(input, error);
}

/* --- Text --- */

static size_t ascii_size(const char *data, size_t size) {
    const uint64_t high_bits = 0x8080808080808080U;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, data + at, sizeof word);
        if (word & high_bits)
            break;
    }
    while (at < size && (unsigned char)data[at] < 0x80)
        at++;
    return at;
}

static int64_t count_lines(const char *data, size_t size) {
    int64_t count = 0;
    const char *const end = data + size;
    for (const char *at = memchr(data, '\n', size); at; at = memchr(at + 1, '\n', (size_t)(end - at - 1)))
        count++;
    return count;
}

static bool use_encoding(Input *input, const char *encoding, Error *error) {
    input->encoding = encoding;
    if (strcasecmp(encoding, "UTF-8") == 0 || strcasecmp(encoding, "UTF8") == 0)
        return true;
    input->decoder = decoder_open(encoding, error);
    return input->decoder != NULL;
}

/* Sets *size to how many of the bytes can be decoded now. ASCII says nothing about the encoding, and the
 * first accent may be far into the file, so the choice waits until it heads a whole chunk. */
static bool choose_encoding(Input *input, size_t *size, Error *error) {
    enum { CONTEXT_SIZE = 256 };
    const char *data = buffer_string(&input->bytes);
    const size_t plain = ascii_size(data, *size);
    const bool is_wide = !input->has_started && memchr(data, 0, MIN(*size, (size_t)CONTEXT_SIZE));
    if (!is_wide && (plain == *size || plain > CONTEXT_SIZE)) {
        *size = plain == *size ? plain : plain - CONTEXT_SIZE;
        return true;
    }
    bool is_guess = false;
    const char *encoding = encoding_detect(data, *size, input->bytes_ended, &is_guess);
    if (!encoding) {
        /* The text before it is still given, so that a file in no format is known for that. */
        input->has_fault = true;
        error_format(&input->fault, ERROR_FAILURE,
                     "the text is not UTF-8, and its encoding cannot be detected; name it with --option "
                     "encoding=NAME (such as windows-1252, windows-1251, GB18030, Shift_JIS or EUC-KR), or "
                     "save the file as UTF-8");
        *size = plain;
        return true;
    }
    if (is_guess)
        progress_warn(input->progress,
                      "%s is not UTF-8, and was read as %s; if that is wrong, pass --option encoding=NAME",
                      name_of(input), encoding);
    return use_encoding(input, encoding, error);
}

static bool decode(Input *input, Error *error) {
    static const char mark[] = "\xEF\xBB\xBF";
    size_t size = input->bytes.size;
    if (!input->encoding && !choose_encoding(input, &size, error))
        return false;
    const char *data = buffer_string(&input->bytes);
    if (input->decoder) {
        input->has_fault =
            !decoder_feed(input->decoder, data, size, input->bytes_ended, &input->text, &input->fault);
    } else {
        const size_t skipped = !input->has_started && string_starts(data, mark) ? strlen(mark) : 0;
        buffer_add(&input->text, data + skipped, size - skipped);
    }
    input->has_started = true;
    buffer_consume(&input->bytes, size);
    return true;
}

bool input_more(Input *input, Error *error) {
    InputWindow *window = &input->window;
    if (input->has_fault)
        return error_set(error, "%s:%" PRId64 ": %s", name_of(input),
                         window->line + count_lines(window->data, window->size), input->fault.message);
    if (window->size > input->row_limit_byte)
        return error_set(error, "%s:%" PRId64 ": the row is larger than the limit of %zu MB; split it up",
                         name_of(input), window->line, input->row_limit_byte >> 20);
    if (input->text.size > window->size)
        buffer_consume(&input->text, input->text.size - window->size);
    /* A packed file can hold gigabytes without a row, so Ctrl-C is heard here too. */
    const bool ok =
        progress_advance(NULL, NULL, 0, 0, error) && fill_bytes(input, error) && decode(input, error);
    window->data = buffer_string(&input->text);
    window->size = input->text.size;
    window->is_last = input->bytes_ended && input->bytes.size == 0 && !input->has_fault;
    return ok;
}

void input_consume(Input *input, size_t size) {
    input->window.line += count_lines(input->window.data, size);
    input->window.data += size;
    input->window.size -= size;
}

void input_limit_rows(Input *input, size_t limit_byte) {
    input->row_limit_byte = limit_byte;
}

bool input_next_line(Input *input, InputLine *line, Error *error) {
    const InputWindow *window = &input->window;
    size_t size = 0;
    for (;;) {
        while (size < window->size && window->data[size] != '\n' && window->data[size] != '\r')
            size++;
        if (window->is_last || size + (size < window->size && window->data[size] == '\r') < window->size)
            break;
        if (!input_more(input, error))
            return false;
    }
    *line = (InputLine){window->size ? window->data : NULL, size, line->number + 1};
    input_consume(input, MIN(size + 1 + string_starts(window->data + size, "\r\n"), window->size));
    return true;
}

const char *input_fault(const Input *input) {
    return input->has_fault ? input->fault.message : NULL;
}

const InputWindow *input_window(const Input *input) {
    return &input->window;
}

/* --- Opening and closing --- */

static bool notice_gzip(Input *input, Error *error) {
    char magic[2] = {0};
    size_t size = sizeof magic;
    if (!source_read(&input->cursor, magic, &size, error))
        return false;
    input->cursor.offset_byte = 0;
    if (memcmp(magic, "\x1F\x8B", sizeof magic) != 0)
        return true;
    input->is_gzip = inflateInit2(&input->gzip, GZIP_WINDOW_BITS) == Z_OK;
    return input->is_gzip || error_set(error, "%s: there is no memory to unpack it", name_of(input));
}

Input *input_open(const Source *source, const char *encoding, const Progress *progress, Error *error) {
    Input *input = memory_new(1, sizeof *input);
    input->progress = progress;
    encoding = source->container ? "UTF-8" : encoding;
    input->row_limit_byte = INPUT_ROW_LIMIT_BYTE;
    input->window = (InputWindow){.data = "", .line = 1};
    if (source_open(source, &input->cursor, error) && check_packing(source, error) &&
        notice_gzip(input, error) && (!encoding || use_encoding(input, encoding, error)))
        return input;
    input_close(input);
    return NULL;
}

void input_close(Input *input) {
    if (!input)
        return;
    if (input->is_gzip)
        (void)inflateEnd(&input->gzip);
    source_close(&input->cursor);
    decoder_close(input->decoder);
    buffer_free(&input->bytes);
    buffer_free(&input->text);
    free(input);
}

int64_t input_offset_byte(const Input *input) {
    return input->cursor.offset_byte;
}

const char *input_describe(Arena *arena, const Input *input) {
    if (input->cursor.source->container)
        return input->cursor.source->container;
    return arena_printf(arena, "%s%s", string_or(input->encoding, "UTF-8"), input->is_gzip ? ", gzip" : "");
}
