/* Which column of a user's own row holds which field: by its usual names, or by a path from --map. */
#pragma once

#include "assay/formats/io/sheet.h"

typedef enum {
    FIELD_ID,
    FIELD_SET,
    FIELD_LANG,
    FIELD_QUESTION,
    FIELD_SOURCE,
    FIELD_OUTPUT,
    FIELD_REFERENCES,
    FIELD_CANDIDATES,
    FIELD_PROMPT,
    FIELD_SPANS,
    FIELD_COUNT
} ColumnField;

/* An export for a tool that shows the source has "" for a missing one, and this key beside an empty one. */
#define KEY_SOURCE_IS_EMPTY "source_is_empty"

/* As --map and the native format spell it. */
const char *field_name(ColumnField field);
/* The field that a column's name usually means, or FIELD_COUNT. */
ColumnField field_of_column(Arena *arena, const char *name);
/* The field that a name which is no usual one suggests, as "gpt4_answer" does; or FIELD_COUNT. The first
 * remembers the answers of the second. */
ColumnField column_hint(Arena *arena, const char *name);
ColumnField column_search_hint(Arena *arena, const char *name);
/* In lower case: "llmAnswer_2" gives llm, answer and 2. */
StringList column_words(Arena *arena, const char *name);
/* `among` has a space on each side of each word. */
bool column_word_is(const char *word, const char *among);
/* Whether a name ends or starts with a language, as "answer_ja" does. */
bool column_names_language(Arena *arena, const char *name);
/* Whether a cell is running text, and so no name or label. */
bool column_is_prose(const char *text);
/* Whether it is a file's name or a URL. */
bool column_is_address(const char *text);

typedef struct {
    const char *path[FIELD_COUNT];   /* NULL where the row has no such column */
    const cJSON *value[FIELD_COUNT]; /* NULL also where it is null */
    bool is_mapped[FIELD_COUNT];
    cJSON *rest;  /* an object with what no field took, and what was mapped to meta.KEY */
    cJSON *extra; /* an object with what the map's other keys found, such as "messages" and "score.NAME" */
    bool is_complete; /* the names of the columns were not asked */
} Columns;

/* A layout's paths, for the fields that --map leaves open. */
typedef struct {
    Options map;
    bool is_complete;      /* what they do not find is absent, whatever the columns are called */
    const cJSON *document; /* where $ starts; or NULL */
} ColumnDefaults;

/* The member that `@usual` stands for in a path, or NULL. */
cJSON *column_find_usual(Arena *arena, const cJSON *object, const char *usual);

/* Usage error for a field that is none. `others` are further keys, with spaces between; in one such as
 * "score.NAME", any name may follow the dot. */
bool columns_check_map(const Options *map, const char *others, Error *error);
/* Two columns with an equal claim to a field are a failure that asks for --map. */
bool columns_assign(const Reading *reading, Arena *arena, const cJSON *row, Columns *columns, Error *error);
bool columns_assign_with(const Reading *reading, Arena *arena, const cJSON *row,
                         const ColumnDefaults *defaults, Columns *columns, Error *error);
/* Fails, with the --map for each reading, where the other columns or the values make another one likely. */
bool columns_check_doubts(const Reading *reading, Arena *arena, const Columns *columns, Error *error);
/* That failure, for two columns. */
bool columns_ask(const Reading *reading, ColumnField field, const char *one, const char *other, Error *error);

/* In these two, `sheet` is NULL for a row of JSON. */
/* The list that is written into a cell, or else the value as it is, which may be NULL. */
const cJSON *columns_unpack(const Sheet *sheet, Arena *arena, const cJSON *value, ColumnField field);
/* Puts the list in the place of a source, references or candidates that Python printed, in a cell or in a
 * string of JSON. ERROR_INPUT for one that cannot be read. */
bool columns_unpack_lists(const Sheet *sheet, Arena *arena, Columns *columns, Error *error);
/* All fields but the spans, and the rest as metadata. ERROR_INPUT. */
bool columns_read_item(const Sheet *sheet, Arena *arena, const Columns *columns, Item *item, Error *error);
