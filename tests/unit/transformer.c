/* What a caller of the transformer relies on beyond its numbers: shapes, heads, and use after a failure. */
#include "assay/models/transformer/transformer.h"

#include "assay/base/files.h"
#include "support/unit.h"

#include <stdio.h>

#define MODELS "tests/fixtures/models/"

enum { WIDTH = 16, COUNT = 3, VOCABULARY = 50 };

static Token tokens[COUNT] = {{.id = 5}, {.id = 6}, {.id = 7}};
static const TokenList sequence = {tokens, COUNT, 0};

static void close_model(void *model) {
    transformer_close(model);
}

static Transformer *open_model(Arena *arena, const char *folder) {
    Error error;
    Transformer *model = transformer_open(folder, (TransformerOptions){0}, &error);
    assert_ok(model, &error);
    arena_defer(arena, close_model, model);
    return model;
}

static void the_shape_needs_only_the_config(void **state) {
    Arena *arena = *state;
    static const char config[] =
        "{\"model_type\": \"roberta\", \"architectures\": [\"RobertaForMaskedLM\"], \"hidden_size\": 768,"
        "\"intermediate_size\": 3072, \"num_hidden_layers\": 12, \"num_attention_heads\": 12,"
        "\"vocab_size\": 50265, \"max_position_embeddings\": 514}";
    const char *path = unit_path(arena, "config.json");
    FILE *file = fopen(path, "we");
    assert_true(file && fputs(config, file) >= 0 && fclose(file) == 0);
    Error error;
    ModelShape shape;
    assert_ok(transformer_read_shape(arena, path_folder(arena, path), &shape, &error), &error);
    assert_int_equal(shape.head, HEAD_MASKED);
    assert_int_equal(shape.longest_token, 512);
    assert_int_equal(shape.output_count, 50265);
    assert_null(transformer_open(path_folder(arena, path), (TransformerOptions){0}, &error));
    assert_contains(error.message, "has no weights");
}

static void a_head_that_the_model_lacks_is_refused(void **state) {
    Error error;
    float states[WIDTH] = {0}, logits[VOCABULARY];
    assert_false(transformer_predict(open_model(*state, MODELS "bert-base"), states, 1, logits, &error));
    assert_contains(error.message, "has no head");
    assert_false(transformer_predict(open_model(*state, MODELS "bert-sequence"), states, 1, logits, &error));
    assert_false(transformer_classify(open_model(*state, MODELS "bert-masked"), states, 1, logits, &error));
    assert_contains(error.message, "has no head for sequence classification");
}

static void one_row_is_predicted_as_among_the_others(void **state) {
    Error error;
    Transformer *model = open_model(*state, MODELS "modernbert-masked");
    float states[COUNT * WIDTH], all[COUNT * VOCABULARY], one[VOCABULARY];
    assert_ok(transformer_encode(model, &sequence, 1, 0, states, &error), &error);
    assert_ok(transformer_predict(model, states + WIDTH, 1, one, &error), &error);
    assert_ok(transformer_predict(model, states, COUNT, all, &error), &error);
    for (size_t i = 0; i < VOCABULARY; i++)
        assert_float_equal(one[i], all[VOCABULARY + i], 1e-5);
}

static void earlier_calls_leave_no_trace(void **state) {
    Error error;
    Transformer *model = open_model(*state, MODELS "bert-masked");
    const TokenList longer[] = {sequence, sequence}, bad = {&(Token){.id = VOCABULARY}, 1, 0};
    float first[COUNT * WIDTH], again[2 * COUNT * WIDTH], logits[VOCABULARY];
    assert_ok(transformer_encode(model, &sequence, 1, 0, first, &error), &error);
    /* The decoder shares the embeddings, whose pages are released when it is prepared. */
    assert_ok(transformer_predict(model, first, 1, logits, &error), &error);
    assert_ok(transformer_encode(model, longer, 2, 1, again, &error), &error);
    assert_false(transformer_encode(model, &bad, 1, 0, again, &error));
    assert_ok(transformer_encode(model, &sequence, 1, 0, again, &error), &error);
    assert_memory_equal(first, again, sizeof first);
}

static void an_adapter_in_memory_gives_its_tensors_by_name(void **state) {
    Arena *arena = *state;
    static const char config[] = "{\"peft_type\": \"LORA\", \"r\": 1, \"lora_alpha\": 1}";
    static const char weights[] = "\x4b\0\0\0\0\0\0\0{\"base_model.model.extra\":{\"dtype\":\"F16\","
                                  "\"shape\":[2],\"data_offsets\":[0,4]}}"
                                  "\x00\x3c\x00\xc0";
    Error error;
    const Adapter *adapter = adapter_from_bytes(
        arena, (AdapterBytes){"built in", config, weights, sizeof config - 1, sizeof weights - 1}, &error);
    assert_ok(adapter, &error);
    assert_memory_equal(adapter_tensor(arena, adapter, "extra", 2, 0, &error), ((float[]){1, -2}),
                        2 * sizeof(float));
    assert_false(adapter_has_tensor(adapter, "other"));
    assert_null(adapter_tensor(arena, adapter, "extra", 2, 1, &error));
    assert_contains(error.message, "has no tensor extra of shape [2, 1]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(the_shape_needs_only_the_config),
        arena_test(a_head_that_the_model_lacks_is_refused),
        arena_test(one_row_is_predicted_as_among_the_others),
        arena_test(earlier_calls_leave_no_trace),
        arena_test(an_adapter_in_memory_gives_its_tensors_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
