/* What `masked` learns on a frozen encoder: a projection of its states, and the examples that it learns from.
 */
#pragma once

#include "assay/base/json.h"

enum {
    PROJECTION_RANK = 8,
    LONGEST_SPAN_TOKEN = 10 /* of the input span that two masks are matched with */
};

/* With z = state - centre, a state becomes [scales * z; directions z]: every dimension weighed, and a few
 * learnt ones besides. That is few enough numbers to fit on a hundred outputs. */
typedef struct {
    size_t width;
    float *centres; /* [2][width]: of input tokens, and of masks */
    float *weights; /* [1 + PROJECTION_RANK][width]: the scales, then the directions */
} MaskedProjection;

MaskedProjection projection_new(Arena *arena, size_t width);
/* state [width] gives centred [width] and projected [width + PROJECTION_RANK]. */
void projection_map(const MaskedProjection *projection, const float *state, bool is_mask, float *centred,
                    float *projected);
void projection_to_json(const MaskedProjection *projection, cJSON *fitted);
bool projection_from_json(Arena *arena, const cJSON *fitted, size_t width, MaskedProjection *projection,
                          Error *error);

/* A labelled blank in one pass of the encoder: a span under two masks, or a subword under one. */
typedef struct {
    uint32_t first_input, input_count; /* the rows of that pass's input tokens */
    uint32_t start_row, end_row;       /* of its masks; the same for a subword */
    int32_t word;                      /* shared by one word's subwords, which are adjacent; -1 for a span */
    float weight_char;                 /* how much of the output that word stands for */
    uint32_t is_wrong;
} LabelledMask;

/* One block without pointers, so that it can be cached. The probes are followed by each row's sentence
 * number (int32, -1 for a mask), and then by the states, [rows][width] in bfloat16. */
typedef struct {
    uint32_t width, row_count, probe_count;
    float unread_char; /* wrong words that are never masked, and so never flagged */
    LabelledMask probes[];
} MaskedExample;

/* `states` is [row_count][width]. */
const MaskedExample *example_pack(Arena *arena, const MaskedExample *head, const LabelledMask *probes,
                                  const int32_t *sentences, const float *states);
size_t example_size(const MaskedExample *example);
const int32_t *example_sentences(const MaskedExample *example);
void example_read_row(const MaskedExample *example, size_t row, float *state);

/* The hinge loss of the example's probes, each times class_weights[is_wrong]. Its gradient is added to
 * `gradient`, which is shaped like the projection's weights; `confidences` [probe_count] gets each probe's
 * best sum of two cosines. Either may be NULL. */
double hinge_loss(Arena *scratch, const MaskedProjection *projection, const MaskedExample *example,
                  const float class_weights[2], float *gradient, float *confidences);

/* Fits the projection, and the threshold on clusters that a projection has not seen. NULL on failure. */
const cJSON *projection_fit(Arena *arena, const MaskedExample *const *examples, const size_t *clusters,
                            size_t count, uint64_t seed, Error *error);
