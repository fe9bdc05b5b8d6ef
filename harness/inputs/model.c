#include "inputs/model.h"

#include "platform/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAMED_KINDS = 8 };

static void map_file(Model *model, const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a pipe must not block
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        fail("cannot open %s: %s", path, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        fail("%s: a directory, not a GGUF file", path);
    if (!S_ISREG(status.st_mode))
        fail("%s: not a regular file, so it cannot be mapped", path);
    model->bytes = (size_t)status.st_size;
    if (model->bytes > 0)
        model->mapping = mmap(NULL, model->bytes, PROT_READ, MAP_PRIVATE, file, 0);
    if (model->mapping == MAP_FAILED)
        fail("cannot map %s: %s", path, g_strerror(errno));
    close(file);
}

Model *model_open(const char *path) {
    Model mapped = {0};
    map_file(&mapped, path);
    g_autofree char *error = NULL;
    mapped.gguf = gguf_parse(mapped.mapping, mapped.bytes, &error);
    if (!mapped.gguf)
        fail("%s: %s", path, error);
    g_autofree char *name = g_path_get_basename(path);
    mapped.name = printable_name(name, strlen(name));
    model_release(&mapped, mapped.mapping, mapped.bytes);
    return g_memdup2(&mapped, sizeof mapped);
}

void model_free(Model *model) {
    gguf_free(model->gguf);
    munmap(model->mapping, model->bytes);
    g_free(model->name);
    g_free(model);
}

// A page fault also maps its neighbours, up to a huge page of them.
void model_release(const Model *model, const uint8_t *start, size_t bytes) {
    const size_t huge_page = 2 << 20, offset = (size_t)(start - model->mapping);
    const size_t from = offset - offset % huge_page;
    const size_t to = MIN(offset + bytes + huge_page, model->bytes);
    madvise(model->mapping + from, to - from, MADV_DONTNEED);
}

// The skipped tensors that share a type and a reason.
typedef struct {
    const GgufTensor *first;
    size_t count;
} Kind;

// Such as "12 f32 (no kernels: 'a' and others); 1 type 99 (unknown type: 'b')".
static char *describe_skipped(const Gguf *gguf) {
    Kind kinds[MAX_NAMED_KINDS] = {0};
    size_t unnamed = 0;
    for (size_t i = 0; i < gguf->tensor_count; i++) {
        const GgufTensor *tensor = &gguf->tensors[i];
        if (tensor->status == GGUF_DECODABLE)
            continue;
        Kind *kind = kinds;
        while (kind < kinds + MAX_NAMED_KINDS && kind->first &&
               (kind->first->type != tensor->type || kind->first->status != tensor->status))
            kind++;
        if (kind == kinds + MAX_NAMED_KINDS)
            unnamed++;
        else if (kind->count++ == 0)
            kind->first = tensor;
    }
    GString *text = g_string_new(NULL);
    for (const Kind *kind = kinds; kind < kinds + MAX_NAMED_KINDS && kind->first; kind++)
        g_string_append_printf(text, "%s%zu %s (%s: '%s'%s)", text->len ? "; " : "", kind->count,
                               kind->first->type_name, gguf_status_text(kind->first->status),
                               kind->first->name, kind->count > 1 ? ", ..." : "");
    if (unnamed)
        g_string_append_printf(text, "; %zu more", unnamed);
    return g_string_free(text, false);
}

static int64_t longest_even_cut(const GgufTensor *tensor, int64_t max_row_weights) {
    const int64_t row = tensor->shape[0], block = tensor->format->block_weights;
    int64_t cut = MIN(row, max_row_weights) / block * block;
    while (row % cut)
        cut -= block;
    return cut;
}

void model_take_tensors(const Model *model, int64_t max_row_weights, GArray *tensors,
                        GPtrArray *warnings) {
    const Gguf *gguf = model->gguf;
    size_t taken = 0, cut = 0;
    for (size_t i = 0; i < gguf->tensor_count; i++) {
        const GgufTensor *stored = &gguf->tensors[i];
        if (stored->status != GGUF_DECODABLE)
            continue;
        const int64_t row = longest_even_cut(stored, max_row_weights);
        const Tensor tensor = {stored->name, stored->format, row, stored->weights / row,
                               stored->blocks};
        g_array_append_val(tensors, tensor);
        taken++;
        cut += row != stored->shape[0];
    }

    g_autofree char *skipped = describe_skipped(gguf);
    if (taken == 0)
        fail("%s has no tensor that the kernels can take. It holds %s", model->name,
             *skipped ? skipped : "no tensors");
    if (gguf->parts > 1)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s is part %d of %d: the other parts are not read.",
                                        model->name, gguf->part, gguf->parts));
    if (*skipped)
        g_ptr_array_add(warnings,
                        g_strdup_printf("Skipped %zu of the model's %zu tensors: %s. "
                                        "'packbench inspect' lists them all.",
                                        gguf->tensor_count - taken, gguf->tensor_count, skipped));
    if (cut)
        g_ptr_array_add(warnings,
                        g_strdup_printf("In %zu of the model's tensors, rows exceed %" PRId64
                                        " weights: each is cut evenly into shorter rows.",
                                        cut, max_row_weights));
}
