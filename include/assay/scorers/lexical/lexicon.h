/* What scorers know of English words, from the lists in assets/lexical. */
#pragma once

#include "assay/base/memory.h"

/* As in classes.txt. Those before CLASS_META list exact forms, and the others stems. */
typedef enum {
    CLASS_NEGATOR,
    CLASS_TURN,  /* starts a clause that no earlier negation reaches */
    CLASS_JOINT, /* may start a clause */
    CLASS_VERB,  /* after "and" or a comma, shows that a new statement starts and no list goes on */
    CLASS_ROUGH,
    CLASS_THROUGH,
    CLASS_OPENER,
    CLASS_CLOSER,
    CLASS_HEDGE,
    CLASS_READER,
    CLASS_WRITER,
    CLASS_PRONOUN,
    CLASS_UNKNOWN,
    CLASS_DOUBT,    /* all but negates */
    CLASS_COUNTING, /* numbers that mostly just order a text */
    CLASS_ABSOLUTE, /* small words that change what is claimed */
    CLASS_REASON,   /* opens an explanation */
    CLASS_META,     /* speaks of the input, not of the world */
    CLASS_ADVICE,
    CLASS_OPINION,
    CLASS_CAUSE,
    CLASS_REPORT,
    CLASS_FILLER,
    CLASS_GENERIC, /* tells no key of a record from another */
    CLASS_OPEN,    /* speaks of opening hours */
    CLASS_DOWN,    /* stands for a minus sign */
    CLASS_SUM,     /* shows that a number may be worked out */
    CLASS_LOOSE,   /* common in paraphrases */
    CLASS_COUNT
} WordClass;

typedef enum {
    VALUE_NONE,
    VALUE_NUMBER,
    VALUE_ORDINAL,
    VALUE_SCALE,
    VALUE_TIME,     /* minutes since midnight */
    VALUE_WEEKDAY,  /* Monday is 0 */
    VALUE_MONTH,    /* January is 1 */
    VALUE_FRACTION, /* "thirds" is 3 */
    VALUE_KIND_COUNT
} ValueKind;

typedef struct {
    const char *measure, *name;
    double size;
} MeasureUnit;

enum { SENSES = 3 };

typedef struct {
    const char *stem;
    uint32_t classes; /* bit (1 << WordClass) */
    ValueKind kind;
    double value;
    const MeasureUnit *unit; /* or NULL */
    uint16_t groups[SENSES]; /* of synonyms; 0 ends them */
    uint16_t sides[SENSES];  /* opposites differ in the last bit only; 0 ends them */
} Entry;

typedef struct Lexicon Lexicon;

/* Whether the lists are for this language. NULL means English. */
bool lexicon_covers(const char *lang);
/* Read at the first call, from any thread, and kept. */
const Lexicon *lexicon_get(void);
/* Takes a word as text_fold gives it. A NULL lexicon is that of a language without lists. */
Entry lexicon_look_up(const Lexicon *lexicon, Arena *arena, const char *form);
/* Units are spelt alike in many languages, so this serves for all. NULL for any other word. */
const MeasureUnit *lexicon_unit(const Lexicon *lexicon, const char *form);
bool entries_oppose(const Entry *a, const Entry *b);
/* The bytes of the first few letters, which related words tend to share. */
size_t word_root_size(const char *form);
