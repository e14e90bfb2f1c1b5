/* Opens the tokenizer in a folder and prints its size and special tokens. Then, for each line of input, which
 * is a JSON array of one or two texts, prints the laid-out tokens as [id, start, end, type, text]. */
#include "assay/base/json.h"
#include "assay/models/tokenizer/tokenizer.h"

#include <stdio.h>
#include <stdlib.h>

static bool print_tokens(Tokenizer *tokenizer, Arena *arena, const char *line, size_t size, Error *error) {
    const cJSON *json = json_parse(arena, line, size, NULL, error);
    if (!json)
        return false;
    const StringList texts = json_strings(arena, json);
    TokenList encoded[2] = {0};
    for (size_t i = 0; i < MIN(texts.count, COUNT_OF(encoded)); i++)
        if (!tokenizer_encode(tokenizer, arena, texts.items[i], &encoded[i], error))
            return false;
    const TokenList tokens =
        tokenizer_lay_out(tokenizer, arena, encoded, texts.count > 1 ? &encoded[1] : NULL);
    putchar('[');
    for (size_t i = 0; i < tokens.count; i++) {
        const Token token = tokens.items[i];
        printf("%s[%d,%d,%d,%d,%d]", i ? "," : "", token.id, token.range.start_char, token.range.end_char,
               token.type, token.text);
    }
    puts("]");
    return true;
}

int main(int count, char **arguments) {
    Error error = {.message = "usage: tokenize FOLDER"};
    Tokenizer *tokenizer = count == 2 ? tokenizer_open(arguments[1], &error) : NULL;
    bool ok = tokenizer != NULL;
    if (ok) {
        const SpecialTokens specials = tokenizer_specials(tokenizer);
        printf("{\"size\":%zu,\"mask\":%d,\"unknown\":%d,\"start\":%d,\"end\":%d,\"added\":[%zu,%zu]}\n",
               tokenizer_size(tokenizer), specials.mask, specials.unknown, specials.start, specials.end,
               tokenizer_added_count(tokenizer, false), tokenizer_added_count(tokenizer, true));
    }
    Arena arena = {0};
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size = 0; ok && (size = getline(&line, &capacity, stdin)) > 0; arena_clear(&arena))
        ok = print_tokens(tokenizer, &arena, line, (size_t)size, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    free(line);
    arena_free(&arena);
    tokenizer_close(tokenizer);
    return !ok;
}
