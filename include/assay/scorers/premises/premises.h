/* An input as statements that a model can read, and the choice of those that bear on a stretch of output. */
#pragma once

#include "assay/text/offsets.h"

/* A sentence of the input, a field of a record (indented lines or JSON) put into an English one, or a
 * Markdown table's row spelt out with its headers. */
typedef struct {
    Range range; /* in the source */
    const char *text;
    bool is_field; /* so `text` is reworded; any other's is the source's text in `range` */
} Premise;
typedef LIST(Premise) PremiseList;

/* In the source's order; none if it has no word. A very long sentence is cut into several. */
PremiseList premises_read(Arena *arena, const char *source, const char *lang);

typedef struct PremiseIndex PremiseIndex;

/* Borrows the premises' texts, and lasts as long as the arena. */
PremiseIndex *premises_index(Arena *arena, const PremiseList *premises, const char *lang);

typedef struct {
    size_t premise; /* its place in the list */
    double share;   /* of the text's words that it holds, from 0 to 1; rare words count for more */
    double added;   /* the part of that share which those chosen before it lack; set by premises_cover */
} PremiseChoice;
typedef LIST(PremiseChoice) PremiseChoices;

/* The `most` that hold the greatest share of the text, best first; fewer only if there are no more. */
PremiseChoices premises_rank(PremiseIndex *index, const char *text, size_t most);
/* The few that together hold most of the text: the best, and then each time the one that adds most, while it
 * adds something of note and they stay within `most_words`. Empty only if there are no premises. */
PremiseChoices premises_cover(PremiseIndex *index, const char *text, size_t most_words);
/* The chosen ones' texts in the source's order, with spaces between. */
const char *premises_join(Arena *arena, const PremiseList *premises, const PremiseChoices *choices);
