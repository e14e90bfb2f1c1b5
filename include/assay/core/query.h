/* The query language of --where and /, parsed into a tree. The store gives it meaning. */
#pragma once

#include "assay/base/memory.h"

typedef enum {
    QUERY_AND, /* of no children: everything */
    QUERY_OR,
    QUERY_NOT,
    QUERY_TEXT,     /* value */
    QUERY_FIELD,    /* name, comparison, value */
    QUERY_RATER,    /* name */
    QUERY_LABEL,    /* name, value */
    QUERY_SCORE,    /* name, comparison, number */
    QUERY_SPANS,    /* name, comparison, number: how many spans the rater marked */
    QUERY_MISSED,   /* name */
    QUERY_SPURIOUS, /* name */
    QUERY_DISAGREE, /* name and value, both raters */
    QUERY_TODO,
    QUERY_SKIPPED,
    QUERY_FLAGGED,
    QUERY_CONFLICT,
    QUERY_KIND_COUNT
} QueryKind;

/* A set of the outcomes that pass. */
typedef enum { COMPARE_LESS = 1, COMPARE_EQUAL = 2, COMPARE_GREATER = 4 } Comparison;

typedef struct Query {
    QueryKind kind;
    LIST(const struct Query *) children;
    const char *name, *value;
    bool is_prefix; /* the value ended in an unquoted *, which is left off */
    unsigned comparison;
    double number;
} Query;

/* NULL or blank text matches everything. Returns NULL with a message that shows the place. */
const Query *query_parse(Arena *arena, const char *text, Error *error);
/* A name or value as it must be written in a query: in quotes if need be. */
const char *query_quote(Arena *arena, const char *value);
/* The names before a colon that are no fields: rater, label, score and so on. */
StringList query_keywords(Arena *arena);
/* Whether the name stands whole in a query's text, which may be NULL: "missed:a.oof" does not mention "a". */
bool query_mentions(const char *text, const char *name);
/* For a text such as "split=test", which searches for two words, a sentence that says so; else NULL. */
const char *query_hint(Arena *arena, const char *text);
