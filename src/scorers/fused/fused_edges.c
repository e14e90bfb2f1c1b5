/* Settles where a span starts and ends, which the trees, judging content words alone, cannot. */
#include "fused.h"

#include <string.h>

static bool is_flagged(const Item *item, Range range) {
    for (size_t i = 0; i < item->inputs.count; i++)
        if (verdict_span_at(&item->inputs.items[i], range))
            return true;
    return false;
}

/* Whether a word next to a span's edge goes with it: it claims nothing itself, and an input flags it. */
static bool goes_with(const Item *item, const bool *has_row, const LexicalToken *tokens, size_t word,
                      size_t edge) {
    return !has_row[word] && !tokens[word].is_label && tokens[word].sentence == tokens[edge].sentence &&
           is_flagged(item, tokens[word].segment.range);
}

/* A span of several words that runs to the end of its sentence takes the closing marks. */
static int32_t count_closing_char(const Text *output, TokenSpan words) {
    const LexicalToken *last = &output->tokens.items[words.end - 1];
    return words.end - words.first > 2 && output->sentences.items[last->sentence].end == words.end
               ? (int32_t)strspn(output->string + last->segment.end_byte, ".!?)\"")
               : 0;
}

void edges_widen(const Analysis *analysis, const Features *features, const Item *item, SpanList *spans) {
    const LexicalToken *tokens = analysis->output.tokens.items;
    const size_t count = analysis->output.tokens.count;
    bool *has_row = ARENA_NEW(analysis->arena, bool, count);
    for (size_t row = 0; row < features->count; row++)
        has_row[features->rows[row].token] = true;
    for (size_t i = 0, taken = 0; i < spans->count; i++) {
        Range *range = &spans->items[i].range;
        const int32_t next_char = i + 1 < spans->count ? spans->items[i + 1].range.start_char : INT32_MAX;
        TokenSpan words = {taken, taken};
        for (; words.end < count && tokens[words.end].segment.range.start_char < range->end_char; words.end++)
            words.first += tokens[words.end].segment.range.start_char < range->start_char;
        if (words.first >= words.end)
            continue;
        while (words.first > taken && goes_with(item, has_row, tokens, words.first - 1, words.first))
            words.first--;
        while (words.end < count && tokens[words.end].segment.range.end_char <= next_char &&
               goes_with(item, has_row, tokens, words.end, words.end - 1))
            words.end++;
        *range = (Range){tokens[words.first].segment.range.start_char,
                         MIN(next_char, tokens[words.end - 1].segment.range.end_char +
                                            count_closing_char(&analysis->output, words))};
        taken = words.end;
    }
}
