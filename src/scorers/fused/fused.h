/* The parts of the `fused` scorer, which builds on the lexical scorer's rows, trees and spans. */
#pragma once

#include "assay/core/fitted.h"
#include "assay/scorers/detector.h"
#include "scorers/lexical/model.h"

/* In the weights: the rater that is used in place of the combination; and a refitted `lexical`, which gives
 * the out-of-fold verdicts where the shipped one has seen the sources. */
#define FITTED_BEST "best"
#define FITTED_STAND_IN "stand_in"

/* The scorer, loaded. */
typedef struct {
    Detector *detector; /* if it is untrained; then nothing else is set */
    const Lexicon *lexicon;
    LexicalModel lexical;
    Map lexical_clusters; /* that the shipped `lexical` was fitted on */
    LexicalModel model;
    const Trees *types; /* or NULL */
    double conflict_weight;
    const char *best; /* the rater whose verdicts it gives; NULL for the combination's */
} Fused;

/* fused_train.c */
extern const Trainer fused_trainer;

/* fused_measures.c */
size_t fused_width(size_t input_count);
/* The first row that ends after the range starts. */
size_t fused_first_row(const Features *features, Range range);
/* [feature], as TreeSettings takes them. */
const int8_t *fused_directions(Arena *arena, size_t input_count);
/* The lexical scorer's rows, each with what the item's inputs say of it. The result lives in `arena`. */
Features fused_features(Arena *arena, const Analysis *analysis, const Features *own, const Item *item);

/* fused_edges.c: lets spans take in the small words and the full stop that go with them. */
void edges_widen(const Analysis *analysis, const Features *features, const Item *item, SpanList *spans);

/* A rater's spans on one output against the reference's. */
typedef struct {
    int32_t flagged_char, marked_char, shared_char;
} SpanTally;

/* One labelled output. */
typedef struct {
    const LexicalExample *example, *alone; /* with the inputs' features, and without */
    const float *conflicts;                /* as types_targets gives them */
    SpanTally *tallies;                    /* [input], and then the shipped `lexical`'s */
    bool is_seen;                          /* the shipped `lexical` was fitted on its source */
} FusedExample;

/* A fit's examples, and [row of them all] what inner cross-validation flags. */
typedef struct {
    const Scorer *scorer;
    const FusedExample *const *examples;
    const size_t *clusters;
    size_t count;
    const bool *combined_flags;
    const bool *lexical_flags; /* NULL unless it was refitted */
} FusedTrial;

/* fused_choice.c */
SpanTally choice_tally(Arena *scratch, const Verdict *verdict, const Verdict *reference);
/* The best of `lexical` and the inputs; NULL if the combination clearly beats it. The remark says why. */
const char *choice_make(Arena *arena, const FusedTrial *trial, const char **remark);

/* fused_types.c */
/* [row]: 1 if the reference calls the word a conflict, 0 if baseless, else NAN. */
const float *types_targets(Arena *arena, Arena *scratch, const Features *features, const Verdict *reference);
/* Trees that tell a conflict from a baseless word; NULL if the labels have too few of either. */
const Trees *types_fit(Arena *arena, const FusedExample *const *examples, size_t count, uint64_t seed);
/* Makes the rows urgent as far as a fault there would be a conflict, which counts `weight` times. */
void types_weigh(const Trees *types, double weight, const Features *features);
/* Revises the label, reason and evidence that the lexical rules gave a span. `types` may be NULL. */
void types_explain(Arena *arena, const Trees *types, const Features *features, const Item *item, Span *span);
