/* Gives each word a vector from the encoder, and measures how far the output's are from the input's. */
#include "assay/learn/vector.h"
#include "ot.h"

bool side_read(const Encoder *encoder, Arena *arena, const char *text, const char *lang, TransportText *side,
               Error *error) {
    *side = (TransportText){0};
    if (!tokenizer_encode(encoder->model.tokenizer, arena, text, &side->tokens, error))
        return false;
    const SegmentList words = text_words(arena, text, lang);
    for (size_t i = 0; i < words.count; i++) {
        const TokenWord word = {words.items[i].range, tokens_in_range(&side->tokens, words.items[i].range)};
        if (word.tokens.end_token > word.tokens.start_token)
            LIST_PUSH(arena, &side->words, word);
    }
    return true;
}

/* The first word that starts at or after the token. A window's own words are those that start in its own
 * tokens. */
static size_t side_word_from(const TransportText *side, size_t token) {
    size_t word = 0;
    while (word < side->words.count && side->words.items[word].tokens.start_token < token)
        word++;
    return word;
}

/* One text's part in a pass. */
typedef struct {
    const TransportText *side;
    TokenWindow window;
    size_t first_word, word_count; /* its own */
} Part;

static Part part_of(const TransportText *side, TokenWindow window) {
    const size_t first = side_word_from(side, window.own_start_token);
    return (Part){side, window, first, side_word_from(side, window.own_end_token) - first};
}

/* states [the window's tokens][width] give vectors [its words][width], each the mean of its tokens'. */
static void pool_words(const Part *part, const float *states, size_t width, float *vectors) {
    for (size_t i = 0; i < part->word_count; i++, vectors += width) {
        const TokenRange tokens = part->side->words.items[part->first_word + i].tokens;
        const size_t end_token = MIN(tokens.end_token, part->window.end_token);
        for (size_t token = tokens.start_token; token < end_token; token++)
            for (size_t k = 0; k < width; k++)
                vectors[k] += states[(token - part->window.start_token) * width + k] /
                              (float)(end_token - tokens.start_token);
    }
}

/* An encoder's states share a large common direction, which would make all words look alike. */
static void centre_and_normalise(Arena *arena, float *vectors, size_t count, size_t width) {
    double *mean = ARENA_NEW(arena, double, width);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < width; k++)
            mean[k] += vectors[i * width + k] / (double)count;
    for (size_t i = 0; i < count; i++, vectors += width) {
        for (size_t k = 0; k < width; k++)
            vectors[k] -= (float)mean[k];
        vector_normalize(vectors, width);
    }
}

static bool measure_pass(const Encoder *encoder, Arena *arena, size_t layer, const Part *input,
                         const Part *output, const Matrix *costs, Error *error) {
    const size_t width = encoder->shape.width, count = input->word_count + output->word_count;
    const TokenList sequence = encoder_lay_out_pair(encoder, arena, &input->side->tokens, input->window,
                                                    &output->side->tokens, output->window);
    float *states = ARENA_NEW(arena, float, sequence.count *width); /* [sequence][width] */
    if (!transformer_encode(encoder->model.transformer, &sequence, 1, layer, states, error))
        return false;
    float *theirs = ARENA_NEW(arena, float, count *width), *ours = theirs + input->word_count * width;
    pool_words(input, states + tokens_text_start(&sequence, 0) * width, width, theirs);
    pool_words(output, states + tokens_text_start(&sequence, 1) * width, width, ours);
    centre_and_normalise(arena, theirs, count, width);
    for (size_t i = 0; i < output->word_count; i++)
        for (size_t j = 0; j < input->word_count; j++)
            costs->cells[i * costs->columns + input->first_word + j] =
                1 - vector_dot(ours + i * width, theirs + j * width, width);
    return true;
}

static bool scale(const Matrix *costs, Error *error) {
    const size_t count = costs->rows * costs->columns;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(costs->cells[i]))
            return error_set(error, "the model gives values that are not numbers; get its weights again");
        least = MIN(least, costs->cells[i]);
        most = MAX(most, costs->cells[i]);
    }
    for (size_t i = 0; i < count; i++)
        costs->cells[i] = most > least ? (costs->cells[i] - least) / (most - least) : 0;
    return true;
}

bool costs_measure(const Encoder *encoder, Arena *arena, size_t layer, const TransportText *input,
                   const TransportText *output, TokenWindow window, Matrix *costs, Error *error) {
    const Part ours = part_of(output, window);
    *costs = (Matrix){ours.word_count, input->words.count,
                      ARENA_NEW(arena, double, ours.word_count * input->words.count)};
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && ours.word_count && i < input->windows.count; i++) {
        arena_clear(&scratch);
        const Part theirs = part_of(input, input->windows.items[i]);
        ok = measure_pass(encoder, &scratch, layer, &theirs, &ours, costs, error);
    }
    arena_free(&scratch);
    return ok && scale(costs, error);
}
