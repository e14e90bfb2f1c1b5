/* How trees are held: each is complete, so that predicting takes no branch. */
#pragma once

#include "assay/learn/trees.h"

enum { DEEPEST_TREE = 8 };

/* Node i has the children 2i + 1 and 2i + 2, and a row goes right when its value is above the cut. A node
 * that was not worth splitting has an infinite cut. */
typedef struct {
    uint32_t feature;
    float cut;
} Split;

struct Trees {
    size_t count, feature_count;
    int depth;
    float base;
    Split *splits; /* [tree][leaves - 1] */
    float *leaves; /* [tree][leaves] */
};

Trees *trees_new(Arena *arena, size_t count, int depth, size_t feature_count);
