// Usage: write_model FILE TYPE plain|tied|experts|adapter
// Writes a tiny llama with random weights of one of ggml's types, or a LoRA adapter for one.
#include <ggml.h>
#include <gguf.h>
#include <stdlib.h>
#include <string.h>

// The vocabulary fills no whole number of any kernel's tiles.
enum { LAYERS = 2, WIDTH = 256, HIDDEN = 512, HEADS = 4, VOCABULARY = 203, EXPERTS = 3, RANK = 32 };

static struct ggml_context *tensors;
static struct gguf_context *file;

// The values lie within `spread` of `mean`. A layer of -1 is none.
static void add_around(int layer, const char *name, enum ggml_type type, int n, int rows, int count,
                       float mean, float spread) {
    struct ggml_tensor *tensor = ggml_new_tensor_3d(tensors, type, n, rows, count);
    if (layer < 0)
        ggml_set_name(tensor, name);
    else
        ggml_format_name(tensor, "blk.%d.%s", layer, name);
    float *values = malloc((size_t)ggml_nelements(tensor) * sizeof *values);
    for (int64_t i = 0; i < ggml_nelements(tensor); i++)
        values[i] = mean + spread * (float)(2 * drand48() - 1);
    ggml_quantize_chunk(type, values, tensor->data, 0, ggml_nrows(tensor), n, NULL);
    free(values);
    gguf_add_tensor(file, tensor);
}

static void add_matrix(int layer, const char *name, enum ggml_type type, int n, int rows) {
    add_around(layer, name, type, n, rows, 1, 0, 0.1F);
}

static void add_norm(int layer, const char *name) {
    add_around(layer, name, GGML_TYPE_F32, WIDTH, 1, 1, 1, 0.1F);
}

static void add_layer(int layer, enum ggml_type type, bool experts) {
    add_norm(layer, "attn_norm.weight");
    add_matrix(layer, "attn_q.weight", type, WIDTH, WIDTH);
    add_matrix(layer, "attn_k.weight", type, WIDTH, WIDTH);
    add_matrix(layer, "attn_v.weight", type, WIDTH, WIDTH);
    add_matrix(layer, "attn_output.weight", type, WIDTH, WIDTH);
    add_norm(layer, "ffn_norm.weight");
    if (experts) {
        add_matrix(layer, "ffn_gate_inp.weight", GGML_TYPE_F32, WIDTH, EXPERTS);
        add_around(layer, "ffn_gate_exps.weight", type, WIDTH, HIDDEN, EXPERTS, 0, 0.1F);
        add_around(layer, "ffn_up_exps.weight", type, WIDTH, HIDDEN, EXPERTS, 0, 0.1F);
        add_around(layer, "ffn_down_exps.weight", type, HIDDEN, WIDTH, EXPERTS, 0, 0.1F);
    } else {
        add_matrix(layer, "ffn_gate.weight", type, WIDTH, HIDDEN);
        add_matrix(layer, "ffn_up.weight", type, WIDTH, HIDDEN);
        add_matrix(layer, "ffn_down.weight", type, HIDDEN, WIDTH);
    }
}

static void add_model(enum ggml_type type, bool tied, bool experts) {
    gguf_set_val_str(file, "tokenizer.ggml.model", "no_vocab");
    gguf_set_val_u32(file, "llama.vocab_size", VOCABULARY);
    gguf_set_val_u32(file, "llama.context_length", 512);
    gguf_set_val_u32(file, "llama.block_count", LAYERS);
    gguf_set_val_u32(file, "llama.embedding_length", WIDTH);
    gguf_set_val_u32(file, "llama.feed_forward_length", HIDDEN);
    gguf_set_val_u32(file, "llama.attention.head_count", HEADS);
    gguf_set_val_f32(file, "llama.attention.layer_norm_rms_epsilon", 1e-5F);
    if (experts) {
        // All are used, or a rounding could change which, and with that every logit.
        gguf_set_val_u32(file, "llama.expert_count", EXPERTS);
        gguf_set_val_u32(file, "llama.expert_used_count", EXPERTS);
    }
    add_matrix(-1, "token_embd.weight", type, WIDTH, VOCABULARY);
    add_norm(-1, "output_norm.weight");
    if (!tied)
        add_matrix(-1, "output.weight", type, WIDTH, VOCABULARY);
    for (int layer = 0; layer < LAYERS; layer++)
        add_layer(layer, type, experts);
}

static void add_adapter(enum ggml_type type) {
    gguf_set_val_str(file, "general.type", "adapter");
    gguf_set_val_str(file, "adapter.type", "lora");
    gguf_set_val_f32(file, "adapter.lora.alpha", RANK);
    for (int layer = 0; layer < LAYERS; layer++) {
        add_matrix(layer, "attn_v.weight.lora_a", type, WIDTH, RANK);
        add_matrix(layer, "attn_v.weight.lora_b", type, RANK, WIDTH);
    }
}

int main(int argc, char **argv) {
    enum ggml_type type = 0;
    while (argc == 4 && type < GGML_TYPE_COUNT &&
           (!ggml_type_name(type) || strcmp(ggml_type_name(type), argv[2]) != 0))
        type++;
    if (argc != 4 || type == GGML_TYPE_COUNT) {
        fputs("usage: write_model FILE TYPE plain|tied|experts|adapter\n", stderr);
        return 2;
    }
    tensors = ggml_init((struct ggml_init_params){.mem_size = 32 << 20});
    file = gguf_init_empty();
    gguf_set_val_str(file, "general.architecture", "llama");
    if (strcmp(argv[3], "adapter") == 0)
        add_adapter(type);
    else
        add_model(type, strcmp(argv[3], "tied") == 0, strcmp(argv[3], "experts") == 0);
    const bool written = gguf_write_to_file(file, argv[1], false);
    gguf_free(file);
    ggml_free(tensors);
    return !written;
}
