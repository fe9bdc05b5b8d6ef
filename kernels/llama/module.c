// What ggml loads. Models run through the CPU device, which cpu_device.c extends. The device here
// offers the same products to programs that ask for it by name, such as test-backend-ops. It is of
// the CPU's type, since llama.cpp would split its graphs for one of any other.
#include "llama/backend.h"
#include "llama/buffers.h"
#include "llama/cpu_device.h"
#include "llama/kernel_choice.h"

#include <ggml-impl.h>

// Which ggml the module is built for. identify.c writes it.
extern const char built_for_version[], built_for_commit[];

static const char name[] = "PACKBENCH";
static ggml_backend_dev_t cpu;

static const char *device_name(ggml_backend_dev_t device) {
    (void)device;
    return name;
}

static const char *description(ggml_backend_dev_t device) {
    (void)device;
    return "packbench " PACKBENCH_VERSION;
}

static void get_memory(ggml_backend_dev_t device, size_t *available, size_t *total) {
    (void)device;
    ggml_backend_dev_memory(cpu, available, total);
}

static enum ggml_backend_dev_type device_type(ggml_backend_dev_t device) {
    (void)device;
    return GGML_BACKEND_DEVICE_TYPE_CPU;
}

static void get_properties(ggml_backend_dev_t device, struct ggml_backend_dev_props *properties) {
    *properties = (struct ggml_backend_dev_props){
        .name = name, .description = description(device), .type = device_type(device)};
    get_memory(device, &properties->memory_free, &properties->memory_total);
}

static ggml_backend_t new_backend(ggml_backend_dev_t device, const char *parameters) {
    ggml_backend_t backend = ggml_backend_dev_init(cpu, parameters);
    if (backend)
        backend->device = device;
    return backend;
}

static ggml_backend_buffer_type_t buffer_type(ggml_backend_dev_t device) {
    (void)device;
    return &device_buffers;
}

static bool supports_op(ggml_backend_dev_t device, const struct ggml_tensor *op) {
    (void)device;
    return ggml_op_is_empty(op->op) ||
           (is_our_product(op) &&
            (!op->src[0]->buffer || op->src[0]->buffer->buft == &device_buffers));
}

static bool supports_buffers(ggml_backend_dev_t device, ggml_backend_buffer_type_t type) {
    (void)device;
    return type == &device_buffers || ggml_backend_buft_is_host(type);
}

static const char *registry_name(ggml_backend_reg_t registry) {
    (void)registry;
    return name;
}

static size_t device_count(ggml_backend_reg_t registry) {
    (void)registry;
    return 1;
}

static ggml_backend_dev_t get_device(ggml_backend_reg_t registry, size_t index) {
    (void)index;
    return registry->context;
}

static void *find_call(ggml_backend_reg_t registry, const char *call) {
    (void)registry;
    return strcmp(call, "ggml_backend_set_n_threads") == 0
               ? ggml_backend_reg_get_proc_address(cpu->reg, call)
               : NULL;
}

static struct ggml_backend_reg registry;
static struct ggml_backend_device device = {.iface = {.get_name = device_name,
                                                      .get_description = description,
                                                      .get_memory = get_memory,
                                                      .get_type = device_type,
                                                      .get_props = get_properties,
                                                      .init_backend = new_backend,
                                                      .get_buffer_type = buffer_type,
                                                      .supports_op = supports_op,
                                                      .supports_buft = supports_buffers},
                                            .reg = &registry};
static struct ggml_backend_reg registry = {.api_version = GGML_BACKEND_API_VERSION,
                                           .iface = {.get_name = registry_name,
                                                     .get_device_count = device_count,
                                                     .get_device = get_device,
                                                     .get_proc_address = find_call},
                                           .context = &device};

static bool is_same_release(void) {
    return strcmp(ggml_version(), built_for_version) == 0 &&
           strcmp(ggml_commit(), built_for_commit) == 0;
}

// A build outside git has no commit, and its headers may change within one version.
static bool has_same_headers(void) {
    return ggml_backend_dev_backend_reg(cpu)->api_version == GGML_BACKEND_API_VERSION &&
           strcmp(ggml_op_name(GGML_OP_MUL_MAT), "MUL_MAT") == 0 &&
           strcmp(ggml_op_name(GGML_OP_CUSTOM), "CUSTOM") == 0;
}

static bool start(void) {
    static const char cure[] = "Run 'make llama' again, with the source and build of this one.";
    if (!is_same_release()) {
        fprintf(stderr,
                "packbench: not loaded: it was built for ggml %s (commit %s), and this is ggml %s "
                "(commit %s). %s\n",
                built_for_version, built_for_commit, ggml_version(), ggml_commit(), cure);
        return false;
    }
    cpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU);
    if (!cpu) {
        fprintf(stderr, "packbench: not loaded: ggml's CPU backend must be loaded first.\n");
        return false;
    }
    if (!has_same_headers()) {
        fprintf(stderr, "packbench: not loaded: it was built with another ggml's headers. %s\n",
                cure);
        return false;
    }
    const char *isa = getenv("PACKBENCH_ISA");
    if (!choose_kernels(isa && *isa ? isa : NULL))
        return false;
    device_buffers.device = &device;
    extend_cpu_device(cpu);
    return true;
}

__attribute__((visibility("default"))) ggml_backend_reg_t ggml_backend_init(void);

// A program may load its backends more than once.
ggml_backend_reg_t ggml_backend_init(void) {
    static bool tried, started;
    if (!tried)
        started = start();
    tried = true;
    return started ? &registry : NULL;
}
