// A step of the build: writes, as C, the version and commit of the ggml that it is linked with.
// Its argument is the version of the source, which must be the same.
#include <ggml.h>
#include <string.h>

static void define(const char *name, const char *text) {
    printf("const char %s[] = {", name);
    for (; *text; text++)
        printf("%d, ", *text);
    puts("0};");
}

int main(int argc, char **argv) {
    const char *source = argc > 1 ? argv[1] : "", *library = ggml_version();
    const size_t length = strspn(library, "0123456789.");
    if (strlen(source) != length || strncmp(source, library, length) != 0) {
        fprintf(stderr,
                "make llama: LLAMA has ggml %s, but LLAMA_BUILD has ggml %s. Build llama.cpp "
                "again from that source.\n",
                source, library);
        return 2;
    }
    define("built_for_version", ggml_version());
    define("built_for_commit", ggml_commit());
    return 0;
}
