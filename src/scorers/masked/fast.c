/* Plans the fast mode: each sentence is read with a few of the input's, and only what is in doubt is masked.
 */
#include "masked.h"

enum {
    LONGEST_STRETCH_TOKEN = 96,
    COPIED_RUN_TOKEN = 4 /* so many in a row, as in the input, are taken for a copy */
};

typedef struct {
    Arena *arena;
    const Pair *pair;
    PremiseList premises;
    PremiseIndex *index;
    SegmentList content;
} Finder;

static int compare_tokens(const void *a, const void *b) {
    const TokenRange *first = a, *second = b;
    return (first->start_token > second->start_token) - (first->start_token < second->start_token);
}

/* The chosen premises' tokens in the input's order. The best go in first, so that it is the others that are
 * cut. */
static TokenList retrieve(const Finder *finder, const char *text, size_t room_token) {
    const TokenList *all = &finder->pair->input.tokens;
    const PremiseChoices choices = premises_cover(finder->index, text, finder->pair->masked->context_words);
    LIST(TokenRange) ranges = {0};
    for (size_t i = 0; i < choices.count; i++) {
        const Premise *premise = &finder->premises.items[choices.items[i].premise];
        /* A field needs the line break or quote that ends it. */
        TokenRange range = tokens_in_range(
            all, (Range){premise->range.start_char, premise->range.end_char + premise->is_field});
        range.end_token = MIN(range.end_token, range.start_token + room_token);
        room_token -= range.end_token - range.start_token;
        LIST_PUSH(finder->arena, &ranges, range);
    }
    LIST_SORT(&ranges, compare_tokens);
    TokenList tokens = {0};
    for (size_t i = 0, next = 0; i < ranges.count; i++)
        for (next = MAX(next, ranges.items[i].start_token); next < ranges.items[i].end_token; next++)
            LIST_PUSH(finder->arena, &tokens, all->items[next]);
    return tokens.count ? tokens : tokens_slice(all, 0, MIN(all->count, room_token));
}

/* The word's first token in the longest run of the input that equals the output around it. The run must go
 * on to both sides, as far as the stretch does: a word at the edge of a copy is where a sentence is spliced.
 */
static const Token *find_copy(const Pair *pair, const OutputPiece *stretch, TokenRange word) {
    const Token *output = pair->output.tokens.items + word.start_token, *input = stretch->input.items;
    const size_t size = word.end_token - word.start_token,
                 most_before = word.start_token - stretch->tokens.start_token,
                 most_after = stretch->tokens.end_token - word.start_token;
    const Token *copy = NULL;
    size_t longest = COPIED_RUN_TOKEN - 1;
    for (size_t at = 0; at < stretch->input.count; at++) {
        size_t before = 0, after = 0;
        while (after < MIN(most_after, stretch->input.count - at) && input[at + after].id == output[after].id)
            after++;
        while (before < MIN(most_before, at) && input[at - before - 1].id == (output - before - 1)->id)
            before++;
        if (after >= MIN(size + 1, most_after) && before >= MIN(1, most_before) && before + after > longest) {
            longest = before + after;
            copy = input + at;
        }
    }
    return copy;
}

static void add_stretch(const Finder *finder, TokenRange tokens, OutputPieces *stretches) {
    const Pair *pair = finder->pair;
    const Token *all = pair->output.tokens.items;
    const Range range = {all[tokens.start_token].range.start_char, all[tokens.end_token - 1].range.end_char};
    const SegmentList *content = &finder->content;
    const size_t first = segments_find(content, range.start_char);
    if (first == content->count || !range_overlaps(content->items[first].range, range))
        return;
    /* One token is kept for a blank, whose two masks may stand for one. */
    const size_t room_token = pair->room_token - (tokens.end_token - tokens.start_token) - 1;
    OutputPiece stretch = {
        .tokens = tokens,
        .input = retrieve(finder, text_slice(finder->arena, pair->item->output, range), room_token)};
    for (size_t i = first; i < content->count && range_overlaps(content->items[i].range, range); i++) {
        TokenRange own = tokens_in_range(&pair->output.tokens, content->items[i].range);
        own = (TokenRange){MAX(own.start_token, tokens.start_token), MIN(own.end_token, tokens.end_token)};
        if (own.start_token < own.end_token)
            LIST_PUSH(finder->arena, &stretch.targets,
                      (Target){segments_find(&pair->output.words, content->items[i].range.start_char), own,
                               find_copy(pair, &stretch, own)});
    }
    LIST_PUSH(finder->arena, stretches, stretch);
}

OutputPieces stretches_find(Arena *arena, const Pair *pair) {
    const Item *item = pair->item;
    Finder finder = {.arena = arena,
                     .pair = pair,
                     .premises = premises_read(arena, item->source, item->lang),
                     .content = text_content_words(arena, item->output, item->lang)};
    finder.index = premises_index(arena, &finder.premises, item->lang);
    const size_t longest = MIN(pair->room_token / 2, (size_t)LONGEST_STRETCH_TOKEN);
    OutputPieces stretches = {0};
    for (size_t i = 0; i < pair->output.sentences.count; i++) {
        const TokenRange tokens =
            tokens_in_range(&pair->output.tokens, pair->output.sentences.items[i].range);
        const size_t count = tokens.end_token - tokens.start_token, parts = (count + longest - 1) / longest;
        for (size_t k = 0; k < parts; k++)
            add_stretch(&finder,
                        (TokenRange){tokens.start_token + count * k / parts,
                                     tokens.start_token + count * (k + 1) / parts},
                        &stretches);
    }
    return stretches;
}

void plan_fast(Arena *arena, const Pair *pair, const OutputPiece *stretch, PassList *passes) {
    /* The masks are dealt out in turn, which keeps neighbours apart. */
    const size_t first = passes->count;
    size_t dealt = 0, next = 0;
    for (size_t i = 0; i < stretch->targets.count; i++) {
        const Target *target = &stretch->targets.items[i];
        for (next = MAX(next, target->tokens.start_token);
             !target->copy_of && next < target->tokens.end_token; next++) {
            const size_t turn = first + dealt++ % pair->masked->passes;
            if (turn == passes->count)
                LIST_PUSH(arena, passes, (Pass){.input = stretch->input, .stretch = stretch->tokens});
            LIST_PUSH(arena, &passes->items[turn].masks, (int64_t)next);
        }
    }
}
