/* What the reader and the writer of entity and context tables share. */
#pragma once

#include "assay/base/map.h"
#include "assay/formats/io/pages.h"
#include "assay/formats/io/sheet.h"

/* What can be said of a row by its cells, by the flags, or by its file's path. */
typedef enum {
    FACT_KIND,
    FACT_LANG,
    FACT_TYPE,
    FACT_CULTURE,
    FACT_TARGET,
    FACT_CONTEXT,
    FACT_FORM,
    FACT_SPORT,
    FACT_COUNT
} Fact;
typedef struct {
    const char *of[FACT_COUNT]; /* NULL where nothing says */
} Facts;

/* As --meta and the metadata spell it. */
const char *fact_name(Fact fact);
/* The usual spelling of a value, or else the value in lower case. NULL for a blank. */
const char *fact_value(Arena *arena, Fact fact, const char *text);
/* Also sets *file to the end of the path, from the outermost folder that says something. */
Facts facts_of_path(Arena *arena, const Source *source, const char **file);
bool culture_is_known(const char *culture);
/* Both take NULL, and give it where there is no one answer. */
const char *culture_of_language(const char *tag);
const char *language_of_culture(const char *culture);

/* Columns are counted from 1 here, and 0 is none. */
typedef struct {
    Sheet sheet;
    size_t label; /* the answers of the rater of --as, where --map names them */
    size_t text, english, sentiment, gender, id, origin;
    size_t facts[FACT_COUNT];
    const char **langs; /* [column - 1]: the tag of a language's column, or NULL */
    size_t lang_count;
    const char *kind, *context; /* what the text's header says, or NULL */
    bool has_answers;           /* a column is for questions or outputs */
} CultureColumns;

/* False if the worksheet has no header that such a table could have. */
bool camellia_find_columns(Arena *arena, const Source *source, const Options *options, const Options *map,
                           size_t tab, CultureColumns *columns);
bool camellia_check_map(const CultureColumns *columns, const Reading *reading, Error *error);

/* What is wrong in one table so far. */
typedef struct {
    Map first_rows; /* of each text */
    int64_t duplicates, first_duplicate, first_original;
} Problems;

/* Each warns, and adds to the item's "problem" metadata. */
void problems_check_mask(const Reading *reading, Item *item, const char *column, const char *text,
                         bool is_translation);
void problems_check_duplicate(Problems *problems, const Reading *reading, Arena *arena, Item *item,
                              int64_t row);
/* Puts the sentiment into a verdict's fields. ERROR_INPUT if it is not near to one. */
bool problems_read_sentiment(const Reading *reading, Arena *arena, const char *cell, bool warns, Item *item,
                             cJSON *fields, Error *error);
void problems_summarise(const Problems *problems, const Reading *reading);

/* Whether an export would give this name to a rater's column. */
bool camellia_is_added_column(const char *name);

/* A column of one rater's answers. */
typedef struct {
    size_t column;
    const char *rater; /* NULL for the one of --as */
    const char *field;
    const char *text_column; /* the language's column that it answers, or NULL for any */
} AnswerColumn;
typedef LIST(AnswerColumn) AnswerColumns;

/* Those that an export added, and only the rater's own under --as. Fails if that rater has none. */
bool answers_find(const Reading *reading, const CultureColumns *columns, AnswerColumns *answers,
                  Error *error);
/* Adds a verdict for each rater who filled in a cell for the row's item, whose text is under `text_column`.
 * ERROR_INPUT. */
bool answers_read(Arena *arena, const AnswerColumns *answers, const StringList *cells,
                  const char *text_column, ImportRow *row, Error *error);
