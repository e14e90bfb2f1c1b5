/* The parts of the `fused` scorer, which builds on the lexical scorer's rows, trees and spans. */
#pragma once

#include "scorers/lexical/model.h"

/* fused_measures.c */
size_t fused_width(size_t input_count);
/* The first row that ends after the range starts. */
size_t fused_first_row(const Features *features, Range range);
/* [feature], as TreeSettings takes them. */
const int8_t *fused_directions(Arena *arena, size_t input_count);
/* The lexical scorer's rows, each with what the item's inputs say of it. The result lives in `arena`. */
Features fused_features(Arena *arena, const Analysis *analysis, const Item *item);

/* fused_edges.c: lets spans take in the small words and the full stop that go with them. */
void edges_widen(const Analysis *analysis, const Features *features, const Item *item, SpanList *spans);

/* One labelled output. */
typedef struct {
    const LexicalExample *example;
    float *conflicts; /* [row]: 1 if the reference calls the word a conflict, 0 if baseless, else NAN */
} TypedExample;

/* fused_types.c */
const TypedExample *types_example(Arena *arena, Arena *scratch, const LexicalExample *example,
                                  const Verdict *reference);
/* Trees that tell a conflict from a baseless word; NULL if the labels have too few of either. */
const Trees *types_fit(Arena *arena, const TypedExample *const *examples, size_t count, uint64_t seed);
/* Makes the rows urgent as far as a fault there would be a conflict, which counts `weight` times. */
void types_weigh(const Trees *types, double weight, const Features *features);
/* Revises the label, reason and evidence that the lexical rules gave a span. `types` may be NULL. */
void types_explain(Arena *arena, const Trees *types, const Features *features, const Item *item, Span *span);
