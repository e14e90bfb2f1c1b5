/* The numbers that the lexical scorer's trees see of an output: a row for each word that can claim something.
 */
#pragma once

#include "analysis.h"

enum { ROW_KEYS = 2 };

/* What is plain about a word without any trees. */
typedef enum {
    RULE_NONE,
    RULE_COPIED,      /* a short source has it */
    RULE_SHORT_NEW,   /* a short source lacks it, and it is a name, a number or one of many such words */
    RULE_SHORT_FAULT, /* a short source says something else */
    RULE_PROSE_FAULT, /* a sentence that is otherwise the same says something else */
    RULE_RECORD_FAULT,
    RULE_TABLE_FAULT, /* a number of another row or column */
    RULE_COUNT
} Rule;

typedef struct {
    uint32_t token, clause, sentence;
    uint32_t keys[ROW_KEYS]; /* hashes of the word and how the input has it */
    Rule rule;
    float urgency; /* how much more than usual it costs to miss a fault here; 0 as a rule */
    Range range;   /* of the word */
    Range extent;  /* with the words that have no row and go with it */
} FeatureRow;

typedef struct {
    size_t count, width;
    FeatureRow *rows;
    float *values; /* [row][feature] */
} Features;

size_t features_width(void);
/* [feature], as TreeSettings takes them. */
const int8_t *features_directions(Arena *arena);
/* The result lives in `arena`, and needs nothing of the analysis afterwards. */
Features features_make(Arena *arena, const Analysis *analysis);
/* rules.c */
Rule rules_apply(const Analysis *analysis, size_t word);
