/* Checks that the prompt which a server says it read is the one that was sent. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "llm_parts.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* --- A prompt that was cut --- */

/* No server has a smaller context than LEAST_CONTEXT, so a count below that is no count of the prompt. */
enum { LEAST_CONTEXT = 256, LETTERS_PER_TOKEN = 8, FIRST_IDEOGRAPHIC = 0x3000, IDEOGRAPH_LETTERS = 3 };
enum { OLLAMA_LEAST_CONTEXT = 2048, CONTEXT_SLACK = 4 };
#define SURELY_CUT 0.7

/* Fewer than tokenizers make: one for each word, and more for a long one. */
static size_t count_fewest_tokens(const char *text) {
    size_t count = 0, letters = 0;
    while (*text) {
        const uint32_t code = utf8_next(&text);
        if (code > 0x7F || isalnum((int)code))
            letters += code >= FIRST_IDEOGRAPHIC ? IDEOGRAPH_LETTERS : 1;
        if (code <= ' ' || !*text) {
            count += (letters + LETTERS_PER_TOKEN - 1) / LETTERS_PER_TOKEN;
            letters = 0;
        }
    }
    return count;
}

/* A cut prompt is as long as the context, which is a power of two as a rule, give or take a token. */
static bool fills_a_context(int64_t tokens) {
    int64_t context = OLLAMA_LEAST_CONTEXT;
    while (2 * context <= tokens + 1)
        context *= 2;
    return tokens + 1 >= context && tokens < context + CONTEXT_SLACK;
}

bool llm_prompt_was_cut(const LlmRequest *request, int64_t prompt_tokens, bool is_ollama) {
    if (prompt_tokens < LEAST_CONTEXT)
        return false;
    size_t fewest = count_fewest_tokens(string_or(request->prompt, ""));
    for (size_t i = 0; i < request->messages.count; i++)
        fewest += count_fewest_tokens(request->messages.items[i].content);
    if (fills_a_context(prompt_tokens))
        return is_ollama || (size_t)prompt_tokens < fewest;
    return (double)prompt_tokens < SURELY_CUT * (double)fewest;
}

/* --- An echo --- */

static bool refuse_echo(Error *error, const char *why) {
    error_format(error, ERROR_UNABLE, "%s", why);
    return false;
}

/* OpenAI writes a part of a character as "bytes:\xec\x8b". */
static void spell(Buffer *spelt, const char *token) {
    const bool is_escaped = string_starts(token, "bytes:") && strstr(token, "\\x");
    for (token += is_escaped ? strlen("bytes:") : 0; *token; token++)
        if (is_escaped && string_starts(token, "\\x") && isxdigit((uint8_t)token[2]) &&
            isxdigit((uint8_t)token[3])) {
            buffer_add_byte(spelt, (char)strtol((const char[]){token[2], token[3], '\0'}, NULL, 16));
            token += 3;
        } else {
            buffer_add_byte(spelt, *token);
        }
}

static bool continues_character(char byte) {
    return ((uint8_t)byte & 0xC0) == 0x80;
}

/* The server's own offsets only add up its tokens' lengths, so they are no check. A start token, and the
 * space that SentencePiece adds, may come before the prompt. */
static bool place_tokens(Arena *arena, const char *prompt, LlmReply *reply) {
    Buffer buffer = {0};
    size_t *ends_byte = ARENA_NEW(arena, size_t, reply->tokens.count + 1);
    for (size_t i = 0; i < reply->tokens.count; i++) {
        spell(&buffer, reply->tokens.items[i].text);
        ends_byte[i] = buffer.size;
    }
    const size_t size = buffer.size, lead_byte = size - MIN(strlen(prompt), size);
    const char *spelt = buffer_finish(&buffer, arena);
    if (!string_equal(spelt + lead_byte, prompt) || lead_byte > ends_byte[0] + (spelt[ends_byte[0]] == ' '))
        return false;
    int64_t at_char = 0;
    for (size_t i = 0, at_byte = 0; i < reply->tokens.count; i++) {
        LlmToken *token = &reply->tokens.items[i];
        /* A token without text holds the first bytes of the next character. */
        const bool is_empty = at_byte == ends_byte[i] && at_byte >= lead_byte && at_byte < size;
        token->start_char = at_char - (at_char > 0 && continues_character(spelt[at_byte]));
        for (; at_byte < ends_byte[i]; at_byte++)
            at_char += at_byte >= lead_byte && !continues_character(spelt[at_byte]);
        token->end_char = MAX(at_char, token->start_char + is_empty);
    }
    return true;
}

/* A server that ignores `echo` gives just the one new token, which has a probability. */
bool llm_keep_echo(Arena *arena, const LlmRequest *request, LlmReply *reply, Error *error) {
    const size_t count = reply->tokens.count;
    const bool is_echo = count && (isnan(reply->tokens.items[0].logprob) ||
                                   (count > 1 && string_starts(reply->text, request->prompt)));
    if (!is_echo)
        return refuse_echo(error, "the server ignores `echo`, so it gives no probabilities for a prompt; use "
                                  "one that does, such as vLLM, or a local model");
    const bool is_counted = reply->prompt_tokens > 0 && (size_t)reply->prompt_tokens <= count;
    reply->tokens.count = is_counted ? (size_t)reply->prompt_tokens : count - 1;
    reply->text = "";
    reply->outcome = LLM_ANSWERED;
    return place_tokens(arena, request->prompt, reply) ||
           refuse_echo(error, "the server's tokens do not spell the prompt, so their probabilities cannot be "
                              "matched to its words; use a newer server, or a local model");
}
