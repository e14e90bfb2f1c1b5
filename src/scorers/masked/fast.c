/* Plans the fast mode: several claims are read together, with the part of the input that bears on them, and
 * their masks are dealt out among a few passes. */
#include "masked.h"

enum { LONGEST_PIECE_TOKEN = 256, WORDS_PER_CLAIM = 100, RANKED = 12 };

/* Claims in a row, or a part of a long one. */
typedef struct {
    const Assertion *claims;
    size_t count;
    TokenRange tokens;
} Piece;

typedef struct {
    const Pair *pair;
    size_t room_words, room_token; /* that are left */
    IntList taken;                 /* premises */
    LIST(TokenRange) ranges;
} Choosing;

/* The first is taken whatever its length, and cut to fit. */
static void offer(Choosing *choosing, size_t number) {
    const Pair *pair = choosing->pair;
    for (size_t i = 0; i < choosing->taken.count; i++)
        if ((size_t)choosing->taken.items[i] == number)
            return;
    /* It goes on to the next, for the line break or quote that ends it. */
    const Premise *premise = &pair->premises.items[number];
    const Range range = {premise->range.start_char, premise->range.end_char + premise->is_field};
    TokenRange tokens = tokens_in_range(&pair->input.tokens, range);
    const size_t words = segments_find(&pair->input_words, range.end_char) -
                         segments_find(&pair->input_words, range.start_char);
    if (choosing->taken.count &&
        (words > choosing->room_words || tokens.end_token - tokens.start_token > choosing->room_token))
        return;
    tokens.end_token = MIN(tokens.end_token, tokens.start_token + choosing->room_token);
    choosing->room_words -= MIN(words, choosing->room_words);
    choosing->room_token -= tokens.end_token - tokens.start_token;
    LIST_PUSH(pair->arena, &choosing->taken, (int64_t)number);
    LIST_PUSH(pair->arena, &choosing->ranges, tokens);
}

/* Each claim gets its best premise before any gets its second. */
static void offer_in_turn(Choosing *choosing, const PremiseChoices *lists, size_t count) {
    for (size_t rank = 0; rank < RANKED; rank++)
        for (size_t i = 0; i < count; i++)
            if (rank < lists[i].count)
                offer(choosing, lists[i].items[rank].premise);
}

static int compare_tokens(const void *a, const void *b) {
    const TokenRange *first = a, *second = b;
    return (first->start_token > second->start_token) - (first->start_token < second->start_token);
}

/* All of a short input, or else the chosen premises' tokens in the input's order. */
static TokenList choose_input(const Pair *pair, const Piece *piece) {
    const TokenList *all = &pair->input.tokens;
    Choosing choosing = {.pair = pair,
                         .room_words = MIN(pair->masked->context_words, WORDS_PER_CLAIM * piece->count),
                         .room_token =
                             pair->room_token - (piece->tokens.end_token - piece->tokens.start_token)};
    if (pair->input_words.count <= choosing.room_words && all->count <= choosing.room_token)
        return *all;
    PremiseChoices *lists = ARENA_NEW(pair->arena, PremiseChoices, piece->count);
    for (size_t i = 0; i < piece->count; i++)
        lists[i] = premises_cover(pair->index, piece->claims[i].clean.text, WORDS_PER_CLAIM);
    offer_in_turn(&choosing, lists, piece->count);
    for (size_t i = 0; i < piece->count; i++)
        lists[i] = premises_rank(pair->index, piece->claims[i].clean.text, RANKED);
    offer_in_turn(&choosing, lists, piece->count);
    LIST_SORT(&choosing.ranges, compare_tokens);
    TokenList tokens = {0};
    for (size_t i = 0, next = 0; i < choosing.ranges.count; i++)
        for (next = MAX(next, choosing.ranges.items[i].start_token);
             next < choosing.ranges.items[i].end_token; next++)
            LIST_PUSH(pair->arena, &tokens, all->items[next]);
    return tokens.count ? tokens : tokens_slice(all, 0, MIN(all->count, choosing.room_token));
}

/* is_wanted [the output's tokens] */
static void add_passes(const Pair *pair, const Piece *piece, const bool *is_wanted, PassList *passes) {
    const size_t first = passes->count;
    for (size_t token = piece->tokens.start_token, dealt = 0; token < piece->tokens.end_token; token++) {
        if (!is_wanted[token])
            continue;
        const size_t turn = first + dealt++ % pair->masked->passes;
        if (turn == passes->count) {
            const TokenList input = turn == first ? choose_input(pair, piece) : passes->items[first].input;
            LIST_PUSH(pair->arena, passes, (Pass){.input = input, .stretch = piece->tokens});
        }
        LIST_PUSH(pair->arena, &passes->items[turn].masks, (int64_t)token);
    }
}

/* With the character after it, which as a rule is its full stop. */
static TokenRange tokens_of(const Pair *pair, const Assertion *claim) {
    return tokens_in_range(&pair->output.tokens, (Range){claim->range.start_char, claim->range.end_char + 1});
}

static Piece gather(const Pair *pair, size_t first, size_t most_claims, size_t longest_token) {
    const Assertion *claims = pair->claims.items + first;
    Piece piece = {claims, 1, tokens_of(pair, claims)};
    for (; piece.count < MIN(most_claims, pair->claims.count - first); piece.count++) {
        const size_t end_token = tokens_of(pair, &claims[piece.count]).end_token;
        if (end_token - piece.tokens.start_token > longest_token)
            break;
        piece.tokens.end_token = end_token;
    }
    return piece;
}

PassList plan_fast(const Pair *pair, size_t most_claims) {
    bool *is_wanted = ARENA_NEW(pair->arena, bool, pair->output.tokens.count);
    for (size_t i = 0; i < pair->words.count; i++) {
        const OutputWord *word = &pair->words.items[i];
        for (size_t k = word->tokens.start_token;
             word->claim && word->is_content && k < word->tokens.end_token; k++)
            is_wanted[k] = true;
    }
    const size_t longest_token = MIN(pair->room_token / 2, (size_t)LONGEST_PIECE_TOKEN);
    PassList passes = {0};
    for (size_t first = 0; first < pair->claims.count;) {
        Piece piece = gather(pair, first, most_claims, longest_token);
        const size_t start_token = piece.tokens.start_token, count = piece.tokens.end_token - start_token,
                     parts = (count + longest_token - 1) / longest_token;
        for (size_t k = 0; k < parts; k++) {
            piece.tokens =
                (TokenRange){start_token + count * k / parts, start_token + count * (k + 1) / parts};
            add_passes(pair, &piece, is_wanted, &passes);
        }
        first += piece.count;
    }
    return passes;
}
