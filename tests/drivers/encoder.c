/* Runs a model for the benchmark: encoder FOLDER float|int8 THREADS. Each line of input is a request and
 * token ids, and gets one line: `time` the seconds of one pass, `states` the last hidden states, and `top`
 * the head's first choice for each token. */
#include "assay/models/transformer/transformer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool print_choices(Transformer *model, Arena *arena, const float *states, size_t count, Error *error) {
    const size_t choices = transformer_shape(model)->output_count;
    float *logits = ARENA_NEW(arena, float, count *choices);
    if (!transformer_predict(model, states, count, logits, error))
        return false;
    for (size_t token = 0; token < count; token++, logits += choices) {
        size_t best = 0;
        for (size_t i = 1; i < choices; i++)
            best = logits[i] > logits[best] ? i : best;
        printf("%zu ", best);
    }
    return true;
}

static bool answer(Transformer *model, Arena *arena, char *line, Error *error) {
    const char *request = strsep(&line, " ");
    TokenList tokens = {0};
    while (line)
        LIST_PUSH(arena, &tokens, (Token){.id = (int32_t)strtol(strsep(&line, " "), NULL, 10)});
    const size_t size = tokens.count * transformer_shape(model)->width;
    float *states = ARENA_NEW(arena, float, size);
    const double started = now();
    if (!transformer_encode(model, &tokens, 1, 0, states, error))
        return false;
    if (strcmp(request, "top") == 0)
        return print_choices(model, arena, states, tokens.count, error);
    if (strcmp(request, "time") == 0)
        printf("%.6f", now() - started);
    else
        for (size_t i = 0; i < size; i++)
            printf("%.9g ", states[i]);
    return true;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("usage: encoder FOLDER float|int8 THREADS\n", stderr);
        return 2;
    }
    Error error;
    const TransformerOptions options = {.is_int8 = strcmp(arguments[2], "int8") == 0,
                                        .threads = strtoul(arguments[3], NULL, 10)};
    Transformer *model = transformer_open(arguments[1], options, &error);
    bool is_ok = model != NULL;
    char *line = NULL;
    for (size_t capacity = 0; is_ok && getline(&line, &capacity, stdin) > 0;) {
        Arena arena = {0};
        is_ok = answer(model, &arena, line, &error);
        arena_free(&arena);
        putchar('\n');
        fflush(stdout);
    }
    if (!is_ok)
        fprintf(stderr, "%s\n", error.message);
    free(line);
    transformer_close(model);
    return !is_ok;
}
