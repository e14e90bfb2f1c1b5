/* An item as the lexical scorer reads it, and the steps that fill it in. All lives in the item's arena. */
#pragma once

#include "assay/base/map.h"
#include "assay/core/item.h"
#include "assay/scorers/lexicon.h"
#include "assay/text/segment.h"

enum {
    SHORTLIST = 3,       /* source sentences for a sentence, and evidence places for a word */
    SENTENCE_WORDS = 60, /* a longer sentence is cut, so that one bit of a word stands for each token */
    WEEK_DAYS = 7,
    /* In a source this short there is little room for a word to be borne out by other words, or for a fault
       to be a chance likeness. */
    SHORT_SOURCE_WORDS = 80
};

typedef struct Token Token;
typedef struct Field Field;

/* All the words with one stem, or all the quantities with one value. */
typedef struct {
    const char *stem;
    uint32_t number;
    LIST(const Token *) places; /* in the source */
    size_t prose_count;         /* of the places, those outside a record's keys */
    size_t output_count, key_count;
    bool is_asked;      /* the question has it */
    uint64_t used;      /* the tokens of the output sentence at hand that it stands for */
    const Field *field; /* whose key has it, or NULL */
} Term;

typedef struct {
    const char *spelling; /* folded */
    Entry entry;
    Term *term;
    bool is_stop;
} Form;

typedef struct {
    ValueKind kind; /* a number, a time, a weekday or a month */
    double value;
    double step;         /* the size of its last significant digit */
    const Unit *unit;    /* or NULL */
    bool is_rough;       /* "about 40" */
    bool has_meridiem;   /* a time that cannot be twelve hours later */
    Token *first, *last; /* the unit's word included */
} Quantity;

struct Token {
    Segment segment;
    const Form *form;
    Term *term;
    const Quantity *quantity; /* that it is part of, or NULL */
    size_t sentence, clause;
    bool is_content, is_capital, is_name, is_key;
    bool is_label;     /* numbers a list's item or a passage, and so claims nothing */
    bool is_quoted;    /* inside quotation marks */
    bool is_bracketed; /* inside round brackets */
    bool after_pause;  /* a comma, a colon, a bracket or a dash comes before it */
    bool is_negated;   /* in the reach of a negation */
    bool is_denied;    /* the first content word after a negation */
    bool is_unsure;    /* in a statement that the input does not say something */
};

/* Tokens from `first` up to, and without, `end`. */
typedef struct {
    size_t first, end;
} Stretch;
typedef LIST(Stretch) StretchList;

typedef struct {
    const char *string;
    LIST(Token) tokens;
    StretchList sentences, clauses;
    LIST(Quantity *) quantities;
} Text;

typedef enum { FIELD_OTHER, FIELD_TRUE, FIELD_FALSE, FIELD_NULL } FieldState;

struct Field {
    const Token *key, *key_last;
    const Token *value; /* its first token; NULL if it holds other fields */
    FieldState state;   /* of one that holds others: the best of theirs */
    Field *parent;
    size_t depth;
};

typedef struct {
    const Field *field; /* NULL on a day without hours */
    const Quantity *opens, *closes;
} OpeningHours;

/* How the input has a word of the output, weakest first. */
typedef enum { MATCH_NONE, MATCH_SYNONYM, MATCH_ROOT, MATCH_ASKED, MATCH_STEM } Match;

/* The best few of something, best first; among equals the one offered first. */
typedef struct {
    size_t count, index[SHORTLIST];
    double value[SHORTLIST];
} Best;

typedef enum {
    FAULT_NONE,
    FAULT_QUANTITY,
    FAULT_UNIT,
    FAULT_NAME,
    FAULT_NEGATION,
    FAULT_OPPOSITE,
    FAULT_FIELD,
    FAULT_NULL_FIELD,
    FAULT_HOURS,
    FAULT_COUNT
} FaultKind;

#define CONFLICT_STRENGTH 0.4 /* a weaker fault is as likely to be chance */

/* Where the source says something else than a word does. */
typedef struct {
    FaultKind kind;
    double strength;           /* from 0 to 1: how surely both speak of the same thing */
    const Token *first, *last; /* in the source */
    unsigned missing_days; /* of opening hours: a bit for each day that is named, and that the record lacks */
} Fault;

/* What is found out about one token of the output. */
typedef struct {
    Match match;
    Term *term;      /* of the source, that stands for it; its own if there is none */
    Best places;     /* source tokens */
    double likeness; /* of its neighbours and those of its best match */
    double fit;      /* of its sentence and that of its best match */
    int rank;        /* of the first shortlisted sentence that has it, or SHORTLIST */
    const Field *field;
    double field_share; /* how much of the field's key stands here */
    bool has_parent;    /* the sentence also names what holds the field */
    bool fits_hours;
    Fault fault;
} Link;

/* What is found out about one sentence of the output. */
typedef struct {
    Best sources; /* sentences, each with the share of this one that it holds */
} Fit;

typedef struct {
    Arena *arena;
    const Lexicon *lexicon;
    const char *lang;
    bool is_english;
    Map forms, terms; /* to indices of the next two */
    LIST(Form *) form_list;
    LIST(Term *) term_list;
    Text source, output, question;
    LIST(Field *) fields;
    OpeningHours week[WEEK_DAYS];
    Link *links; /* [output token] */
    Fit *fits;   /* [output sentence] */
} Analysis;

/* Runs all the steps below. NULL if the item has no source. */
const Analysis *analysis_make(Arena *arena, const Lexicon *lexicon, const Item *item);

static inline bool token_is(const Token *token, WordClass class) {
    return token->form->entry.classes >> class & 1;
}

static inline bool token_starts_quantity(const Token *token) {
    return token->quantity && token->quantity->first == token;
}

/* tokens.c */
Term *analysis_term(Analysis *analysis, const char *stem);
/* The term of two tokens written as one word, or NULL if no text has it. */
Term *analysis_compound(const Analysis *analysis, const Token *first);
/* With `has_keys`, a record's keys are cut into their words. */
Text tokens_read(Analysis *analysis, const char *string, bool has_keys);
bool token_spells(const Token *token, const char *spelling);
/* Whether just this stands between the token and the next, spaces aside. */
bool token_followed_by(const Text *text, const Token *token, const char *marks);

/* clauses.c: cuts clauses, and marks what negations reach. */
void clauses_read(Analysis *analysis, Text *text);

/* quantities.c */
void quantities_read(Analysis *analysis, Text *text);
/* Whether ours is theirs, perhaps rounded or in another unit. */
bool quantity_follows(const Quantity *ours, const Quantity *theirs);

/* records.c */
void records_read(Analysis *analysis);
void records_check(Analysis *analysis, Stretch sentence);

/* hours.c */
void hours_read(Analysis *analysis);
void hours_check(Analysis *analysis, Stretch sentence);

/* align.c */
void align_output(Analysis *analysis);
/* How alike the neighbours of a token of the sentence at hand and a source token are, from 0 to 1. */
double align_likeness(const Analysis *analysis, size_t word, const Token *place);

/* faults.c: compares a word of the sentence at hand with the source's prose. */
void faults_check(Analysis *analysis, size_t word);
