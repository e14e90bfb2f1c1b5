/* Where in the source each word of a claim comes from, and whether its citation names that place. */
#pragma once

#include "verifier.h"

/* A word that a pass read. A token that belongs to no one word, such as a question's, stands alone. */
typedef struct {
    Range range;      /* in the source or the output; empty for context */
    size_t word;      /* of the claim: its place among `lexical`'s words */
    size_t premise;   /* of the source: its place among the reading's premises */
    const char *form; /* folded; empty for context, and for a token that holds several words */
    bool is_content;  /* no stop word */
    float weight;     /* less for a stop word, since scores are summed over a span */
    float risk;       /* of the claim: the probability that it is hallucinated */
    float *state;     /* [width]: centred on the pass's mean, and of length 1 */
} ReadWord;
typedef LIST(ReadWord) ReadWords;

typedef struct {
    size_t width;
    ReadWords source, claim;
    ReadWords context; /* the question, and what the claim was given so that it stands alone */
} PassWords;

typedef struct {
    PassWords words;
    float *cosines, *links; /* [claim word][source word] */
    float *closest;         /* [source word]: its greatest cosine */
} Alignment;

/* The premises that share most words with each text. */
typedef struct {
    PremiseChoices *claims; /* [assertion] */
    PremiseChoices question;
} WordingRanks;

/* pooling.c */
/* The pass must have its middle states. */
PassWords verifier_pool_words(Arena *arena, const VerifierReading *reading, const VerifierPass *pass);
/* [one of `rows`][source word] */
float *verifier_cosines(Arena *arena, const PassWords *words, const ReadWords *rows);
/* Keeps of each of a word's cosines the part that the others do not rival. */
void verifier_link(const float *cosines, size_t count, float *links);
/* The premise that holds a place in the source; their count if none does, as for a table's header. */
size_t verifier_premise_of(const VerifierReading *reading, Range place);
/* The index of the word that holds the offset, else of the next one, else the count. */
size_t verifier_find_word(const WordList *words, int32_t offset_char);

/* relevance.c */
WordingRanks verifier_read_wording(Arena *arena, const VerifierReading *reading);
/* [claim word][source word]: the logit that the source word has from its premise. There must be such words.
 */
float *verifier_weigh_premises(Arena *arena, const VerifierReading *reading, const WordingRanks *wording,
                               const Assertion *assertion, const Alignment *alignment);

/* evidence.c */
/* `words` are a copy of `lexical`'s, with the verifier's support. Those that the model read get their
 * evidence by meaning, best first. */
void verifier_find_evidence(const VerifierReading *reading, WordList *words);

/* counterpart.c */
typedef struct {
    Range premise; /* the sentence, row or field; empty if the words have no evidence */
    Range phrase;  /* the words of it that they stand for */
} Counterpart;

/* Those that overlap the range: a view that borrows them. */
WordList verifier_words_in(const WordList *words, Range range);
/* What the source has in place of these words, by their evidence. `conflict` is their text if they
 * contradict it, and else NULL. */
Counterpart verifier_counterpart(const VerifierReading *reading, const WordList *words, const char *conflict);

/* citations.c */
/* Adds a citation span on each marker that names the wrong passage for a claim in which the verdict finds
 * nothing. The spans stay in the output's order. */
bool verifier_check_citations(const VerifierModel *model, const VerifierReading *reading, Verdict *verdict,
                              Error *error);
