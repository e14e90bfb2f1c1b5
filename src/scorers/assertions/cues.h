/* The phrases of assets/lexical/cues.txt, in all their languages at once. */
#pragma once

#include "assay/base/memory.h"

typedef enum {
    CUE_COURTESY, /* opens a sentence that is all courtesy */
    CUE_GREETING, /* a courtesy if it is the whole clause */
    CUE_OFFER,    /* a courtesy wherever it stands */
    CUE_SHOWING,  /* presents what follows */
    CUE_REFUSAL,  /* or a disclaimer */
    CUE_TELLING,  /* negated, says that something is not known */
    CUE_HOLDING,  /* the same, if said of an input */
    CUE_INPUT,
    CUE_ADVICE,  /* generic unless it has a number or a citation */
    CUE_SOURCES, /* heads a list of them */
    CUE_YES,
    CUE_NO,
    CUE_TURN, /* after it, a claim may follow a refusal */
    CUE_COUNT
} AsideCue;

/* Sets of bits (1 << AsideCue). */
typedef struct {
    uint32_t opening; /* of the phrases that the words start with */
    uint32_t whole;   /* of the phrase that is all the words */
} CueMatch;

/* Takes words as text_fold gives them. */
CueMatch cues_match(const char *const *forms, size_t count);
/* Of the phrases in Chinese, Japanese and Korean, whose words have no fixed edges, those in the text. */
uint32_t cues_inside(const char *text, size_t size);
