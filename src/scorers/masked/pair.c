/* Tokenizes an item as the pair "Document: INPUT", "Text: OUTPUT", and finds the words that it claims. */
#include "assay/base/strings.h"
#include "masked.h"

enum { LEAST_ROOM_TOKEN = 8, LONGEST_QUESTION_TOKEN = 48 };

/* The heading is tokenized with the text, whose first token may take in the space before it. */
static bool read_side(const Pair *pair, const char *heading, const char *text, MaskedText *side,
                      Error *error) {
    TokenList all;
    if (!tokenizer_encode(pair->masked->encoder.model.tokenizer, pair->arena,
                          arena_printf(pair->arena, "%s%s", heading, text), &all, error))
        return false;
    const int32_t heading_char = text_length_char(heading);
    size_t first = 0;
    while (first < all.count && all.items[first].range.end_char <= heading_char)
        first++;
    for (size_t i = first; i < all.count; i++) {
        Range *range = &all.items[i].range;
        *range = (Range){MAX(range->start_char - heading_char, 0), range->end_char - heading_char};
    }
    *side = (MaskedText){tokens_slice(&all, 0, first), tokens_slice(&all, first, all.count)};
    return true;
}

/* It goes before the input's heading, as context and never as evidence. A long one keeps its end, where it
 * asks. */
static bool add_question(Pair *pair, Error *error) {
    if (string_empty(pair->item->question))
        return true;
    TokenList question;
    if (!tokenizer_encode(pair->masked->encoder.model.tokenizer, pair->arena,
                          arena_printf(pair->arena, "Question: %s\n", pair->item->question), &question,
                          error))
        return false;
    const size_t most_token = MIN(pair->masked->window_token / 8, (size_t)LONGEST_QUESTION_TOKEN);
    TokenList heading =
        tokens_slice(&question, question.count - MIN(question.count, most_token), question.count);
    for (size_t i = 0; i < pair->input.heading.count; i++)
        LIST_PUSH(pair->arena, &heading, pair->input.heading.items[i]);
    pair->input.heading = tokens_slice(&heading, 0, heading.count); /* a view: each pass grows a copy */
    return true;
}

/* A claim's clean text also holds context from elsewhere in the output, such as a table's headers. */
static void claim_words(Pair *pair, const SegmentList *words, const Assertion *claim) {
    for (int32_t i = 0; i < claim->clean.length_char; i++) {
        const int32_t origin_char = claim->clean.origins_char[i];
        const size_t word = segments_find(words, origin_char);
        if (range_holds(claim->range, origin_char) && word < words->count &&
            range_holds(words->items[word].range, origin_char))
            pair->words.items[word].claim = claim;
    }
}

static void read_words(Pair *pair) {
    const Item *item = pair->item;
    const SegmentList words = text_words(pair->arena, item->output, item->lang),
                      content = text_content_words(pair->arena, item->output, item->lang);
    for (size_t i = 0, next = 0; i < words.count; i++) {
        const Range range = words.items[i].range;
        const bool is_content = next < content.count && range_equal(content.items[next].range, range);
        next += is_content;
        LIST_PUSH(pair->arena, &pair->words,
                  (OutputWord){range, tokens_in_range(&pair->output.tokens, range), NULL, is_content});
    }
    pair->claims = assertions_read(pair->arena, item->output, item->question, item->lang);
    for (size_t i = 0; i < pair->claims.count; i++)
        claim_words(pair, &words, &pair->claims.items[i]);
}

bool pair_read(Arena *arena, const Masked *masked, const Item *item, Pair *pair, Error *error) {
    *pair = (Pair){.arena = arena, .masked = masked, .item = item};
    if (!read_side(pair, "Document: ", item->source, &pair->input, error) ||
        !read_side(pair, "Text: ", item->output, &pair->output, error) || !add_question(pair, error))
        return false;
    const size_t fixed_token = tokenizer_added_count(masked->encoder.model.tokenizer, true) +
                               pair->input.heading.count + pair->output.heading.count;
    if (masked->window_token < fixed_token + LEAST_ROOM_TOKEN)
        return error_set(error, "a window of %zu tokens leaves no room for text; widen it",
                         masked->window_token);
    pair->room_token = masked->window_token - fixed_token;
    pair->input_words = text_words(arena, item->source, item->lang);
    pair->premises = premises_read(arena, item->source, item->lang);
    pair->index = premises_index(arena, &pair->premises, item->lang);
    read_words(pair);
    return true;
}

const Segment *pair_input_word(const Pair *pair, const Token *token) {
    const SegmentList *words = &pair->input_words;
    const size_t at = segments_find(words, token->range.start_char);
    return at < words->count && range_overlaps(words->items[at].range, token->range) ? &words->items[at]
                                                                                     : NULL;
}
