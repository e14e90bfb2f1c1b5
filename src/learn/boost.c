/* Fits boosted trees by Newton steps on the logistic loss, finding splits in histograms of binned values. */
#include "assay/base/progress.h"
#include "assay/base/random.h"
#include "assay/learn/calibrate.h"
#include "forest.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { BINS = 64, ROWS_FOR_CUTS = 20000, COUNT_BITS = 27 };

/* Sums are whole numbers, so a node's histogram is exactly its parent's minus its sibling's. The second
 * holds the curvature above a count of rows. */
typedef int64_t Sums __attribute__((vector_size(16)));

typedef struct {
    const Samples *samples;
    const TreeSettings *settings;
    size_t row_count;  /* of those with a weight */
    uint32_t *sources; /* [row]: its place in the samples */
    float *cuts;       /* [feature][BINS - 1], rising, and infinite past the last */
    uint8_t *bins;     /* [row][feature]: how many of the cuts lie below the value */
    float *margins;    /* [row] */
    Sums *slopes;      /* [row] */
    double scale;      /* of the sums */

    /* The tree in hand. */
    uint32_t *rows, *spare;
    uint32_t *features;
    size_t feature_count;
    Sums *histograms; /* [2 * level + side][feature in hand][BINS] */
    Split *splits;
    float *leaves;
    uint8_t split_bins[1 << DEEPEST_TREE];
} Boosting;

static int compare_floats(const void *a, const void *b) {
    const float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

/* A cut from `low` up to, and without, `high`, with few digits so that saved trees are small. */
static float cut_between(float low, float high) {
    const double middle = ((double)low + high) / 2;
    for (int digits = 0; digits < 8; digits++) {
        const float cut = (float)(round(middle * pow(10, digits)) / pow(10, digits));
        if (fabs(cut - middle) < ((double)high - low) / 4)
            return cut;
    }
    return low;
}

static float value_at(const Boosting *boosting, size_t row, size_t feature) {
    const float value =
        boosting->samples->values[boosting->sources[row] * boosting->samples->feature_count + feature];
    return isnan(value) ? -FLT_MAX : CLAMP(value, -FLT_MAX, FLT_MAX);
}

/* Each bin takes an even share of the rows that are left, so a value that most rows have costs only one. */
static void choose_cuts(const Boosting *boosting, size_t feature, float *sorted, float *cuts) {
    const size_t count = MIN(boosting->row_count, (size_t)ROWS_FOR_CUTS);
    for (size_t i = 0; i < count; i++)
        sorted[i] = value_at(boosting, i * boosting->row_count / count, feature);
    list_sort(sorted, count, sizeof *sorted, compare_floats);
    size_t distinct = 1, made = 0;
    for (size_t i = 1; i < count; i++)
        distinct += sorted[i] != sorted[i - 1];
    for (size_t i = 1, first = 0; i < count && made < BINS - 1; i++) {
        if (sorted[i] == sorted[i - 1])
            continue;
        distinct--;
        if (distinct < BINS - made || (i - first) * (BINS - made) >= count - first ||
            sorted[i - 1] == -FLT_MAX) {
            cuts[made++] = cut_between(sorted[i - 1], sorted[i]);
            first = i;
        }
    }
    while (made < BINS - 1)
        cuts[made++] = INFINITY;
}

static void bin_values(Arena *arena, Boosting *boosting) {
    const size_t feature_count = boosting->samples->feature_count;
    float *sorted = ARENA_NEW(arena, float, ROWS_FOR_CUTS);
    boosting->cuts = ARENA_NEW(arena, float, feature_count *(BINS - 1));
    boosting->bins = ARENA_NEW(arena, uint8_t, boosting->row_count * feature_count);
    for (size_t feature = 0; feature < feature_count; feature++)
        choose_cuts(boosting, feature, sorted, boosting->cuts + feature * (BINS - 1));
    for (size_t row = 0; row < boosting->row_count; row++)
        for (size_t feature = 0; feature < feature_count; feature++) {
            const float value = value_at(boosting, row, feature),
                        *cuts = boosting->cuts + feature * (BINS - 1);
            size_t bin = 0;
            for (size_t step = BINS / 2; step > 0; step /= 2)
                bin += step * (value > cuts[bin + step - 1]);
            boosting->bins[row * feature_count + feature] = (uint8_t)bin;
        }
}

typedef struct {
    size_t index; /* in the tree */
    int level;
    size_t first, end; /* of `rows` */
    Sums total;
    Sums *histogram;
    double low, high; /* what the features' directions leave to its leaves */
} Node;

static void fill_histogram(const Boosting *boosting, const Node *node) {
    enum { ROWS_AHEAD = 8 };
    const size_t width = boosting->samples->feature_count, count = boosting->feature_count;
    const uint32_t *restrict features = boosting->features;
    Sums *restrict histogram = node->histogram;
    memset(histogram, 0, count * BINS * sizeof(Sums));
    for (size_t i = node->first; i < node->end; i++) {
        const uint8_t *restrict bins = boosting->bins + boosting->rows[i] * width;
        const uint8_t *ahead = boosting->bins + boosting->rows[MIN(i + ROWS_AHEAD, node->end - 1)] * width;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + width - 1);
        const Sums slope = boosting->slopes[boosting->rows[i]];
        for (size_t j = 0; j < count; j++)
            histogram[j * BINS + bins[features[j]]] += slope;
    }
}

static int64_t rows_in(Sums sums) {
    return sums[1] & ((1 << COUNT_BITS) - 1);
}

/* The best value for a leaf with these sums, and through `gain` how far it lowers the loss. */
static double best_value(const Boosting *boosting, const Node *node, Sums sums, double *gain) {
    const double slope = (double)sums[0] / boosting->scale;
    const double curvature =
        (double)(sums[1] >> COUNT_BITS) / boosting->scale + MAX(boosting->settings->smoothing, 1e-3);
    const double value = CLAMP(-slope / curvature, node->low, node->high);
    *gain -= value * (slope + curvature * value / 2);
    return value;
}

typedef struct {
    double gain, left_value, right_value;
    size_t feature, bin;
    Sums left;
} Choice;

static Choice choose_split(const Boosting *boosting, const Node *node) {
    const int64_t least_rows = MAX(boosting->settings->least_leaf_rows, 1);
    Choice best = {.gain = 1e-9};
    best_value(boosting, node, node->total, &best.gain);
    for (size_t j = 0; j < boosting->feature_count; j++) {
        Choice choice = {.feature = boosting->features[j]};
        const int direction =
            boosting->settings->directions ? boosting->settings->directions[choice.feature] : 0;
        for (; choice.bin < BINS - 1; choice.bin++) {
            const Sums in_bin = node->histogram[j * BINS + choice.bin];
            choice.left += in_bin;
            if (!rows_in(in_bin) || rows_in(choice.left) < least_rows ||
                rows_in(node->total - choice.left) < least_rows)
                continue;
            choice.gain = 0;
            choice.left_value = best_value(boosting, node, choice.left, &choice.gain);
            choice.right_value = best_value(boosting, node, node->total - choice.left, &choice.gain);
            if (choice.gain > best.gain && direction * (choice.right_value - choice.left_value) >= 0)
                best = choice;
        }
    }
    return best;
}

static void make_leaf(Boosting *boosting, const Node *node) {
    const size_t split_count = ((size_t)1 << boosting->settings->depth) - 1;
    size_t index = node->index;
    for (; index < split_count; index = 2 * index + 1)
        boosting->split_bins[index] = BINS;
    const double value = boosting->settings->rate * best_value(boosting, node, node->total, &(double){0});
    boosting->leaves[index - split_count] = (float)(round(value * 1e4) / 1e4);
}

/* Keeps the rows' order, which is their order in memory. Returns where the right ones start. */
static size_t partition(Boosting *boosting, const Node *node, Choice choice) {
    const size_t width = boosting->samples->feature_count;
    size_t left_end = node->first, right_count = 0;
    for (size_t i = node->first; i < node->end; i++) {
        const uint32_t row = boosting->rows[i];
        const bool is_right = boosting->bins[row * width + choice.feature] > choice.bin;
        boosting->rows[left_end] = boosting->spare[right_count] = row;
        left_end += !is_right;
        right_count += is_right;
    }
    memcpy(boosting->rows + left_end, boosting->spare, right_count * sizeof *boosting->spare);
    return left_end;
}

static void grow(Boosting *boosting, const Node *node) {
    const int depth = boosting->settings->depth;
    const Choice choice = node->level < depth ? choose_split(boosting, node) : (Choice){0};
    if (rows_in(choice.left) == 0) {
        make_leaf(boosting, node);
        return;
    }
    boosting->splits[node->index] =
        (Split){(uint32_t)choice.feature, boosting->cuts[choice.feature * (BINS - 1) + choice.bin]};
    boosting->split_bins[node->index] = (uint8_t)choice.bin;
    const size_t size = boosting->feature_count * BINS;
    Sums *histograms = boosting->histograms + 2 * (size_t)(node->level + 1) * size;
    Node left = {2 * node->index + 1, node->level + 1, node->first, node->end,
                 choice.left,         histograms,      node->low,   node->high};
    Node right = {left.index + 1,    left.level, node->first, node->end, node->total - choice.left,
                  histograms + size, node->low,  node->high};
    const int direction = boosting->settings->directions ? boosting->settings->directions[choice.feature] : 0;
    if (direction > 0)
        left.high = right.low = (choice.left_value + choice.right_value) / 2;
    if (direction < 0)
        left.low = right.high = (choice.left_value + choice.right_value) / 2;
    if (left.level < depth) {
        left.end = right.first = partition(boosting, node, choice);
        const Node *smaller = left.end - left.first < right.end - right.first ? &left : &right;
        Sums *larger = smaller == &left ? right.histogram : left.histogram;
        fill_histogram(boosting, smaller);
        for (size_t i = 0; i < size; i++)
            larger[i] = node->histogram[i] - smaller->histogram[i];
    }
    grow(boosting, &left);
    grow(boosting, &right);
}

static double weight_at(const Samples *samples, size_t source) {
    return samples->weights ? samples->weights[source] : 1;
}

static Node draw_root(Boosting *boosting, Random *random) {
    const Samples *samples = boosting->samples;
    const TreeSettings *settings = boosting->settings;
    Node root = {.histogram = boosting->histograms, .low = -INFINITY, .high = INFINITY};
    for (size_t row = 0; row < boosting->row_count; row++) {
        if (settings->row_share > 0 && random_unit(random) >= settings->row_share)
            continue;
        const size_t source = boosting->sources[row];
        const double yes = (float)sigmoid(boosting->margins[row]),
                     weight = weight_at(samples, source) * boosting->scale;
        boosting->slopes[row] = (Sums){(int64_t)(weight * (yes - samples->targets[source])),
                                       (int64_t)(weight * yes * (1 - yes)) << COUNT_BITS | 1};
        root.total += boosting->slopes[row];
        boosting->rows[root.end++] = (uint32_t)row;
    }
    const double share = settings->feature_share > 0 ? MIN(settings->feature_share, 1.0) : 1;
    size_t wanted = (size_t)ceil(share * (double)samples->feature_count);
    boosting->feature_count = 0;
    for (size_t feature = 0; feature < samples->feature_count; feature++)
        if (random_below(random, samples->feature_count - feature) < wanted - boosting->feature_count)
            boosting->features[boosting->feature_count++] = (uint32_t)feature;
    fill_histogram(boosting, &root);
    return root;
}

static void add_tree_to_margins(Boosting *boosting) {
    const size_t width = boosting->samples->feature_count,
                 split_count = ((size_t)1 << boosting->settings->depth) - 1;
    for (size_t row = 0; row < boosting->row_count; row++) {
        size_t node = 0;
        while (node < split_count)
            node =
                2 * node + 1 +
                (boosting->bins[row * width + boosting->splits[node].feature] > boosting->split_bins[node]);
        boosting->margins[row] += boosting->leaves[node - split_count];
    }
}

/* Returns the log-odds of yes over all rows. */
static float start(Arena *arena, Boosting *boosting) {
    const Samples *samples = boosting->samples;
    double total = 0, yes = 0;
    boosting->sources = ARENA_NEW(arena, uint32_t, samples->row_count);
    for (size_t source = 0; source < samples->row_count; source++)
        if (weight_at(samples, source) > 0) {
            boosting->sources[boosting->row_count++] = (uint32_t)source;
            total += weight_at(samples, source);
            yes += weight_at(samples, source) * samples->targets[source];
        }
    /* The curvature, at most a quarter of the weight, must fit above the count. */
    boosting->scale = ldexp(1, 63 - COUNT_BITS) / MAX(total, 1e-9);
    bin_values(arena, boosting);
    boosting->margins = ARENA_NEW(arena, float, boosting->row_count);
    boosting->slopes = ARENA_NEW(arena, Sums, boosting->row_count);
    boosting->rows = ARENA_NEW(arena, uint32_t, boosting->row_count);
    boosting->spare = ARENA_NEW(arena, uint32_t, boosting->row_count);
    boosting->features = ARENA_NEW(arena, uint32_t, samples->feature_count);
    boosting->histograms =
        ARENA_NEW(arena, Sums, 2 * (size_t)(boosting->settings->depth + 1) * samples->feature_count * BINS);
    const float base = (float)(round(log((yes + 0.5) / (total - yes + 0.5)) * 1e4) / 1e4);
    for (size_t row = 0; row < boosting->row_count; row++)
        boosting->margins[row] = base;
    return base;
}

const Trees *trees_fit(Arena *arena, const Samples *samples, const TreeSettings *settings) {
    assert(settings->depth >= 1 && settings->depth <= DEEPEST_TREE && samples->feature_count > 0 &&
           samples->row_count < 1U << COUNT_BITS);
    Arena scratch = {0};
    Random random = {settings->seed};
    Boosting boosting = {.samples = samples, .settings = settings};
    Trees *trees = trees_new(arena, (size_t)settings->tree_count, settings->depth, samples->feature_count);
    trees->base = start(&scratch, &boosting);
    const size_t leaf_count = (size_t)1 << settings->depth;
    for (size_t i = 0; i < trees->count && !interrupt_requested(); i++) {
        boosting.splits = trees->splits + i * (leaf_count - 1);
        boosting.leaves = trees->leaves + i * leaf_count;
        const Node root = draw_root(&boosting, &random);
        grow(&boosting, &root);
        add_tree_to_margins(&boosting);
    }
    arena_free(&scratch);
    return trees;
}
