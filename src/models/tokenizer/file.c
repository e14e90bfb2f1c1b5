/* Reads tokenizer.json. Its tokens and merges are nearly all of it, and as a tree they would take ten times
 * the file's size, so they go straight into the vocabulary and only the rest is parsed as JSON. */
#include "stages.h"
#include "vocabulary.h"

#include "assay/base/files.h"
#include "assay/base/utf8.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A place in the file, which ends with a zero byte. */
typedef struct {
    const char *file, *at;
    Buffer string;
} Reader;

/* A value that is left out of the tree. */
typedef struct {
    const char *start, *end; /* NULL if the file lacks it */
    size_t count;            /* of its elements, or one more */
} Bulk;

static char peek(Reader *reader) {
    while (*reader->at == ' ' || *reader->at == '\n' || *reader->at == '\r' || *reader->at == '\t')
        reader->at++;
    return *reader->at;
}

static bool take(Reader *reader, char byte) {
    const bool is_there = peek(reader) == byte;
    reader->at += is_there;
    return is_there;
}

static bool damaged(const Reader *reader, const char *part, Error *error) {
    if (!*reader->at)
        return error_set(error, "the file is cut short");
    return error_set(error, "%s is damaged at byte %zu", part, (size_t)(reader->at - reader->file));
}

/* The closing quote of the string that goes on at `at`, or the end of the file. */
static const char *string_end(const char *at, bool *has_escapes) {
    for (; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1]) {
            *has_escapes = true;
            at++;
        }
    }
    return at;
}

/* Appends the string's contents to reader->string. */
static bool take_string(Reader *reader) {
    if (!take(reader, '"'))
        return false;
    bool has_escapes = false;
    const char *start = reader->at, *end = string_end(start, &has_escapes);
    reader->at = end;
    if (!take(reader, '"'))
        return false;
    if (!has_escapes) {
        buffer_add(&reader->string, start, (size_t)(end - start));
        return true;
    }
    Arena arena = {0};
    Error ignored;
    const cJSON *string = json_parse(&arena, start - 1, (size_t)(end - start) + 2, NULL, &ignored);
    const bool ok = string != NULL;
    if (ok)
        buffer_add_string(&reader->string, string->valuestring);
    arena_free(&arena);
    return ok;
}

/* Rounds as the library's parser does: the digits to a double, and then once more for the power of ten. The
 * last bit of a score decides between spellings that would tie, such as those of a row of dots. */
static bool take_number(Reader *reader, double *number) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const bool is_negative = take(reader, '-');
    const char *start = reader->at, *point = NULL;
    uint64_t digits = 0;
    for (; isdigit((unsigned char)*reader->at) || (*reader->at == '.' && !point); reader->at++) {
        if (*reader->at == '.')
            point = reader->at;
        else
            digits = digits * 10 + (uint64_t)(*reader->at - '0');
    }
    if (!isdigit((unsigned char)*start))
        return false;
    if (reader->at - start > 20 || *reader->at == 'e' || *reader->at == 'E') {
        char *end = NULL;
        *number = strtod(start, &end);
        reader->at = end;
    } else {
        *number = (double)digits / powers[point ? reader->at - point - 1 : 0];
    }
    *number = is_negative ? -*number : *number;
    return isfinite(*number);
}

/* Moves to the comma or bracket after a value, without checking what is in it. */
static Bulk skip_value(Reader *reader) {
    Bulk bulk = {.start = reader->at, .count = 1};
    bool has_escapes = false;
    const char *at = reader->at;
    for (size_t depth = 0; *at && (depth || (*at != ',' && *at != '}' && *at != ']')); at += *at != '\0') {
        if (*at == '"')
            at = string_end(at + 1, &has_escapes);
        else if (*at == '[' || *at == '{')
            depth++;
        else if (*at == ']' || *at == '}')
            depth--;
        else
            bulk.count += *at == ',' && depth == 1;
    }
    bulk.end = reader->at = at;
    return bulk;
}

static bool take_key(Reader *reader) {
    buffer_set_size(&reader->string, 0);
    return take_string(reader) && take(reader, ':');
}

/* Finds the "vocab" and "merges" of "model". Any fault on the way is left for the parser to report. */
static void find_bulk(Reader *reader, Bulk *tokens, Bulk *merges) {
    bool is_in_model = false;
    for (bool has_more = take(reader, '{'); has_more && take_key(reader);) {
        const char *key = buffer_string(&reader->string);
        if (!is_in_model && strcmp(key, "model") == 0) {
            has_more = is_in_model = take(reader, '{');
            continue;
        }
        const Bulk value = skip_value(reader);
        if (is_in_model && strcmp(key, "vocab") == 0)
            *tokens = value;
        if (is_in_model && strcmp(key, "merges") == 0)
            *merges = value;
        has_more = take(reader, ',');
    }
}

static const cJSON *parse_without(Arena *arena, const Buffer *file, Bulk first, Bulk second, Error *error) {
    const bool is_swapped = first.start && second.start && second.start < first.start;
    const Bulk gaps[] = {is_swapped ? second : first, is_swapped ? first : second};
    Buffer rest = {0};
    const char *at = buffer_string(file), *end = at + file->size;
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        if (!gaps[i].start)
            continue;
        buffer_add(&rest, at, (size_t)(gaps[i].start - at));
        buffer_add_string(&rest, "[]");
        at = gaps[i].end;
    }
    buffer_add(&rest, at, (size_t)(end - at));
    const cJSON *json = json_parse(arena, buffer_string(&rest), rest.size, NULL, error);
    buffer_free(&rest);
    return json;
}

/* Takes `"token": id`, or for Unigram `["token", score]`. */
static bool take_token(Arena *arena, Reader *reader, bool has_score, Vocabulary *vocabulary) {
    double number = 0;
    buffer_set_size(&reader->string, 0);
    if (has_score) {
        if (!take(reader, '[') || !take_string(reader) || !take(reader, ',') ||
            !take_number(reader, &number) || !take(reader, ']'))
            return false;
        LIST_PUSH(arena, &vocabulary->scores, number);
        number = (double)(vocabulary->scores.count - 1);
    } else if (!take_key(reader) || !take_number(reader, &number)) {
        return false;
    }
    if (number < 0 || number > GREATEST_TOKEN_ID || number != floor(number))
        return false;
    vocabulary_put(arena, vocabulary, &reader->string, (int32_t)number);
    return true;
}

static bool read_tokens(Arena *arena, Reader *reader, Bulk bulk, Vocabulary *vocabulary, Error *error) {
    if (!bulk.start)
        return true;
    reader->at = bulk.start;
    const bool has_scores = take(reader, '[');
    const char closing = has_scores ? ']' : '}';
    bool ok = has_scores || take(reader, '{');
    map_reserve(arena, &vocabulary->ids, bulk.count);
    if (has_scores) {
        vocabulary->scores.items = ARENA_NEW(arena, double, bulk.count);
        vocabulary->scores.capacity = bulk.count;
    }
    for (bool is_first = true; ok && !take(reader, closing); is_first = false)
        ok = (is_first || take(reader, ',')) && take_token(arena, reader, has_scores, vocabulary);
    return ok || damaged(reader, "the vocabulary", error);
}

/* Takes "left right" or ["left", "right"], and leaves the former in reader->string. */
static bool take_merge(Reader *reader, size_t *cut_byte) {
    buffer_set_size(&reader->string, 0);
    const bool is_pair = take(reader, '[');
    if (!take_string(reader))
        return false;
    if (!is_pair) {
        *cut_byte = strcspn(buffer_string(&reader->string), " ");
        return *cut_byte < reader->string.size;
    }
    *cut_byte = reader->string.size;
    buffer_add_byte(&reader->string, ' ');
    return take(reader, ',') && take_string(reader) && take(reader, ']');
}

static bool read_merges(Arena *arena, Reader *reader, Bulk bulk, Vocabulary *vocabulary, Error *error) {
    if (vocabulary->spell != bpe_spell)
        return true;
    if (!bulk.start)
        return error_set(error, "the BPE model has no \"merges\"");
    reader->at = bulk.start;
    map_reserve(arena, &vocabulary->merges, bulk.count);
    bool ok = take(reader, '[');
    for (int32_t rank = 0; ok && !take(reader, ']'); rank++) {
        size_t cut_byte = 0;
        ok = (rank == 0 || take(reader, ',')) && take_merge(reader, &cut_byte);
        if (ok && !vocabulary_put_merge(arena, vocabulary, &reader->string, cut_byte, rank, error))
            return false;
    }
    return ok || damaged(reader, "the list of merges", error);
}

static const cJSON *read_contents(Arena *arena, const Buffer *file, Reader *reader, Vocabulary *vocabulary,
                                  Error *error) {
    Bulk tokens = {0}, merges = {0};
    find_bulk(reader, &tokens, &merges);
    const size_t valid_size = utf8_valid_size(reader->file, file->size);
    if (!*reader->at || valid_size < file->size) {
        /* A cut may fall inside a character. */
        if (valid_size + 4 < file->size)
            reader->at = reader->file + valid_size;
        damaged(reader, "the text", error);
        return NULL;
    }
    const cJSON *json = parse_without(arena, file, tokens, merges, error);
    const bool ok = json && read_tokens(arena, reader, tokens, vocabulary, error) &&
                    vocabulary_configure(vocabulary, json_get(json, "model"), error) &&
                    read_merges(arena, reader, merges, vocabulary, error);
    return ok ? json : NULL;
}

const cJSON *tokenizer_file_read(Arena *arena, const char *path, Vocabulary *vocabulary, Error *error) {
    Buffer file = {0};
    const cJSON *json = NULL;
    if (file_read(path, &file, error)) {
        Reader reader = {.file = buffer_string(&file), .at = buffer_string(&file)};
        json = read_contents(arena, &file, &reader, vocabulary, error);
        if (!json)
            error_format_prefix(error, "%s", path);
        buffer_free(&reader.string);
    }
    buffer_free(&file);
    return json;
}
