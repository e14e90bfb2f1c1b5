/* Opens the parts as a checkpoint's folder, and runs the model. A part called NAME.header stands for the file
 * NAME with that header and as many bytes as it speaks of. Settings: int8, and adapter if the
 * folder holds one too. */
#include "assay/base/json.h"
#include "assay/base/strings.h"
#include "assay/models/transformer/transformer.h"
#include "fuzz/fuzz.h"

enum { LARGEST_BODY = 256 * 1024, TOKEN_COUNT = 5 };

static Part complete(Arena *arena, Part header) {
    int32_t body_size = 0, offset = 0;
    JSON_EACH(tensor, json_parse(arena, header.data, header.size, NULL, &(Error){0})) {
        JSON_EACH(number, json_get(tensor, "data_offsets")) {
            if (json_integer(number, 0, LARGEST_BODY, &offset))
                body_size = MAX(body_size, offset);
        }
    }
    const uint64_t length = header.size;
    const size_t size = sizeof length + header.size + (size_t)body_size;
    /* These bytes are a small number in each of the types that a weight may have. */
    char *file = memset(arena_alloc(arena, size, 1), 0x38, size);
    memcpy(file, &length, sizeof length);
    memcpy(file + sizeof length, header.data, header.size);
    return (Part){arena_copy(arena, header.name, strlen(header.name) - strlen(".header")), file, size};
}

static bool run(Transformer *model, Arena *arena, Error *error) {
    const ModelShape *shape = transformer_shape(model);
    TokenList tokens = {0};
    for (size_t i = 0; i < MIN((size_t)TOKEN_COUNT, shape->longest_token); i++)
        LIST_PUSH(arena, &tokens, (Token){.id = i % 2 ? 0 : (int32_t)shape->vocabulary_size - 1});
    float *states = ARENA_NEW(arena, float, tokens.count * shape->width);
    float *logits = ARENA_NEW(arena, float, tokens.count * shape->output_count);
    if (!transformer_encode(model, &tokens, 1, 0, states, error))
        return false;
    if (shape->head == HEAD_NONE)
        return true;
    if (shape->head == HEAD_SEQUENCE)
        return transformer_classify(model, states, tokens.count, logits, error);
    return transformer_predict(model, states, tokens.count, logits, error) &&
           (shape->head == HEAD_TOKEN ||
            transformer_logprobs(model, &(Prediction){.input = tokens}, 1, NULL, &(double){0}, error));
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    for (size_t i = 0; i < input->parts.count; i++) {
        const Part part = input->parts.items[i];
        fuzz_write(arena, string_ends(part.name, ".header") ? complete(arena, part) : part);
    }
    TransformerOptions options = {.is_int8 = options_get(&input->settings, "int8", NULL), .threads = 1};
    if (options_get(&input->settings, "adapter", NULL)) {
        options.adapter = adapter_open(arena, fuzz_folder(), error);
        if (!options.adapter)
            return false;
    }
    Transformer *model = transformer_open(fuzz_folder(), options, error);
    const bool ok = model && run(model, arena, error);
    transformer_close(model);
    return ok;
}
