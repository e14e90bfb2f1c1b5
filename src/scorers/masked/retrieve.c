/* Runs the passes, and reads each word's support and evidence from its masks' cosines with the input. */
#include "assay/learn/vector.h"
#include "masked.h"

enum { SMOOTHED_REACH = 3 /* content words to each side */ };

typedef struct {
    const Pair *pair;
    size_t *word_of; /* [the output's tokens]: the first word that a masked token is part of */
    Score *supports; /* [the output's tokens]: the greatest cosine, if it was masked */
    Places *places;  /* [the output's tokens] */
} Retrieving;

static bool run_pass(const Retrieving *work, Arena *scratch, const Pass *pass, Error *error) {
    const Pair *pair = work->pair;
    const Encoder *encoder = &pair->masked->encoder;
    const size_t width = encoder->shape.width;
    const PassLayout layout = pass_lay_out(scratch, pair, pass);
    float *states = ARENA_NEW(scratch, float, layout.tokens.count *width); /* [tokens][width] */
    if (!transformer_encode(encoder->model.transformer, &layout.tokens, 1, 0, states, error))
        return false;
    for (size_t row = 0; row < layout.tokens.count; row++)
        vector_normalize(states + row * width, width);
    float *cosines = ARENA_NEW(scratch, float, pass->input.count);
    for (size_t i = 0; i < pass->masks.count; i++) {
        const size_t token = (size_t)pass->masks.items[i];
        const float *mask = states + (layout.stretch_row + token - pass->stretch.start_token) * width;
        Score *support = &work->supports[token];
        for (size_t k = 0; k < pass->input.count; k++) {
            cosines[k] = vector_dot(mask, states + (layout.input_row + k) * width, width);
            if (pair_input_word(pair, &pass->input.items[k]) &&
                (!support->is_set || cosines[k] > support->value))
                *support = score_of(cosines[k]);
        }
        places_add(&work->places[token], pair, work->word_of[token], &pass->input, cosines);
    }
    return true;
}

static bool is_asked(const Pair *pair, const OutputWord *word) {
    const RangeList *focus = &pair->item->focus;
    for (size_t i = 0; i < focus->count; i++)
        if (range_overlaps(focus->items[i], word->range))
            return true;
    return focus->count == 0 && (word->is_content || pair->masked->is_exact);
}

/* The fast mode spares what claims nothing. */
static bool is_masked(const Pair *pair, const OutputWord *word) {
    return word->claim || pair->masked->is_exact || pair->item->focus.count;
}

static IntList choose_tokens(const Retrieving *work) {
    const Pair *pair = work->pair;
    IntList tokens = {0};
    for (size_t i = 0, next = 0; i < pair->words.count; i++) {
        const OutputWord *word = &pair->words.items[i];
        if (!is_masked(pair, word) || !is_asked(pair, word))
            continue;
        for (next = MAX(next, word->tokens.start_token); next < word->tokens.end_token; next++) {
            work->word_of[next] = i;
            LIST_PUSH(pair->arena, &tokens, (int64_t)next);
        }
    }
    return tokens;
}

/* A word is as well supported as its best subword, and has that one's evidence. */
static Word read_word(const Retrieving *work, const OutputWord *own) {
    Word word = {.range = own->range};
    for (size_t i = own->tokens.start_token; i < own->tokens.end_token; i++) {
        if (!work->supports[i].is_set ||
            (word.support.is_set && work->supports[i].value <= word.support.value))
            continue;
        word.support = work->supports[i];
        word.evidence = places_evidence(work->pair->arena, &work->places[i]);
    }
    return word;
}

/* One mask among many is noisy, and hallucinations come in runs. */
static void smooth(Arena *arena, const WordList *words, const IntList *masked) {
    double *raw = ARENA_NEW(arena, double, masked->count);
    for (size_t i = 0; i < masked->count; i++)
        raw[i] = words->items[masked->items[i]].support.value;
    for (size_t i = 0; i < masked->count; i++) {
        const size_t first = i - MIN(i, (size_t)SMOOTHED_REACH),
                     end = MIN(i + SMOOTHED_REACH + 1, masked->count);
        double sum = 0;
        for (size_t k = first; k < end; k++)
            sum += raw[k];
        words->items[masked->items[i]].support.value = sum / (double)(end - first);
    }
}

bool masked_retrieve(const Pair *pair, WordList *words, Error *error) {
    Arena *arena = pair->arena, scratch = {0};
    const size_t count = pair->output.tokens.count;
    const Retrieving work = {pair, ARENA_NEW(arena, size_t, count), ARENA_NEW(arena, Score, count),
                             ARENA_NEW(arena, Places, count)};
    const bool is_exact = pair->masked->is_exact || pair->item->focus.count;
    const IntList tokens = choose_tokens(&work);
    const PassList passes = is_exact ? plan_exact(pair, &tokens) : plan_fast(pair, SIZE_MAX);
    bool ok = true;
    for (size_t i = 0; ok && i < passes.count; i++, arena_clear(&scratch))
        ok = run_pass(&work, &scratch, &passes.items[i], error);
    arena_free(&scratch);

    *words = (WordList){0};
    IntList masked = {0};
    for (size_t i = 0; ok && i < pair->words.count; i++) {
        const OutputWord *own = &pair->words.items[i];
        if (!is_asked(pair, own))
            continue;
        const Word word = is_masked(pair, own) ? read_word(&work, own)
                                               : (Word){.range = own->range, .support = score_of(1)};
        if (!word.support.is_set)
            continue;
        if (own->claim)
            LIST_PUSH(arena, &masked, (int64_t)words->count);
        LIST_PUSH(arena, words, word);
    }
    if (!is_exact)
        smooth(arena, words, &masked);
    for (size_t i = 0; i < words->count; i++)
        words->items[i].support = score_rounded(words->items[i].support.value);
    return ok;
}
