#include "inputs/gguf.h"

#include "inputs/gguf_extents.h"
#include "inputs/gguf_types.h"

#include <inttypes.h>

enum { VALUE_U16 = 2, VALUE_U32 = 4, VALUE_STRING = 8, VALUE_ARRAY = 9 };
enum { DEFAULT_ALIGNMENT = 32, LEAST_ENTRY_BYTES = 13, LEAST_TENSOR_BYTES = 24 };

// By value type. For a string or an array, the size of an empty one.
static const uint8_t value_bytes[] = {1, 1, 2, 2, 4, 4, 4, 1, 8, 12, 8, 8, 8};

// After the first error every read gives zero, so only loops need to look for one.
typedef struct {
    const uint8_t *at;
    size_t left;
    const char *section;
    char *error;
} Reader;

typedef struct {
    const char *bytes;
    size_t length;
} Text;

G_GNUC_PRINTF(2, 3) static void reject(Reader *reader, const char *format, ...) {
    if (reader->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    reader->error = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static const uint8_t *take(Reader *reader, uint64_t bytes) {
    if (bytes > reader->left)
        reject(reader, "truncated: the file ends inside its %s", reader->section);
    if (reader->error)
        return NULL;
    reader->at += bytes;
    reader->left -= bytes;
    return reader->at - bytes;
}

static uint64_t read_integer(Reader *reader, size_t bytes) {
    const uint8_t *at = take(reader, bytes);
    uint64_t value = 0;
    while (at && bytes--)
        value = value << 8 | at[bytes];
    return value;
}

static uint32_t read_u32(Reader *reader) {
    return (uint32_t)read_integer(reader, 4);
}

static uint64_t read_count(Reader *reader, size_t least_bytes_each, const char *items) {
    const uint64_t count = read_integer(reader, 8);
    if (count > reader->left / least_bytes_each)
        reject(reader, "truncated or corrupt: %" PRIu64 " %s cannot fit in the %zu bytes left",
               count, items, reader->left);
    return reader->error ? 0 : count;
}

static Text read_text(Reader *reader) {
    const uint64_t length = read_count(reader, 1, "bytes of a string");
    return (Text){(const char *)take(reader, length), length};
}

static bool text_is(Text text, const char *expected) {
    return text.bytes && text.length == strlen(expected) &&
           memcmp(text.bytes, expected, text.length) == 0;
}

// Such a key is the architecture's name, and then `name`.
static bool is_model_key(Text key, const char *name) {
    const char *dot = key.bytes ? memchr(key.bytes, '.', key.length) : NULL;
    return dot && text_is((Text){dot + 1, key.length - (size_t)(dot + 1 - key.bytes)}, name);
}

static uint32_t read_value_type(Reader *reader) {
    const uint32_t type = read_u32(reader);
    if (type >= G_N_ELEMENTS(value_bytes))
        reject(reader, "corrupt: its metadata has a value of unknown type %u", type);
    return reader->error ? 0 : type;
}

static void skip_values(Reader *reader, uint32_t type, uint64_t count, int depth) {
    if (type != VALUE_STRING && type != VALUE_ARRAY) {
        take(reader, count * value_bytes[type]);
        return;
    }
    for (uint64_t i = 0; i < count && !reader->error; i++) {
        if (type == VALUE_STRING) {
            read_text(reader);
        } else if (depth == GGUF_MAX_NESTING) {
            reject(reader, "its metadata nests arrays more than %d deep", GGUF_MAX_NESTING);
        } else {
            const uint32_t item = read_value_type(reader);
            skip_values(reader, item, read_count(reader, value_bytes[item], "items of an array"),
                        depth + 1);
        }
    }
}

static void read_metadata_entry(Reader *reader, Gguf *gguf) {
    const Text key = read_text(reader);
    const uint32_t type = read_value_type(reader);
    if (text_is(key, "general.alignment")) {
        gguf->alignment = read_u32(reader);
        if (type != VALUE_U32 || gguf->alignment == 0)
            reject(reader, "corrupt: general.alignment is not a positive uint32");
    } else if (type == VALUE_U16 && text_is(key, "split.no")) {
        gguf->part = (int)read_integer(reader, 2) + 1;
    } else if (type == VALUE_U16 && text_is(key, "split.count")) {
        const int parts = (int)read_integer(reader, 2);
        gguf->parts = MAX(parts, 1); // merging the parts leaves 0
    } else if (type == VALUE_U32 && is_model_key(key, "expert_used_count")) {
        gguf->experts_used = read_u32(reader);
    } else {
        skip_values(reader, type, 1, 0);
    }
}

static void read_shape(Reader *reader, GgufTensor *tensor) {
    const uint32_t dimensions = read_u32(reader);
    if (dimensions > GGUF_MAX_DIMENSIONS) {
        reject(reader, "tensor '%s' has %u dimensions, and the limit is %d", tensor->name,
               dimensions, GGUF_MAX_DIMENSIONS);
        return;
    }
    tensor->dimensions = (int)dimensions;
    tensor->weights = 1;
    for (uint32_t i = 0; i < GGUF_MAX_DIMENSIONS; i++) {
        const uint64_t length = i < dimensions ? read_integer(reader, 8) : 1;
        tensor->shape[i] = (int64_t)length;
        if (length > INT64_MAX || __builtin_mul_overflow(tensor->weights, length, &tensor->weights))
            reject(reader, "corrupt: the shape of tensor '%s' overflows 63 bits", tensor->name);
    }
}

static void read_tensor(Reader *reader, GgufTensor *tensor) {
    const Text name = read_text(reader);
    if (name.length > GGUF_MAX_NAME_BYTES)
        reject(reader, "a tensor's name has %zu bytes, and the limit is %d", name.length,
               GGUF_MAX_NAME_BYTES);
    if (reader->error)
        return;
    tensor->name = printable_name(name.bytes, name.length);
    read_shape(reader, tensor);
    tensor->type = read_u32(reader);
    tensor->offset = read_integer(reader, 8);
    const GgufType *type = gguf_type(tensor->type);
    if (type)
        g_strlcpy(tensor->type_name, type->name, sizeof tensor->type_name);
    else
        g_snprintf(tensor->type_name, sizeof tensor->type_name, "type %u", tensor->type);
}

static bool has_at(const Reader *reader, size_t offset, const char *text) {
    return reader->left >= offset + strlen(text) &&
           g_ascii_strncasecmp((const char *)reader->at + offset, text, strlen(text)) == 0;
}

// What people are given in place of a model.
static const char *other_kind_of_file(const Reader *reader) {
#define CONVERT                                                                                    \
    ". Convert the model with llama.cpp's convert_hf_to_gguf.py, or download a GGUF of it"
    if (has_at(reader, 0, "version https://git-lfs"))
        return "it is a Git LFS pointer. Run 'git lfs pull' in its repository to fetch the model";
    if (has_at(reader, 8, "{\"") && reader->at[7] == 0)
        return "it is a safetensors file" CONVERT;
    if (has_at(reader, 0, "PK\3\4"))
        return "it is a zip archive, as a PyTorch checkpoint is" CONVERT;
    if (has_at(reader, 0, "<!doctype") || has_at(reader, 0, "<html"))
        return "it is a web page. Download the file itself, not the page that shows it";
    if (has_at(reader, 0, "lmgg") || has_at(reader, 0, "fmgg") || has_at(reader, 0, "tjgg"))
        return "it is in one of the formats that GGUF replaced. Download a GGUF of the model";
    return "it does not start with 'GGUF'";
}

static uint32_t read_version(Reader *reader) {
    if (reader->left == 0)
        reject(reader, "the file is empty");
    else if (memcmp(reader->at, "GGUF", MIN(reader->left, 4)) != 0)
        reject(reader, "not a GGUF file: %s", other_kind_of_file(reader));
    take(reader, 4);
    const uint32_t version = read_u32(reader);
    if (version != 0 && (version & 0xffff) == 0)
        reject(reader, "a big-endian GGUF file: only little-endian ones can be read");
    else if (version != 2 && version != 3)
        reject(reader, "GGUF version %u: only versions 2 and 3 can be read", version);
    return version;
}

static void read_header(Reader *reader, Gguf *gguf) {
    gguf->version = read_version(reader);
    const uint64_t tensors = read_count(reader, LEAST_TENSOR_BYTES, "tensors");
    const uint64_t entries = read_count(reader, LEAST_ENTRY_BYTES, "metadata entries");
    if (tensors > GGUF_MAX_TENSORS)
        reject(reader, "it has %" PRIu64 " tensors, and the limit is %d", tensors,
               GGUF_MAX_TENSORS);
    reader->section = "metadata";
    for (uint64_t i = 0; i < entries && !reader->error; i++)
        read_metadata_entry(reader, gguf);
    if (reader->error)
        return;
    reader->section = "list of tensors";
    gguf->tensor_count = tensors;
    gguf->tensors = g_new0(GgufTensor, tensors);
    for (uint64_t i = 0; i < tensors && !reader->error; i++)
        read_tensor(reader, &gguf->tensors[i]);
}

Gguf *gguf_parse(const uint8_t *file, size_t length, char **error) {
    g_autoptr(Gguf) gguf = g_new(Gguf, 1);
    *gguf = (Gguf){.alignment = DEFAULT_ALIGNMENT, .part = 1, .parts = 1};
    Reader reader = {.at = file, .left = length, .section = "header"};
    read_header(&reader, gguf);
    if (!reader.error) {
        // A file without data may end before the padding does.
        const uint64_t padding = gguf_padding(gguf, length - reader.left);
        take(&reader, MIN(padding, reader.left));
        reader.error = gguf_check_extents(gguf, reader.at, reader.left);
    }
    *error = reader.error;
    return reader.error ? NULL : g_steal_pointer(&gguf);
}

void gguf_free(Gguf *gguf) {
    for (size_t i = 0; i < gguf->tensor_count; i++)
        g_free(gguf->tensors[i].name);
    g_free(gguf->tensors);
    g_free(gguf);
}

const char *gguf_status_text(GgufStatus status) {
    static const char *const texts[] = {[GGUF_EMPTY] = "empty",
                                        [GGUF_OTHER_TYPE] = "no kernels",
                                        [GGUF_UNKNOWN_TYPE] = "unknown type",
                                        [GGUF_PARTIAL_BLOCKS] = "rows not whole blocks",
                                        [GGUF_WRONG_SIZE] = "size contradicts type",
                                        [GGUF_SHARED_DATA] = "overlaps another",
                                        [GGUF_MISALIGNED] = "offset not aligned",
                                        [GGUF_RETIRED_TYPE] = "retired type",
                                        [GGUF_UNSUITED_ROWS] = "no kernels for its rows"};
    return texts[status];
}

static bool is_printable(gunichar character) {
    return g_unichar_validate(character) && g_unichar_isprint(character) &&
           (character == ' ' || !g_unichar_isspace(character));
}

char *printable_name(const char *bytes, size_t length) {
    GString *name = g_string_new(NULL);
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        const gunichar character = g_utf8_get_char_validated(at, end - at);
        if (is_printable(character)) {
            g_string_append_unichar(name, character);
            at += g_unichar_to_utf8(character, NULL);
        } else {
            g_string_append_printf(name, "\\x%02x", (uint8_t)*at++);
        }
    }
    return g_string_free(name, false);
}
