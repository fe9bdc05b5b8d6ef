#pragma once

// Builds a file into the program, as the string `symbol`. Its object must depend on the file.
#define EMBED(symbol, path)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n.byte 0\n.popsection");      \
    extern const char symbol[]                                                                     \
        __attribute__((visibility("hidden"))) // NOLINT(bugprone-macro-parentheses)
