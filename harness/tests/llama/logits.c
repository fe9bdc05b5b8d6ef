// Usage: logits MODEL [--threads N] [--contexts N] [--adapter FILE] [--no-mmap] [--no-repack]
// Prints the logits of a prompt and of a few tokens after it, one to a line, for each context.
// The contexts share the model, and run at once. GGML_BACKEND_PATH works as in llama-bench.
#include <getopt.h>
#include <llama.h>
#include <pthread.h>
#include <stdlib.h>

// The first batch is wide enough to be shared out by columns, and the next by rows.
static const int batches[] = {131, 5, 1, 1};
enum { TOKENS = 131 + 5 + 1 + 1, MOST_CONTEXTS = 4 };

typedef struct {
    pthread_t thread;
    struct llama_context *context;
    int vocabulary;
    float *logits;
} Run;

static void require(bool condition, const char *failure) {
    if (!condition) {
        fprintf(stderr, "logits: %s\n", failure);
        exit(1);
    }
}

static void *decode(void *argument) {
    Run *run = argument;
    struct llama_batch_ext *batch = llama_batch_ext_init(run->context);
    float *next = run->logits;
    llama_pos position = 0;
    for (size_t b = 0; b < sizeof batches / sizeof *batches; b++) {
        llama_batch_ext_clear(batch);
        for (int i = 0; i < batches[b]; i++, position++) {
            llama_batch_ext_add_token(batch, 0, (position * 37 + 11) % run->vocabulary);
            llama_batch_ext_set_pos(batch, i, &position);
            llama_batch_ext_set_output_logits(batch, i, true);
        }
        require(llama_process(run->context, LLAMA_PROCESS_TYPE_DECODE, batch) == 0,
                "cannot decode");
        const float *logits = llama_get_logits(run->context);
        for (int i = 0; i < batches[b] * run->vocabulary; i++)
            *next++ = logits[i];
    }
    llama_batch_ext_free(batch);
    return NULL;
}

int main(int argc, char **argv) {
    static const struct option options[] = {
        {"threads", required_argument, NULL, 't'}, {"contexts", required_argument, NULL, 'c'},
        {"adapter", required_argument, NULL, 'a'}, {"no-mmap", no_argument, NULL, 'm'},
        {"no-repack", no_argument, NULL, 'r'},     {0}};
    struct llama_model_params loading = llama_model_default_params();
    struct llama_context_params running = llama_context_default_params();
    const char *adapter_file = NULL;
    int threads = 1, contexts = 1;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        require(option != '?', "unknown option");
        if (option == 't' || option == 'c')
            *(option == 't' ? &threads : &contexts) = (int)strtol(optarg, NULL, 10);
        else if (option == 'a')
            adapter_file = optarg;
        else if (option == 'm')
            loading.load_mode = LLAMA_LOAD_MODE_NONE;
        else
            loading.use_extra_bufts = false;
    }
    require(optind == argc - 1 && contexts <= MOST_CONTEXTS, "bad usage");
    running.n_threads = running.n_threads_batch = threads;

    // Twice, as llama.cpp's programs do when several of their options ask for it.
    ggml_backend_load_all();
    ggml_backend_load_all();
    llama_backend_init();
    struct llama_model *model = llama_model_load_from_file(argv[optind], loading);
    require(model, "cannot load the model");
    struct llama_adapter_lora *adapter =
        adapter_file ? llama_adapter_lora_init(model, adapter_file) : NULL;
    require(adapter || !adapter_file, "cannot load the adapter");

    const int vocabulary = llama_vocab_n_tokens(llama_model_get_vocab(model));
    Run runs[MOST_CONTEXTS];
    for (Run *run = runs; run < runs + contexts; run++) {
        *run = (Run){.context = llama_init_from_model(model, running),
                     .vocabulary = vocabulary,
                     .logits = calloc((size_t)vocabulary * TOKENS, sizeof(float))};
        require(run->context && run->logits, "cannot make a context");
        if (adapter)
            llama_set_adapters_lora(run->context, &adapter, 1, &(float){1});
    }
    for (Run *run = runs; run < runs + contexts; run++)
        require(pthread_create(&run->thread, NULL, decode, run) == 0, "cannot start a thread");
    for (Run *run = runs; run < runs + contexts; run++) {
        pthread_join(run->thread, NULL);
        for (int i = 0; i < vocabulary * TOKENS; i++)
            printf("%.9g\n", (double)run->logits[i]);
        free(run->logits);
        llama_free(run->context);
    }
    llama_model_free(model);
    return 0;
}
