/* An item as the lexical scorer reads it, and the steps that fill it in. All lives in the item's arena. */
#pragma once

#include "assay/base/map.h"
#include "assay/core/item.h"
#include "assay/scorers/assertions.h"
#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/numbers.h"
#include "assay/text/segment.h"

enum {
    SHORTLIST = 3,       /* source sentences for a sentence, and evidence places for a word */
    SENTENCE_WORDS = 60, /* a longer sentence is cut, so that one bit of a word stands for each token */
    WEEK_DAYS = 7,
    HALF_DAY_MINUTES = 720,
    /* In a source this short there is little room for a word to be borne out by other words, or for a fault
       to be a chance likeness. */
    SHORT_SOURCE_WORDS = 80
};

typedef struct LexicalToken LexicalToken;
typedef struct SourceField SourceField;
typedef struct TableCell TableCell;

/* All the words with one stem, or all the quantities with one value. */
typedef struct {
    const char *stem;
    uint32_t number;
    LIST(const LexicalToken *) places; /* in the source */
    size_t prose_count;                /* of the places, those outside a record's keys */
    size_t output_count, key_count;
    bool is_asked;            /* the question has it */
    uint64_t used;            /* the tokens of the output sentence at hand that it stands for */
    const SourceField *field; /* whose key has it, or NULL */
} LexicalTerm;

typedef struct {
    const char *spelling; /* folded */
    Entry entry;
    LexicalTerm *term;
    bool is_stop;
} WordForm;

typedef struct {
    ValueKind kind; /* a number, a time, a weekday or a month */
    double value;
    double step;                /* the size of its last significant digit */
    const MeasureUnit *unit;    /* or NULL */
    int sign;                   /* -1 or 1 if one is written; `value` is never negative */
    bool is_down;               /* a word such as "fell" stands for a minus */
    bool is_day_or_month;       /* in a date such as 03/04/2020 */
    Segment extent;             /* with its signs */
    bool is_rough;              /* "about 40" */
    bool has_meridiem;          /* a time that cannot be twelve hours later */
    LexicalToken *first, *last; /* the unit's word included */
} Quantity;

struct LexicalToken {
    Segment segment;
    const WordForm *form;
    LexicalTerm *term;
    const Quantity *quantity;     /* that it is part of, or NULL */
    const TableCell *cell;        /* that holds it, or NULL */
    const AssertionClause *claim; /* in an output, the one that holds it; else NULL */
    size_t sentence, clause;
    bool is_content, is_capital, is_name, is_key;
    bool is_label;     /* claims nothing: it is outside an output's claims, or numbers an item or a passage */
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
} TokenSpan;
typedef LIST(TokenSpan) TokenSpans;

struct TableCell {
    TokenSpan own, header, subject; /* the subject is the row's first cell */
};

typedef struct {
    const char *string;
    LIST(LexicalToken) tokens;
    TokenSpans sentences, clauses;
    LIST(Quantity *) quantities;
} Text;

typedef enum { FIELD_OTHER, FIELD_TRUE, FIELD_FALSE, FIELD_NULL } FieldState;

struct SourceField {
    const LexicalToken *key, *key_last;
    const LexicalToken *value; /* its first token; NULL if it holds other fields */
    FieldState state;          /* of one that holds others: the best of theirs */
    SourceField *parent;
    size_t depth;
};

typedef struct {
    const SourceField *field; /* NULL on a day without hours */
    const Quantity *opens, *closes;
} OpeningHours;

/* How the input has a word of the output, weakest first. */
typedef enum { MATCH_NONE, MATCH_SYNONYM, MATCH_ROOT, MATCH_ASKED, MATCH_STEM } MatchKind;

/* The best few of something, best first; among equals the one offered first. */
typedef struct {
    size_t count, index[SHORTLIST];
    double value[SHORTLIST];
} Shortlist;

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
} ContradictionKind;

#define CONFLICT_STRENGTH 0.4 /* a weaker fault is as likely to be chance */

/* Where the source says something else than a word does. */
typedef struct {
    ContradictionKind kind;
    double strength;                  /* from 0 to 1: how surely both speak of the same thing */
    const LexicalToken *first, *last; /* in the source */
    unsigned missing_days; /* of opening hours: a bit for each day that is named, and that the record lacks */
} Contradiction;

/* What is found out about one token of the output. */
typedef struct {
    MatchKind match;
    LexicalTerm *term; /* of the source, that stands for it; its own if there is none */
    Shortlist places;  /* source tokens */
    double likeness;   /* of its neighbours and those of its best match */
    double fit;        /* of its sentence and that of its best match */
    int rank;          /* of the first shortlisted sentence that has it, or SHORTLIST */
    const SourceField *field;
    double field_share; /* how much of the field's key stands here */
    bool has_parent;    /* the sentence also names what holds the field */
    bool fits_hours;
    bool is_misplaced;          /* a number of another row or column */
    const char *sum;            /* that gives this number, such as "90 − 75 = 15"; or NULL */
    double binding, rival_lead; /* see bindings.c */
    Contradiction fault;
} TokenMatch;

/* What is found out about one sentence of the output. */
typedef struct {
    Shortlist sources; /* sentences, each with the share of this one that it holds */
} SentenceMatch;

typedef struct {
    Arena *arena;
    const Lexicon *lexicon;
    const char *lang;
    bool is_english;
    const NumberStyle *numbers; /* NULL in English */
    AssertionList assertions;   /* of the output */
    Map forms, terms;           /* to indices of the next two */
    LIST(WordForm *) form_list;
    LIST(LexicalTerm *) term_list;
    Text source, output, question;
    LIST(SourceField *) fields;
    OpeningHours week[WEEK_DAYS];
    TokenMatch *links;   /* [output token] */
    SentenceMatch *fits; /* [output sentence] */
} Analysis;

/* Runs all the steps below. NULL if the item has no source. */
const Analysis *analysis_make(Arena *arena, const Lexicon *lexicon, const Item *item);

static inline bool token_is(const LexicalToken *token, WordClass class) {
    return token->form->entry.classes >> class & 1;
}

static inline bool token_starts_quantity(const LexicalToken *token) {
    return token->quantity && token->quantity->first == token;
}

/* tokens.c */
LexicalTerm *analysis_term(Analysis *analysis, const char *stem);
/* The term of two tokens written as one word, or NULL if no text has it. */
LexicalTerm *analysis_compound(const Analysis *analysis, const LexicalToken *first);
/* Fills in one of the analysis's texts. In the source, a record's keys are cut into their words. */
void tokens_read(Analysis *analysis, const char *string, Text *text);
bool token_spells(const LexicalToken *token, const char *spelling);
/* Whether just this stands between the token and the next, spaces and asterisks aside. */
bool token_followed_by(const Text *text, const LexicalToken *token, const char *marks);

/* clauses.c: cuts clauses, and marks what negations reach. */
void clauses_read(Analysis *analysis, Text *text);

/* quantities.c */
void quantities_read(Analysis *analysis, Text *text);

/* equality.c */
/* Their value in that unit; NAN if it measures something else. */
double quantity_in(const Quantity *theirs, const MeasureUnit *unit);
/* Whether one could stand in the other's place. A number without a unit may measure anything. */
bool quantities_compare(const Quantity *a, const Quantity *b);
bool quantity_is_year(const Quantity *quantity);
/* Whether ours is theirs, perhaps rounded or in another unit. */
bool quantity_follows(const Quantity *ours, const Quantity *theirs);

/* records.c */
void records_read(Analysis *analysis);
void records_check(Analysis *analysis, TokenSpan sentence);

/* tables.c */
void tables_read(Analysis *analysis, Text *text);
void tables_check(Analysis *analysis, TokenSpan sentence);

/* bindings.c: finds a number, a name or a direction that the source has, but of something else. */
void bindings_check(Analysis *analysis, TokenSpan sentence);

/* sums.c: accepts the numbers that one step of arithmetic gives. */
void sums_check(Analysis *analysis, TokenSpan sentence);

/* replies.c: checks a "Yes" or "No" against the sentence of the source that the question repeats. */
void replies_check(Analysis *analysis, TokenSpan sentence);

/* hours.c */
void hours_read(Analysis *analysis);
void hours_check(Analysis *analysis, TokenSpan sentence);

/* align.c */
void align_output(Analysis *analysis);
/* How alike the neighbours of a token of the sentence at hand and a source token are, from 0 to 1. */
double align_likeness(const Analysis *analysis, size_t word, const LexicalToken *place);

/* faults.c: compares a word of the sentence at hand with the source's prose. */
void faults_check(Analysis *analysis, size_t word);
