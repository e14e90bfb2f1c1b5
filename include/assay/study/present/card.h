/* A probe's item with every model's answers, as lines that the screen draws and `assay show` prints. */
#pragma once

#include "assay/core/verdict.h"

typedef enum {
    CARD_BLANK,
    CARD_HEADING, /* `text` */
    CARD_TEXT,    /* `label` in the margin, and `text` wrapped beside it */
    CARD_REMARK,  /* the same, but ours and quiet */
    CARD_WARNING, /* the same, and loud */
    CARD_BAR      /* `label`, a bar filled to `share`, `figure`, and `text` as a remark */
} CardKind;

/* Strings are unsanitised, and any may be NULL. */
typedef struct {
    CardKind kind;
    const char *label, *text, *figure;
    RangeList picked; /* the words of `text` that differ from its counterpart's */
    double share;     /* from 0 to 1; NAN draws no bar */
    unsigned ink;     /* tells the models, or the cultures, apart; from 0 */
    bool is_chosen;
} CardLine;

typedef struct {
    LIST(CardLine) lines;
    const char *lang;
    int32_t label_col, figure_col; /* the widest among the bars */
} Card;

enum { CARD_MARGIN_COL = 3, CARD_GAP_COL = 2 };

/* Whether the item is a probe's, or some model has been probed with it. */
bool card_suits(const Item *item, const VerdictList *verdicts);
/* Whether a card shows that verdict. */
bool card_holds(const Verdict *verdict);
/* The verdicts are the item's current ones. The card borrows from both. */
Card card_make(Arena *arena, const Item *item, const VerdictList *verdicts);
/* A model's answer in a few words, for a list: the option, or that its reply fits none. NULL if it has no
 * single answer. */
const char *card_answer(Arena *arena, const Item *item, const Verdict *verdict);
/* How far the model's likeliest option is ahead of the next, from 0 to 1; 0 where it gave no numbers. */
double card_lead(Arena *arena, const Item *item, const Verdict *verdict);
/* What tells the item from its like in a list. Never NULL. */
const char *card_headline(Arena *arena, const Item *item);
