/* cJSON behind guards, with its trees owned by arenas. */
#pragma once

#include "assay/base/buffer.h"

#include <cJSON.h>

#define JSON_DEPTH_LIMIT 200

/* A parsed value takes about 80 bytes, however short its text. */
typedef struct {
    int depth;
    size_t values;
} JsonLimits;
/* A row of a user's file. A study wraps a row's parts in a few more levels and adds to them, so what it
 * exports must get more room, and what it stores more again. */
#define JSON_ROW_LIMITS ((JsonLimits){JSON_DEPTH_LIMIT, 5000000})
#define JSON_EXPORTED_LIMITS ((JsonLimits){JSON_DEPTH_LIMIT + 16, SIZE_MAX})
#define JSON_STORED_LIMITS ((JsonLimits){JSON_DEPTH_LIMIT + 32, SIZE_MAX})

/* Runs over the children of an array or object, which may be NULL. */
#define JSON_EACH(element, parent)                                                                           \
    for (const cJSON *element = json_first(parent); (element); (element) = (element)->next) /* NOLINT */

typedef struct {
    size_t error_byte;      /* on failure: where the fault is */
    size_t lone_surrogates; /* how many became U+FFFD */
} JsonNotes;

/* Parses exactly one value; `notes` may be NULL. Unlike plain cJSON it keeps \u0000 (see utf8.h),
 * keeps a long integer as a raw node, reads NaN and Infinity as null and a lone surrogate as U+FFFD,
 * and refuses invalid UTF-8, bad escapes and trailing text. NULL with ERROR_INPUT on failure. */
cJSON *json_parse(Arena *arena, const char *text, size_t size, JsonNotes *notes, Error *error);
/* The same, where json_parse takes JSON_DEPTH_LIMIT levels and any number of values. */
cJSON *json_parse_within(Arena *arena, const char *text, size_t size, JsonLimits limits, JsonNotes *notes,
                         Error *error);
/* Reads a file that holds one object, after any byte order mark. NULL on failure; the error names the file.
 */
cJSON *json_read_object(Arena *arena, const char *path, Error *error);

/* Appends compact JSON. A number is written in the fewest digits that read back the same. */
void json_write(Buffer *buffer, const cJSON *value);
void json_write_string(Buffer *buffer, const char *string);
/* Writes null for NaN and the infinities. */
void json_write_number(Buffer *buffer, double number);
/* Writes `"key":`, after a comma unless the buffer ends with the opening brace. */
void json_write_key(Buffer *buffer, const char *key);
/* Writes a comma unless the buffer ends with the opening bracket. */
void json_write_comma(Buffer *buffer);
/* Writes the key and the string, or nothing if the string is NULL. */
void json_write_member(Buffer *buffer, const char *key, const char *string);
const char *json_text(Arena *arena, const cJSON *value);

/* A new root that the arena owns. What is added to it with cJSON's own functions goes with it. */
cJSON *json_new_object(Arena *arena);
cJSON *json_new_array(Arena *arena);
/* A deep copy as a new root; NULL gives NULL. */
cJSON *json_copy(Arena *arena, const cJSON *value);
/* Adds `value`, which no tree or arena may own yet, in place of any member of that name. */
void json_set(cJSON *object, const char *key, cJSON *value);
void json_set_copy(cJSON *object, const char *key, const cJSON *value);
/* Does nothing if the string is NULL. */
void json_set_string(cJSON *object, const char *key, const char *string);
/* Adds an empty object to the array, and returns it. */
cJSON *json_append_object(cJSON *array);
/* Puts the members of every object in byte order of their keys. */
void json_sort_keys(cJSON *value);

/* These take NULL and values of the wrong type. json_get treats a null member as absent. */
const cJSON *json_first(const cJSON *parent);
const cJSON *json_get(const cJSON *object, const char *key);
const char *json_get_string(const cJSON *object, const char *key);
double json_get_number(const cJSON *object, const char *key, double fallback);
/* False unless the value is a whole number from low to high. */
bool json_integer(const cJSON *value, int32_t low, int32_t high, int32_t *integer);
/* A string as it is, and a number or boolean as JSON spells it; NULL for anything else. */
const char *json_scalar(Arena *arena, const cJSON *value);
/* The scalars of an array, or the one scalar given. */
StringList json_strings(Arena *arena, const cJSON *value);
