/* Makes a training example from a few of an output's sentences: their spans under two masks, as the method
 * has it, and their subwords as the fast mode masks them. */
#include "masked.h"

#include "assay/base/random.h"

#include <string.h>

/* An example holds some 70 states for each pass, so it cannot hold them all. */
enum { WRONG_STRETCHES = 2, FAITHFUL_STRETCHES = 1, LONGEST_FAITHFUL_WORDS = 4 };

/* What a pass is for. */
typedef struct {
    const OutputPiece *stretch;
    float weight;  /* how many like it the output has */
    bool is_wrong; /* of a blank */
} Purpose;

typedef struct {
    Arena *arena;
    const Pair *pair;
    const Verdict *reference;
    Random random;
    PassList passes;
    LIST(Purpose) purposes; /* [passes] */
    LIST(LabelledMask) probes;
    LIST(int32_t) sentences; /* [rows] */
    Buffer states;           /* [rows][width] */
    MaskedExample head;      /* last, since it ends in a flexible array */
} Maker;

static Range range_of(const Maker *maker, const Target *target) {
    return maker->pair->output.words.items[target->word].range;
}

static const Span *span_of(const Maker *maker, const Target *target) {
    return verdict_span_at(maker->reference, range_of(maker, target));
}

static float weigh(const Maker *maker, const Target *target, float weight) {
    const Range range = range_of(maker, target);
    return weight * (float)(range.end_char - range.start_char);
}

/* Blanks out one run of content words, chosen at random: all that a wrong span has here, or a few faithful
 * ones. */
static void add_blank(Maker *maker, const OutputPiece *stretch, bool is_wrong) {
    const Target *targets = stretch->targets.items;
    IntList choices = {0};
    for (size_t i = 0; i < stretch->targets.count; i++)
        if ((span_of(maker, &targets[i]) != NULL) == is_wrong)
            LIST_PUSH(maker->arena, &choices, (int64_t)i);
    if (choices.count == 0)
        return;
    size_t first = (size_t)choices.items[random_below(&maker->random, choices.count)], last = first;
    const Span *span = span_of(maker, &targets[first]);
    const size_t most = is_wrong ? SIZE_MAX : 1 + random_below(&maker->random, LONGEST_FAITHFUL_WORDS);
    while (is_wrong && first > 0 && span_of(maker, &targets[first - 1]) == span)
        first--;
    while (last + 1 < stretch->targets.count && last - first + 1 < most &&
           span_of(maker, &targets[last + 1]) == span)
        last++;
    LIST_PUSH(maker->arena, &maker->passes,
              (Pass){.input = stretch->input,
                     .stretch = stretch->tokens,
                     .blank = {targets[first].tokens.start_token, targets[last].tokens.end_token}});
    LIST_PUSH(maker->arena, &maker->purposes, (Purpose){.is_wrong = is_wrong});
}

static bool has_wrong_word(const Maker *maker, const OutputPiece *stretch) {
    for (size_t i = 0; i < stretch->targets.count; i++)
        if (span_of(maker, &stretch->targets.items[i]))
            return true;
    return false;
}

static void draw_stretches(Maker *maker, const OutputPieces *all, bool is_wrong, size_t most) {
    IntList numbers = {0};
    for (size_t i = 0; i < all->count; i++)
        if (has_wrong_word(maker, &all->items[i]) == is_wrong)
            LIST_PUSH(maker->arena, &numbers, (int64_t)i);
    random_shuffle(&maker->random, numbers.items, numbers.count, sizeof *numbers.items);
    const size_t count = MIN(numbers.count, most);
    for (size_t i = 0; i < count; i++) {
        const OutputPiece *stretch = &all->items[numbers.items[i]];
        const float weight = (float)numbers.count / (float)count;
        add_blank(maker, stretch, is_wrong);
        plan_fast(maker->arena, maker->pair, stretch, &maker->passes);
        while (maker->purposes.count < maker->passes.count)
            LIST_PUSH(maker->arena, &maker->purposes, (Purpose){.stretch = stretch, .weight = weight});
        for (size_t k = 0; k < stretch->targets.count; k++) {
            const Target *target = &stretch->targets.items[k];
            maker->head.unread_char +=
                target->copy_of && span_of(maker, target) ? weigh(maker, target, weight) : 0;
        }
    }
}

static uint32_t add_row(Maker *maker, const float *state, int32_t sentence) {
    buffer_add(&maker->states, state, maker->head.width * sizeof *state);
    LIST_PUSH(maker->arena, &maker->sentences, sentence);
    return maker->head.row_count++;
}

static void keep(void *context, Arena *scratch, const PassStates *states) {
    (void)scratch;
    Maker *maker = context;
    const Pass *pass = states->pass;
    const Purpose *purpose = &maker->purposes.items[pass - maker->passes.items];
    const size_t width = maker->head.width, start_token = pass->stretch.start_token;
    LabelledMask probe = {.first_input = maker->head.row_count,
                          .input_count = (uint32_t)pass->input.count,
                          .word = -1,
                          .is_wrong = purpose->is_wrong};
    for (size_t i = 0; i < pass->input.count; i++)
        add_row(maker, states->input + i * width,
                (int32_t)segments_find(&maker->pair->input.sentences, pass->input.items[i].range.start_char));
    if (!purpose->stretch) {
        const float *masks = states->output + (pass->blank.start_token - start_token) * width;
        probe.start_row = add_row(maker, masks, -1);
        probe.end_row = add_row(maker, masks + width, -1);
        LIST_PUSH(maker->arena, &maker->probes, probe);
        return;
    }
    const Target *target = purpose->stretch->targets.items;
    for (size_t i = 0; i < pass->masks.count; i++) {
        const size_t token = (size_t)pass->masks.items[i];
        while (target->tokens.end_token <= token)
            target++;
        probe.start_row = probe.end_row = add_row(maker, states->output + (token - start_token) * width, -1);
        probe.word = (int32_t)target->word;
        probe.weight_char = weigh(maker, target, purpose->weight);
        probe.is_wrong = span_of(maker, target) != NULL;
        LIST_PUSH(maker->arena, &maker->probes, probe);
    }
}

static int compare_probes(const void *a, const void *b) {
    const LabelledMask *first = a, *second = b;
    if (first->word != second->word)
        return first->word > second->word ? 1 : -1;
    return (first->start_row > second->start_row) - (first->start_row < second->start_row);
}

const MaskedExample *masked_example(Arena *arena, Arena *scratch, const Pair *pair, const Verdict *reference,
                                    Error *error) {
    Maker maker = {.arena = scratch,
                   .pair = pair,
                   .reference = reference,
                   .random = {hash_string(pair->item->output, 0)},
                   .head.width = (uint32_t)pair->masked->encoder.shape.width};
    const OutputPieces stretches = stretches_find(scratch, pair);
    draw_stretches(&maker, &stretches, true, WRONG_STRETCHES);
    draw_stretches(&maker, &stretches, false, FAITHFUL_STRETCHES);
    const bool ok = passes_run(pair, &maker.passes, keep, &maker, error);
    LIST_SORT(&maker.probes, compare_probes);
    maker.head.probe_count = (uint32_t)maker.probes.count;
    const void *states = buffer_finish(&maker.states, scratch);
    return ok ? example_pack(arena, &maker.head, maker.probes.items, maker.sentences.items, states) : NULL;
}
