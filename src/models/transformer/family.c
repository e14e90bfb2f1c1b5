/* The table of model families. A new one is a row here, if its arithmetic is that of the others. */
#include "family.h"

#include "assay/base/strings.h"

static const ConfigKeys bert_keys = {
    "hidden_size", "intermediate_size", "num_hidden_layers",       "num_attention_heads",
    "hidden_act",  "layer_norm_eps",    "max_position_embeddings",
};
static const ConfigKeys distilbert_keys = {
    "dim", "hidden_dim", "n_layers", "n_heads", "activation", NULL, "max_position_embeddings"};
static const ConfigKeys modernbert_keys = {
    "hidden_size",       "intermediate_size", "num_hidden_layers",       "num_attention_heads",
    "hidden_activation", "norm_eps",          "max_position_embeddings",
};
static const ConfigKeys gpt2_keys = {
    "n_embd", "n_inner", "n_layer", "n_head", "activation_function", "layer_norm_epsilon", "n_positions",
};
static const ConfigKeys llama_keys = {
    "hidden_size", "intermediate_size", "num_hidden_layers",       "num_attention_heads",
    "hidden_act",  "rms_norm_eps",      "max_position_embeddings",
};

#define BERT_ENCODER                                                                                         \
    .words = "embeddings.word_embeddings", .positions = "embeddings.position_embeddings",                    \
    .types = "embeddings.token_type_embeddings", .embedding_norm = "embeddings.LayerNorm",                   \
    .layers = "encoder.layer",                                                                               \
    .qkv = {"attention.self.query", "attention.self.key", "attention.self.value"},                           \
    .attention_out = "attention.output.dense", .attention_norm = "attention.output.LayerNorm",               \
    .up = "intermediate.dense", .down = "output.dense", .feed_norm = "output.LayerNorm"

static const TensorNames bert_names = {
    BERT_ENCODER,
    .heads[HEAD_MASKED] = {"cls.predictions.transform.dense", NULL, "cls.predictions.transform.LayerNorm",
                           "cls.predictions.decoder", "cls.predictions.bias"},
    .heads[HEAD_TOKEN] = {.output = "classifier"},
    .heads[HEAD_SEQUENCE] = {.dense = "pooler.dense", .activation = "tanh", .output = "classifier"},
};

static const TensorNames roberta_names = {
    BERT_ENCODER,
    .heads[HEAD_MASKED] = {"lm_head.dense", "gelu", "lm_head.layer_norm", "lm_head.decoder", "lm_head.bias"},
    .heads[HEAD_TOKEN] = {.output = "classifier"},
    .heads[HEAD_SEQUENCE] = {.dense = "classifier.dense",
                             .activation = "tanh",
                             .output = "classifier.out_proj"},
};

static const TensorNames distilbert_names = {
    .words = "embeddings.word_embeddings",
    .positions = "embeddings.position_embeddings",
    .embedding_norm = "embeddings.LayerNorm",
    .layers = "transformer.layer",
    .qkv = {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
    .attention_out = "attention.out_lin",
    .attention_norm = "sa_layer_norm",
    .up = "ffn.lin1",
    .down = "ffn.lin2",
    .feed_norm = "output_layer_norm",
    .heads[HEAD_MASKED] = {.dense = "vocab_transform",
                           .norm = "vocab_layer_norm",
                           .output = "vocab_projector"},
    .heads[HEAD_TOKEN] = {.output = "classifier"},
    .heads[HEAD_SEQUENCE] = {.dense = "pre_classifier", .activation = "relu", .output = "classifier"},
};

static const TensorNames modernbert_names = {
    .words = "embeddings.tok_embeddings",
    .embedding_norm = "embeddings.norm",
    .final_norm = "final_norm",
    .layers = "layers",
    .qkv = {"attn.Wqkv"},
    .attention_out = "attn.Wo",
    .attention_norm = "attn_norm",
    .up = "mlp.Wi",
    .down = "mlp.Wo",
    .feed_norm = "mlp_norm",
    .heads[HEAD_MASKED] = {.dense = "head.dense", .norm = "head.norm", .output = "decoder"},
    .heads[HEAD_TOKEN] = {.dense = "head.dense", .norm = "head.norm", .output = "classifier"},
    .heads[HEAD_SEQUENCE] = {.dense = "head.dense", .norm = "head.norm", .output = "classifier"},
};

static const TensorNames deberta_names = {
    .words = "embeddings.word_embeddings",
    .types = "embeddings.token_type_embeddings",
    .embedding_norm = "embeddings.LayerNorm",
    .distances = "encoder.rel_embeddings",
    .distance_norm = "encoder.LayerNorm",
    .layers = "encoder.layer",
    .qkv = {"attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"},
    .attention_out = "attention.output.dense",
    .attention_norm = "attention.output.LayerNorm",
    .up = "intermediate.dense",
    .down = "output.dense",
    .feed_norm = "output.LayerNorm",
    .heads[HEAD_MASKED] = {"cls.predictions.transform.dense", NULL, "cls.predictions.transform.LayerNorm",
                           "cls.predictions.decoder", "cls.predictions.bias"},
    .heads[HEAD_TOKEN] = {.output = "classifier"},
    .heads[HEAD_SEQUENCE] = {.dense = "pooler.dense", .output = "classifier"},
};

static const TensorNames gpt2_names = {
    .words = "wte",
    .positions = "wpe",
    .final_norm = "ln_f",
    .layers = "h",
    .qkv = {"attn.c_attn"},
    .attention_out = "attn.c_proj",
    .attention_norm = "ln_1",
    .up = "mlp.c_fc",
    .down = "mlp.c_proj",
    .feed_norm = "ln_2",
    .heads[HEAD_CAUSAL] = {.output = "lm_head"},
};

static const TensorNames llama_names = {
    .words = "embed_tokens",
    .final_norm = "norm",
    .layers = "layers",
    .qkv = {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"},
    .attention_out = "self_attn.o_proj",
    .attention_norm = "input_layernorm",
    .gate = "mlp.gate_proj",
    .up = "mlp.up_proj",
    .down = "mlp.down_proj",
    .feed_norm = "post_attention_layernorm",
    .heads[HEAD_CAUSAL] = {.output = "lm_head"},
};

#define LLAMA_ARITHMETIC                                                                                     \
    .activation = "silu", .epsilon = 1e-6F, .is_pre_norm = true, .is_gated = true, .is_rotary = true,        \
    .is_causal = true, .is_rms_norm = true

static const Family families[] = {
    {"bert", "bert", &bert_keys, &bert_names, .epsilon = 1e-12F},
    {"distilbert", "distilbert", &distilbert_keys, &distilbert_names, .epsilon = 1e-12F},
    {"roberta", "roberta", &bert_keys, &roberta_names, .epsilon = 1e-12F, .counts_from_padding = true},
    {"xlm-roberta", "roberta", &bert_keys, &roberta_names, .epsilon = 1e-12F, .counts_from_padding = true},
    {"modernbert", "model", &modernbert_keys, &modernbert_names, SETTINGS_MODERNBERT, .epsilon = 1e-5F,
     .is_pre_norm = true, .is_gated = true, .is_rotary = true},
    {"deberta-v2", "deberta", &bert_keys, &deberta_names, SETTINGS_DEBERTA, .epsilon = 1e-7F,
     .is_relative = true},
    {"gpt2", "transformer", &gpt2_keys, &gpt2_names, SETTINGS_GPT2, .activation = "gelu_new",
     .epsilon = 1e-5F, .is_pre_norm = true, .is_causal = true, .is_transposed = true},
    {"llama", "model", &llama_keys, &llama_names, SETTINGS_LLAMA, LLAMA_ARITHMETIC},
    {"qwen2", "model", &llama_keys, &llama_names, SETTINGS_QWEN2, LLAMA_ARITHMETIC},
};

const Family *family_find(Arena *arena, const char *name, Error *error) {
    StringList known = {0};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (string_equal(families[i].name, name))
            return &families[i];
        LIST_PUSH(arena, &known, families[i].name);
    }
    (void)error_set(error, "model_type \"%s\" is not supported (supported: %s); run it as an exec scorer",
                    name, strings_join(arena, &known, ", "));
    return NULL;
}
