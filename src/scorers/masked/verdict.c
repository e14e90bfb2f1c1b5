/* Finds each mask's nearest input tokens, and turns them into words and spans. */
#include "assay/learn/vector.h"
#include "masked.h"

#include <string.h>

/* A subword's support is its first cosine. */
typedef struct {
    size_t count; /* 0 if it was never masked */
    float cosines[NEAREST_TOKENS];
    Range ranges[NEAREST_TOKENS];
} Nearest;

typedef struct {
    const Pair *pair;
    Nearest *nearest; /* [the output's tokens] */
} Judging;

/* Windows overlap, so a place may be offered twice. */
static void offer(Nearest *nearest, Range range, float cosine) {
    size_t at = 0;
    while (at < nearest->count && !range_equal(nearest->ranges[at], range))
        at++;
    at = MIN(at, (size_t)NEAREST_TOKENS - 1);
    if (at < nearest->count && cosine <= nearest->cosines[at])
        return;
    nearest->count += at == nearest->count;
    for (; at > 0 && nearest->cosines[at - 1] < cosine; at--) {
        nearest->cosines[at] = nearest->cosines[at - 1];
        nearest->ranges[at] = nearest->ranges[at - 1];
    }
    nearest->cosines[at] = cosine;
    nearest->ranges[at] = range;
}

/* states [count][width] give unit vectors [count][*wide], projected if the scorer is trained. */
static const float *make_units(Arena *arena, const Masked *masked, float *states, size_t count, bool is_mask,
                               size_t *wide) {
    const size_t width = masked->encoder.shape.width;
    const bool is_trained = masked->projection.width > 0;
    *wide = is_trained ? width + PROJECTION_RANK : width;
    float *units = is_trained ? ARENA_NEW(arena, float, count **wide) : states;
    float *centred = ARENA_NEW(arena, float, width);
    for (size_t i = 0; i < count; i++) {
        if (is_trained)
            projection_map(&masked->projection, states + i * width, is_mask, centred, units + i * *wide);
        vector_normalize(units + i * *wide, *wide);
    }
    return units;
}

static void compare(void *context, Arena *scratch, const PassStates *states) {
    const Judging *judging = context;
    const Masked *masked = judging->pair->masked;
    const Pass *pass = states->pass;
    size_t wide = 0;
    const float *input = make_units(scratch, masked, states->input, pass->input.count, false, &wide);
    for (size_t i = 0; i < pass->masks.count; i++) {
        const size_t token = (size_t)pass->masks.items[i];
        float *state = states->output + (token - pass->stretch.start_token) * masked->encoder.shape.width;
        const float *mask = make_units(scratch, masked, state, 1, true, &wide);
        for (size_t k = 0; k < pass->input.count; k++)
            offer(&judging->nearest[token], pass->input.items[k].range,
                  vector_dot(mask, input + k * wide, wide));
    }
}

static bool is_in_focus(const Item *item, Range word) {
    for (size_t i = 0; i < item->focus.count; i++)
        if (range_overlaps(item->focus.items[i], word))
            return true;
    return item->focus.count == 0;
}

static PassList choose_exact(Arena *arena, const Pair *pair, bool *is_judged) {
    IntList tokens = {0};
    for (size_t i = 0, next = 0; i < pair->output.words.count; i++) {
        const Range word = pair->output.words.items[i].range;
        const TokenRange own = tokens_in_range(&pair->output.tokens, word);
        is_judged[i] = is_in_focus(pair->item, word);
        for (next = MAX(next, own.start_token); is_judged[i] && next < own.end_token; next++)
            LIST_PUSH(arena, &tokens, (int64_t)next);
    }
    PassList passes = {0};
    plan_exact(arena, pair, &tokens, &passes);
    return passes;
}

static PassList choose_fast(Arena *arena, const Judging *judging, bool *is_judged) {
    const OutputPieces stretches = stretches_find(arena, judging->pair);
    PassList passes = {0};
    for (size_t i = 0; i < stretches.count; i++) {
        const OutputPiece *stretch = &stretches.items[i];
        plan_fast(arena, judging->pair, stretch, &passes);
        for (size_t k = 0; k < stretch->targets.count; k++) {
            const Target *target = &stretch->targets.items[k];
            is_judged[target->word] = true;
            if (target->copy_of)
                offer(&judging->nearest[target->tokens.start_token], target->copy_of->range, 1);
        }
    }
    return passes;
}

/* A token often starts with the space before its word, which is no part of the evidence. */
static Range trim_to_word(const SegmentList *words, Range range) {
    const size_t word = segments_find(words, range.start_char);
    if (word < words->count && range_overlaps(words->items[word].range, range))
        range.start_char = MAX(range.start_char, words->items[word].range.start_char);
    return range;
}

/* A word is as well supported as its best subword, and has that one's evidence. */
static bool read_word(Arena *arena, const Judging *judging, Range range, Word *word) {
    const TokenRange own = tokens_in_range(&judging->pair->output.tokens, range);
    const Nearest *best = NULL;
    for (size_t i = own.start_token; i < own.end_token; i++)
        if (judging->nearest[i].count && (!best || judging->nearest[i].cosines[0] > best->cosines[0]))
            best = &judging->nearest[i];
    if (!best)
        return false;
    *word = (Word){.range = range, .support = score_rounded((double)best->cosines[0])};
    for (size_t i = 0; i < best->count; i++)
        if (best->ranges[i].start_char < best->ranges[i].end_char)
            LIST_PUSH(arena, &word->evidence,
                      (Evidence){trim_to_word(&judging->pair->input.words, best->ranges[i]),
                                 score_rounded((double)best->cosines[i])});
    return true;
}

static Score greater_doubt(Score doubt, const Word *word) {
    return score_rounded(MAX(doubt.value, CLAMP(1 - word->support.value, 0, 1)));
}

bool masked_judge(Arena *arena, const Pair *pair, Verdict *verdict, Error *error) {
    const MaskedText *output = &pair->output;
    const bool is_exact = pair->masked->is_exact || pair->item->focus.count;
    Judging judging = {pair, ARENA_NEW(arena, Nearest, output->tokens.count)};
    bool *is_judged = ARENA_NEW(arena, bool, output->words.count);
    const PassList passes =
        is_exact ? choose_exact(arena, pair, is_judged) : choose_fast(arena, &judging, is_judged);
    if (!passes_run(pair, &passes, compare, &judging, error))
        return false;

    *verdict = (Verdict){.has_spans = true, .score = score_of(0)};
    size_t open_sentence = SIZE_MAX; /* that of the last span, while it may grow */
    for (size_t i = 0; i < output->words.count; i++) {
        Word word;
        if (!is_judged[i] || !read_word(arena, &judging, output->words.items[i].range, &word)) {
            /* A span goes on over the stop words that the fast mode leaves out. */
            open_sentence = is_exact ? SIZE_MAX : open_sentence;
            continue;
        }
        LIST_PUSH(arena, &verdict->words, word);
        verdict->score = greater_doubt(verdict->score, &word);
        const size_t sentence = segments_find(&output->sentences, word.range.start_char);
        const bool is_flagged = word.support.value < pair->masked->threshold;
        if (is_flagged && sentence != open_sentence)
            LIST_PUSH(arena, &verdict->spans, (Span){.range = word.range});
        if (is_flagged) {
            Span *span = &verdict->spans.items[verdict->spans.count - 1];
            span->range.end_char = word.range.end_char;
            span->score = greater_doubt(span->score, &word);
        }
        open_sentence = is_flagged ? sentence : SIZE_MAX;
    }
    return true;
}
