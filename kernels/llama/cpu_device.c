// ggml has no call that adds an extra buffer type, so this wraps four entries in the device's
// tables of functions. Each passes on whatever does not concern our buffers.
#include "llama/cpu_device.h"

#include "llama/backend.h"
#include "llama/buffers.h"

#include <ggml-impl.h>

static const char extra_types_call[] = "ggml_backend_dev_get_extra_bufts";
static struct ggml_backend_device_i stock_device;
static struct ggml_backend_reg_i stock_registry;
static ggml_backend_buffer_type_t *extra_types;

static bool is_in_weight_buffer(const struct ggml_tensor *tensor) {
    return tensor && tensor->buffer && tensor->buffer->buft == &weight_buffers;
}

// llama.cpp chooses a weight's buffer by trying its op on an empty one, which is not yet marked as
// holding weights. Only our products pass that trial. Later, ggml runs any other op that reads one.
static bool supports_op(ggml_backend_dev_t cpu, const struct ggml_tensor *op) {
    if (is_in_weight_buffer(op->view_src) && !ggml_op_is_empty(op->op))
        return false; // it would write to the weights
    for (int i = 0; i < GGML_MAX_SRC; i++)
        if (is_in_weight_buffer(op->src[i]) &&
            op->src[i]->buffer->usage != GGML_BACKEND_BUFFER_USAGE_WEIGHTS)
            return i == 0 && is_our_product(op);
    return stock_device.supports_op(cpu, op);
}

static bool supports_buffers(ggml_backend_dev_t cpu, ggml_backend_buffer_type_t type) {
    return type == &weight_buffers || stock_device.supports_buft(cpu, type);
}

static ggml_backend_t new_backend(ggml_backend_dev_t cpu, const char *parameters) {
    return backend_around(stock_device.init_backend(cpu, parameters));
}

static ggml_backend_buffer_type_t *get_extra_types(ggml_backend_dev_t cpu) {
    (void)cpu;
    return extra_types;
}

static void *find_call(ggml_backend_reg_t registry, const char *name) {
    return strcmp(name, extra_types_call) == 0 ? (void *)get_extra_types
                                               : stock_registry.get_proc_address(registry, name);
}

// The first type that takes a weight gets it. Ours goes ahead of ggml's repack, but behind AMX and
// KleidiAI, which use instructions that our kernels do not.
static void list_extra_types(ggml_backend_dev_t cpu) {
    const ggml_backend_dev_get_extra_bufts_t get_stock =
        (ggml_backend_dev_get_extra_bufts_t)ggml_backend_reg_get_proc_address(cpu->reg,
                                                                              extra_types_call);
    ggml_backend_buffer_type_t *stock = get_stock ? get_stock(cpu) : NULL;
    size_t count = 0, ahead = 0;
    while (stock && stock[count])
        count++;
    while (ahead < count && strcmp(ggml_backend_buft_name(stock[ahead]), "CPU_REPACK") != 0)
        ahead++;
    extra_types = calloc(count + 2, sizeof *extra_types);
    GGML_ASSERT(extra_types);
    extra_types[ahead] = &weight_buffers;
    for (size_t i = 0; i < count; i++)
        extra_types[i + (i >= ahead)] = stock[i];
}

void extend_cpu_device(ggml_backend_dev_t cpu) {
    weight_buffers.device = cpu;
    list_extra_types(cpu);
    stock_device = cpu->iface;
    stock_registry = cpu->reg->iface;
    cpu->iface.supports_op = supports_op;
    cpu->iface.supports_buft = supports_buffers;
    cpu->iface.init_backend = new_backend;
    cpu->reg->iface.get_proc_address = find_call;
}
