/* Texts as the `graded` scorer reads them: terms, names, and the cues of assets/graded/cues.txt. */
#pragma once

#include "assay/base/map.h"
#include "assay/core/search.h"
#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/segment.h"

typedef enum {
    CUE_POLAR, /* opens a question that is answered with yes or no */
    CUE_DATE,
    CUE_TIME, /* tells when, without a number */
    CUE_AMOUNT,
    CUE_EARLIER,
    CUE_LATER,
    CUE_BIRTH, /* stands before the year in which someone or something began */
    CUE_ALIKE,
    CUE_PARTICLE, /* may stand in lower case within a name */
    CUE_CHOICE,   /* makes a choice of "A and B" */
    CUE_SHARED,   /* asks what "A and B" have in common */
    CUE_REFUSAL,
    CUE_IDLE, /* claims nothing about the world */
    CUE_COUNT
} Cue;

typedef struct {
    LIST(StringList) phrases[CUE_COUNT];
} Cues;

const Cues *cues_load(Arena *arena);

/* All that is made from it lives in its arena. */
typedef struct {
    Arena *arena;
    const char *lang;
    const Lexicon *lexicon; /* both are NULL for a language without lists */
    const Cues *cues;
    const Searcher *searcher;
} TermReader;

typedef struct {
    const char *form, *stem; /* folded */
    Segment place;
    bool is_stop, is_number, is_negator;
    bool is_name; /* capitalised, a number, or in a script without case */
    bool is_caseless, is_capitalised;
    bool is_joined; /* only a space or a hyphen parts it from the term before */
    bool is_parted; /* a comma or the like does */
} GistTerm;
typedef LIST(GistTerm) GistTerms;

typedef struct {
    const char *text;
    GistTerms terms;   /* all its words */
    GistTerms content; /* those that are no stop words */
    Map stems;         /* of the content */
} Gist;

typedef LIST(GistTerms) NameList;

Gist gist_read(const TermReader *reader, const char *text);
bool gist_has(const Gist *gist, const char *stem);
/* The runs of name terms, as views of the gist's terms. A number never joins a word. */
NameList gist_names(const TermReader *reader, const Gist *gist);
/* The text from the first of these terms of the gist to the last. There must be one. */
const char *gist_quote(const TermReader *reader, const Gist *gist, const GistTerms *terms);
/* Whether one of the cue's phrases starts at that term, or anywhere. */
bool terms_cue_at(const TermReader *reader, const GistTerms *terms, size_t index, Cue cue);
bool terms_cue(const TermReader *reader, const GistTerms *terms, Cue cue);

/* Distinct terms, each weighed by its rarity in the corpus, from 0 to 1. */
typedef struct {
    const char *form, *stem;
    double weight;
} KeyTerm;
typedef LIST(KeyTerm) KeyTerms;

/* Adds the term unless it is a stop word or is there already. */
void keys_add(const TermReader *reader, KeyTerms *keys, const GistTerm *term);
KeyTerms keys_of(const TermReader *reader, const GistTerms *terms);
bool keys_have(const KeyTerms *keys, const char *stem);
double keys_weight(const KeyTerms *keys);
/* The share of their weight that is in either gist; the second may be NULL. 0 without keys. */
double keys_covered(const KeyTerms *keys, const Gist *first, const Gist *second);
/* Their forms as a query. */
const char *keys_text(const TermReader *reader, const KeyTerms *keys);
