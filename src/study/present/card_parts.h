/* A card in the making, for the files that add its parts. */
#pragma once

#include "assay/study/present/card.h"

#define CARD_NO_FIT "fits no option"

typedef struct {
    Arena *arena;
    const Item *item;
    const VerdictList *verdicts;
    Card card;
} Drafting;

/* A blank line is dropped at the top and after another. */
void card_add(Drafting *draft, CardLine line);
void card_add_heading(Drafting *draft, const char *text);
const char *card_letter(Arena *arena, size_t index, size_t count);

/* card_parts.c */
/* The rater's replies to the two prompts of `paired`, with the words in which they differ. */
void card_add_pair(Drafting *draft, const char *rater);
bool card_has_entities(const Verdict *verdict);
/* The entities that filled the context: the likeliest first, or with the model's answer to each. */
void card_add_entities(Drafting *draft, const Verdict *verdict);
