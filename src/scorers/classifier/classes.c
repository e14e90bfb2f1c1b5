/* Turns the classes of an output's tokens into spans, words and a score. */
#include "classifier.h"

#include "assay/base/strings.h"
#include "assay/text/segment.h"

#define OUTSIDE "O"

static const float *row_of(const TokenClasses *classes, size_t token) {
    return classes->chances + token * classes->class_count;
}

static bool is_empty(Range range) {
    return range.end_char <= range.start_char;
}

/* A word is as well supported as the least of its tokens. One that has none gets no support. */
static WordList weigh_words(Arena *arena, const TokenClasses *classes, size_t clean_class, const Item *item) {
    const SegmentList segments = text_words(arena, item->output, item->lang);
    WordList words = {0};
    for (size_t i = 0; i < segments.count; i++) {
        const Range range = segments.items[i].range;
        const TokenRange tokens = tokens_in_range(&classes->tokens, range);
        double least = INFINITY;
        for (size_t j = tokens.start_token; j < tokens.end_token; j++)
            least = fmin(least, row_of(classes, j)[clean_class]);
        LIST_PUSH(arena, &words, (Word){.range = range, .support = score_rounded(least)});
    }
    return words;
}

static WordList weigh_tokens(Arena *arena, const TokenClasses *classes, size_t clean_class) {
    WordList words = {0};
    for (size_t i = 0; i < classes->tokens.count; i++) {
        const Word word = {.range = classes->tokens.items[i].range,
                           .support = score_rounded(row_of(classes, i)[clean_class])};
        if (!is_empty(word.range))
            LIST_PUSH(arena, &words, word);
    }
    return words;
}

WordList classes_support(Arena *arena, const TokenClasses *classes, const StringList *tags, const Item *item,
                         bool by_token) {
    size_t clean_class = 0;
    while (tags && clean_class < tags->count && !string_equal(tags->items[clean_class], OUTSIDE))
        clean_class++;
    if (clean_class == classes->class_count)
        return (WordList){0};
    return by_token ? weigh_tokens(arena, classes, clean_class)
                    : weigh_words(arena, classes, clean_class, item);
}

Verdict classes_detect(Arena *arena, const TokenClasses *classes, double threshold) {
    SpanList spans = {0};
    double most = 0;
    bool is_open = false;
    for (size_t i = 0; i < classes->tokens.count; i++) {
        const Range range = classes->tokens.items[i].range;
        const double chance = row_of(classes, i)[1];
        most = MAX(most, chance);
        if (is_empty(range))
            continue;
        Span *last = spans.count ? &spans.items[spans.count - 1] : NULL;
        /* Several tokens may be the bytes of one character, which two spans must not share. */
        const bool continues = last && (is_open || range_overlaps(last->range, range));
        is_open = chance > threshold;
        if (is_open && continues) {
            last->range.end_char = MAX(last->range.end_char, range.end_char);
            last->score = score_rounded(MAX(last->score.value, chance));
        } else if (is_open) {
            LIST_PUSH(arena, &spans, (Span){.range = range, .score = score_rounded(chance)});
        }
    }
    return (Verdict){.has_spans = true, .spans = spans, .score = score_rounded(most)};
}

typedef struct {
    const char *name; /* without B- or I- */
    bool begins;
    double chance;
} Tag;

static Tag best_tag(const TokenClasses *classes, const StringList *labels, size_t token) {
    const float *row = row_of(classes, token);
    size_t best = 0;
    for (size_t i = 1; i < classes->class_count; i++)
        best = row[i] > row[best] ? i : best;
    const char *label = labels->items[best];
    const bool begins = string_starts(label, "B-");
    return (Tag){label + (begins || string_starts(label, "I-") ? 2 : 0), begins, row[best]};
}

Verdict classes_tag(Arena *arena, const TokenClasses *classes, const StringList *labels, double threshold) {
    const TokenList *tokens = &classes->tokens;
    SpanList spans = {0};
    double most = 0;
    for (size_t start = 0, end = 0; start < tokens->count; start = end) {
        const Tag first = best_tag(classes, labels, start);
        double sum = first.chance;
        for (end = start + 1; end < tokens->count; end++) {
            const Tag next = best_tag(classes, labels, end);
            if (next.begins || !string_equal(next.name, first.name))
                break;
            sum += next.chance;
        }
        const Range range = {tokens->items[start].range.start_char, tokens->items[end - 1].range.end_char};
        const double mean = sum / (double)(end - start);
        if (string_equal(first.name, OUTSIDE) || is_empty(range) || mean <= threshold)
            continue;
        LIST_PUSH(arena, &spans, (Span){.range = range, .label = first.name, .score = score_rounded(mean)});
        most = MAX(most, mean);
    }
    return (Verdict){.has_spans = true, .spans = spans, .score = score_rounded(most)};
}
