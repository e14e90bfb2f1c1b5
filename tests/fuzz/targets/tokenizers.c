/* Opens the parts as a tokenizer's folder, and encodes those called "text". */
#include "assay/base/strings.h"
#include "assay/models/tokenizer/tokenizer.h"
#include "fuzz/fuzz.h"

static bool check_text(Tokenizer *tokenizer, Arena *arena, const char *text, Error *error) {
    TokenList tokens = {0};
    if (!tokenizer_encode(tokenizer, arena, text, &tokens, error))
        return false;
    const int32_t length_char = text_length_char(text);
    for (int is_pair = 0; is_pair <= 1; is_pair++) {
        const TokenList all = tokenizer_lay_out(tokenizer, arena, &tokens, is_pair ? &tokens : NULL);
        assert_int_equal(all.count, tokens.count * (1 + is_pair) + tokenizer_added_count(tokenizer, is_pair));
        for (size_t i = 0; i < all.count; i++) {
            const Token token = all.items[i];
            assert_true(token.id >= 0 && (size_t)token.id < tokenizer_size(tokenizer));
            assert_in_range(token.range.end_char, 0, length_char);
            assert_in_range(token.range.start_char, 0, token.range.end_char);
        }
    }
    return true;
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    const PartList *parts = &input->parts;
    for (size_t i = 0; i < parts->count; i++)
        if (!string_equal(parts->items[i].name, "text"))
            fuzz_write(arena, parts->items[i]);
    Tokenizer *tokenizer = tokenizer_open(fuzz_folder(), error);
    if (!tokenizer)
        return false;
    const SpecialTokens specials = tokenizer_specials(tokenizer);
    const int32_t ids[] = {specials.mask, specials.unknown, specials.start, specials.end};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_true(ids[i] == -1 || (size_t)ids[i] < tokenizer_size(tokenizer));
    bool ok = true;
    for (size_t i = 0; ok && i < parts->count; i++)
        if (string_equal(parts->items[i].name, "text"))
            ok = check_text(tokenizer, arena, fuzz_text(arena, parts->items[i].data, parts->items[i].size),
                            error);
    tokenizer_close(tokenizer);
    return ok;
}
