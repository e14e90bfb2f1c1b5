/* Pools the hidden states of a pass's tokens into one vector for each word, and compares those. */
#include "assay/learn/vector.h"
#include "assay/text/normalize.h"
#include "evidence.h"

#include <string.h>

#define STOP_WEIGHT 0.2F /* where a content word has 1 */
#define SHARPNESS 10.0F  /* of the rivalry among cosines */

size_t verifier_premise_of(const VerifierReading *reading, Range place) {
    size_t low = 0;
    for (size_t high = reading->premises.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (reading->premises.items[middle].range.end_char <= place.start_char)
            low = middle + 1;
        else
            high = middle;
    }
    const bool holds =
        low < reading->premises.count && range_overlaps(reading->premises.items[low].range, place);
    return holds ? low : reading->premises.count;
}

size_t verifier_find_word(const WordList *words, int32_t offset_char) {
    size_t low = 0;
    for (size_t high = words->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (words->items[middle].range.end_char <= offset_char)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* False for punctuation. The word's range is the token's if that holds several, as a reworded field's may. */
static bool read_source_token(Arena *arena, const VerifierReading *reading, Range token, ReadWord *read) {
    const SegmentList *words = &reading->source_words;
    const size_t at = segments_find(words, token.start_char);
    if (at == words->count || !range_overlaps(words->items[at].range, token))
        return false;
    const Segment word = words->items[at];
    const bool is_wide = at + 1 < words->count && range_overlaps(words->items[at + 1].range, token);
    const char *form =
        text_fold(arena, reading->item->source + word.start_byte, (size_t)(word.end_byte - word.start_byte));
    *read = is_wide ? (ReadWord){.range = token, .form = ""}
                    : (ReadWord){.range = word.range,
                                 .form = form,
                                 .is_content = !text_is_stop_word(form, reading->item->lang)};
    return true;
}

static bool read_claim_token(Arena *arena, const VerifierReading *reading, Range token, ReadWord *read) {
    const WordList *words = &reading->lexical.words;
    const size_t at = verifier_find_word(words, token.start_char);
    if (at == words->count || !range_overlaps(words->items[at].range, token))
        return false;
    const char *text = text_slice(arena, reading->item->output, words->items[at].range);
    const char *form = text_fold(arena, text, strlen(text));
    *read = (ReadWord){.range = words->items[at].range,
                       .word = at,
                       .form = form,
                       .is_content = !text_is_stop_word(form, reading->item->lang)};
    return true;
}

/* All states share a large part, which would make every cosine high. */
static const float *mean_state(Arena *arena, const VerifierPass *pass) {
    float *mean = ARENA_NEW(arena, float, pass->width);
    size_t count = 0;
    for (size_t token = 0; token < pass->tokens.count; token++)
        count += pass->tokens.items[token].text >= 0;
    for (size_t token = 0; token < pass->tokens.count; token++)
        for (size_t i = 0; pass->tokens.items[token].text >= 0 && i < pass->width; i++)
            mean[i] += pass->middle_states[token * pass->width + i] / (float)count;
    return mean;
}

static void normalise(const ReadWords *words, size_t width) {
    for (size_t word = 0; word < words->count; word++)
        vector_normalize(words->items[word].state, width);
}

/* A table's header is in no premise, and goes with the row whose cell follows it. */
static void find_premises(const VerifierReading *reading, const ReadWords *source) {
    for (size_t i = source->count; i-- > 0;) {
        ReadWord *word = &source->items[i];
        word->premise = verifier_premise_of(reading, word->range);
        if (word->premise == reading->premises.count && i + 1 < source->count)
            word->premise = word[1].premise;
    }
}

PassWords verifier_pool_words(Arena *arena, const VerifierReading *reading, const VerifierPass *pass) {
    PassWords words = {.width = pass->width};
    const float *mean = mean_state(arena, pass);
    for (size_t at = 0; at < pass->tokens.count; at++) {
        const Token token = pass->tokens.items[at];
        const bool is_context = token.range.start_char == token.range.end_char;
        ReadWords *list = is_context ? &words.context : token.text == 1 ? &words.claim : &words.source;
        ReadWord read = {.form = ""};
        if (token.text < 0 ||
            (list == &words.claim && !read_claim_token(arena, reading, token.range, &read)) ||
            (list == &words.source && !read_source_token(arena, reading, token.range, &read)))
            continue;
        if (is_context || list->count == 0 || !range_equal(list->items[list->count - 1].range, read.range)) {
            read.weight = read.is_content ? 1 : STOP_WEIGHT;
            read.state = ARENA_NEW(arena, float, words.width);
            LIST_PUSH(arena, list, read);
        }
        float *state = list->items[list->count - 1].state;
        for (size_t i = 0; i < words.width; i++)
            state[i] += pass->middle_states[at * words.width + i] - mean[i];
    }
    find_premises(reading, &words.source);
    normalise(&words.source, words.width);
    normalise(&words.claim, words.width);
    normalise(&words.context, words.width);
    return words;
}

float *verifier_cosines(Arena *arena, const PassWords *words, const ReadWords *rows) {
    const ReadWords *source = &words->source;
    float *cosines = ARENA_NEW(arena, float, rows->count * source->count);
    for (size_t row = 0; row < rows->count; row++)
        for (size_t place = 0; place < source->count; place++)
            cosines[row * source->count + place] =
                vector_dot(rows->items[row].state, source->items[place].state, words->width);
    return cosines;
}

void verifier_link(const float *cosines, size_t count, float *links) {
    for (size_t i = 0; i < count; i++)
        links[i] = SHARPNESS * cosines[i];
    encoder_soften(links, count);
    for (size_t i = 0; i < count; i++)
        links[i] *= MAX(cosines[i], 0);
}
