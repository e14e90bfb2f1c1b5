/* `encode FOLDER [int8] [threads=N] [layers=N] [adapter=DIR] [columns=I,J,...]` runs the lines of its input
 * as one batch. A line is a sequence's token ids, each with an optional `:TYPE`. It prints the model's shape
 * as a line of JSON, then a line for each sequence with its states and logits; `columns` keeps only those of
 * each row. */
#include "assay/base/json.h"
#include "assay/base/strings.h"
#include "assay/models/transformer/transformer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    TransformerOptions options;
    size_t layer_count;
    IntList columns;
} Request;
typedef LIST(TokenList) Batch;

static bool read_request(Arena *arena, char **arguments, Request *request, Error *error) {
    for (; *arguments; arguments++) {
        const char *equals = strchr(*arguments, '='), *value = equals ? equals + 1 : "";
        if (string_equal(*arguments, "int8")) {
            request->options.is_int8 = true;
        } else if (string_starts(*arguments, "threads=")) {
            request->options.threads = strtoul(value, NULL, 10);
        } else if (string_starts(*arguments, "adapter=")) {
            request->options.adapter = adapter_open(arena, value, error);
            if (!request->options.adapter)
                return false;
        } else if (string_starts(*arguments, "layers=")) {
            request->layer_count = strtoul(value, NULL, 10);
        } else if (string_starts(*arguments, "columns=")) {
            const StringList columns = strings_split(arena, value, ',');
            for (size_t i = 0; i < columns.count; i++)
                LIST_PUSH(arena, &request->columns, strtol(columns.items[i], NULL, 10));
        } else {
            return error_usage(error, "unknown argument %s", *arguments);
        }
    }
    return true;
}

static Batch read_batch(Arena *arena) {
    Batch batch = {0};
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const StringList words = strings_split(arena, line, ' ');
        TokenList tokens = {0};
        for (size_t i = 0; i < words.count; i++) {
            char *end;
            Token token = {.id = (int32_t)strtol(words.items[i], &end, 10)};
            token.type = (int8_t)(*end == ':' ? strtol(end + 1, NULL, 10) : 0);
            LIST_PUSH(arena, &tokens, token);
        }
        LIST_PUSH(arena, &batch, tokens);
    }
    free(line);
    return batch;
}

static void print_shape(Arena *arena, const ModelShape *shape) {
    static const char *const heads[] = {"none", "masked", "token", "sequence", "causal"};
    cJSON *labels = json_new_array(arena);
    for (size_t i = 0; i < shape->labels.count; i++)
        cJSON_AddItemToArray(labels, cJSON_CreateString(shape->labels.items[i]));
    printf("{\"family\":\"%s\",\"head\":\"%s\",\"longest\":%zu,\"labels\":%s}\n", shape->family,
           heads[shape->head], shape->longest_token, json_text(arena, labels));
}

/* Each row is an object from column to value. */
static void print_rows(const float *values, size_t rows, size_t width, const IntList *columns) {
    printf("[");
    for (size_t row = 0; row < rows; row++) {
        const char *comma = "";
        printf("%s{", row ? "," : "");
        for (size_t i = 0; i < (columns->count ? columns->count : width); i++) {
            const size_t column = columns->count ? (size_t)columns->items[i] : i;
            if (column < width) {
                printf("%s\"%zu\":%.9g", comma, column, values[row * width + column]);
                comma = ",";
            }
        }
        printf("}");
    }
    printf("]");
}

static bool print_sequence(Transformer *model, const Request *request, const float *states, size_t count,
                           Error *error) {
    const ModelShape *shape = transformer_shape(model);
    const bool is_sequence = shape->head == HEAD_SEQUENCE;
    const size_t rows = shape->head == HEAD_NONE || request->layer_count ? 0 : is_sequence ? 1 : count;
    float *logits = memory_new(rows * shape->output_count, sizeof *logits);
    const bool ok = rows == 0 || (is_sequence ? transformer_classify
                                              : transformer_predict)(model, states, count, logits, error);
    if (ok) {
        printf("{\"states\":");
        print_rows(states, count, shape->width, &request->columns);
        printf(",\"logits\":");
        print_rows(logits, rows, shape->output_count, &request->columns);
        printf("}\n");
    }
    free(logits);
    return ok;
}

static bool run(Arena *arena, Transformer *model, const Request *request, Error *error) {
    const ModelShape *shape = transformer_shape(model);
    const Batch batch = read_batch(arena);
    size_t rows = 0;
    for (size_t i = 0; i < batch.count; i++)
        rows += batch.items[i].count;
    float *states = arena_alloc(arena, rows * shape->width, sizeof *states);
    print_shape(arena, shape);
    if (!transformer_encode(model, batch.items, batch.count, request->layer_count, states, error))
        return false;
    for (size_t i = 0; i < batch.count; states += batch.items[i++].count * shape->width)
        if (!print_sequence(model, request, states, batch.items[i].count, error))
            return false;
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2)
        return 2;
    Arena arena = {0};
    Error error;
    Request request = {0};
    Transformer *model = read_request(&arena, argv + 2, &request, &error)
                             ? transformer_open(argv[1], request.options, &error)
                             : NULL;
    const bool ok = model && run(&arena, model, &request, &error);
    if (!ok)
        (void)fprintf(stderr, "%s\n", error.message);
    transformer_close(model);
    arena_free(&arena);
    return !ok;
}
