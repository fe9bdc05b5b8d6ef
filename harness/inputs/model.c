#include "inputs/model.h"

#include "platform/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAMED_KINDS = 8 };

static Mapping map_file(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a pipe must not block
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        fail("cannot open %s: %s", path, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        fail("%s: a directory, not a GGUF file", path);
    if (!S_ISREG(status.st_mode))
        fail("%s: not a regular file, so it cannot be mapped", path);
    Mapping mapping = {.bytes = (size_t)status.st_size};
    if (mapping.bytes > 0)
        mapping.start = mmap(NULL, mapping.bytes, PROT_READ, MAP_PRIVATE, file, 0);
    if (mapping.start == MAP_FAILED)
        fail("cannot map %s: %s", path, g_strerror(errno));
    close(file);
    return mapping;
}

static Gguf *open_file(Model *model, const char *path) {
    const Mapping file = map_file(path);
    g_autofree char *error = NULL;
    Gguf *gguf = gguf_parse(file.start, file.bytes, &error);
    if (!gguf)
        fail("%s: %s", path, error);
    for (size_t i = 0; i < gguf->tensor_count; i++)
        gguf->tensors[i].file = file;
    mapping_release(file, file.start, file.bytes);
    g_array_append_val(model->files, file);
    return gguf;
}

static char *part_ending(int part, int parts) {
    return g_strdup_printf("-%05d-of-%05d.gguf", part, parts);
}

static void move_tensors(Gguf *from, GArray *to) {
    g_array_append_vals(to, from->tensors, (guint)from->tensor_count);
    from->tensor_count = 0;
}

// The parts lie side by side, named as llama.cpp names them.
static void join_parts(Model *model, const char *path) {
    Gguf *named = model->gguf;
    g_autofree char *own_ending = part_ending(named->part, named->parts);
    if (!g_str_has_suffix(path, own_ending)) {
        model->absence = g_strdup_printf("%s is part %d of %d, but its name does not end in %s, so "
                                         "the other parts are not read.",
                                         model->name, named->part, named->parts, own_ending);
        return;
    }
    GArray *tensors = g_array_new(false, false, sizeof(GgufTensor));
    for (int part = 1; part <= named->parts; part++) {
        g_autofree char *ending = part_ending(part, named->parts);
        g_autofree char *sibling =
            g_strdup_printf("%.*s%s", (int)(strlen(path) - strlen(ending)), path, ending);
        if (part == named->part) {
            move_tensors(named, tensors);
        } else if (g_file_test(sibling, G_FILE_TEST_EXISTS)) {
            g_autoptr(Gguf) other = open_file(model, sibling);
            if (other->part != part || other->parts != named->parts)
                fail("%s: it says that it is part %d of %d", sibling, other->part, other->parts);
            named->experts_used = MAX(named->experts_used, other->experts_used);
            move_tensors(other, tensors);
        } else if (!model->absence) {
            model->absence = g_strdup_printf(
                "The part that ends in %s is not beside %s, so the model is not whole.", ending,
                model->name);
        }
        if (tensors->len > GGUF_MAX_TENSORS)
            fail("%s: its parts have more tensors than the limit of %d", path, GGUF_MAX_TENSORS);
    }
    g_free(named->tensors);
    named->tensor_count = tensors->len;
    named->tensors = (GgufTensor *)(void *)g_array_free(tensors, false);
}

Model *model_open(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    Model *model = g_new(Model, 1);
    *model = (Model){.name = printable_name(name, strlen(name)),
                     .files = g_array_new(false, false, sizeof(Mapping))};
    model->gguf = open_file(model, path);
    if (model->gguf->parts > 1)
        join_parts(model, path);
    return model;
}

void model_free(Model *model) {
    gguf_free(model->gguf);
    for (guint i = 0; i < model->files->len; i++) {
        const Mapping file = g_array_index(model->files, Mapping, i);
        munmap(file.start, file.bytes);
    }
    g_array_unref(model->files);
    g_free(model->absence);
    g_free(model->name);
    g_free(model);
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

Tensor tensor_of(const GgufTensor *stored, int64_t max_row_weights) {
    const int64_t row = longest_even_cut(stored, max_row_weights);
    return (Tensor){stored->name,          stored->format, row,
                    stored->weights / row, stored->blocks, stored->file};
}

void model_take_tensors(const Model *model, int64_t max_row_weights, GArray *tensors,
                        GPtrArray *warnings) {
    const Gguf *gguf = model->gguf;
    size_t taken = 0, cut = 0;
    for (size_t i = 0; i < gguf->tensor_count; i++) {
        const GgufTensor *stored = &gguf->tensors[i];
        if (stored->status != GGUF_DECODABLE)
            continue;
        const Tensor tensor = tensor_of(stored, max_row_weights);
        g_array_append_val(tensors, tensor);
        taken++;
        cut += tensor.row_weights != stored->shape[0];
    }

    g_autofree char *skipped = describe_skipped(gguf);
    if (taken == 0)
        fail("%s has no tensor that the kernels can take. It holds %s. %s", model->name,
             *skipped ? skipped : "no tensors",
             model->absence ? model->absence : "'packbench list' shows their formats");
    if (model->absence)
        g_ptr_array_add(warnings, g_strdup(model->absence));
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
