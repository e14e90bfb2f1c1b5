/* Paths into a row, as --map and the table of layouts write them.
 *
 *   a.b        a member, in any case and with any underscores; a text that holds JSON is opened on the way
 *   [0] [-1]   an entry, from either end; after a condition, among those that meet it
 *   []         every entry, or every member
 *   [k=x,y]    the entries whose k is x or y. Also [k!=x], [k~part], [k!~part], [k] (not empty) and [!k]
 *   @source    the member with a usual name for that field
 *   $.a        starts at the document that the row was taken from
 *   a|b        the first that is not empty
 *   a+b        both, as one text with a hyphen between; it binds least */
#pragma once

#include "assay/base/json.h"

typedef struct {
    cJSON *parent; /* NULL for the row itself, and for what lies outside it */
    cJSON *value;
} PathPlace;
typedef LIST(PathPlace) PathPlaces;

typedef struct {
    const cJSON *value; /* NULL if the path leads nowhere; a list if it went through [] or a condition */
    PathPlaces places;
    const char *taken; /* the alternative that gave the value */
} PathMatch;

/* Borrows from the row. The path and the document may be NULL. */
PathMatch path_find(Arena *arena, const cJSON *row, const cJSON *document, const char *path);
/* The value, unless it is empty. */
const cJSON *path_value(Arena *arena, const cJSON *row, const char *path);
/* That, if it is a text, a number or a boolean. */
const char *path_text(Arena *arena, const cJSON *row, const char *path);
/* Whether there is anything in the value but nulls and empty texts. */
bool path_is_filled(const cJSON *value);
/* The member of this name, however it is spelt; or NULL. */
cJSON *path_member(Arena *arena, const cJSON *object, const char *name);
/* Whether a path starts at the column of this name. */
bool path_starts_at(Arena *arena, const char *path, const char *column);
/* A new root that holds a copy of the text. */
const cJSON *path_text_value(Arena *arena, const char *text);
