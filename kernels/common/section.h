// Lists that the linker gathers, so that a file adds itself and no list is kept by hand.
#pragma once

// Adds the address of `object` to a section.
#define PB_ENLIST(section_name, entry, object)                                                     \
    static __typeof__(object) *const entry __attribute__((used, section(section_name))) = &object

// Declares the two ends of a section of pointers to `type`.
#define PB_SECTION(type, first, end, section_name)                                                 \
    extern const type *const first[] PB_SECTION_EDGE("__start_" section_name);                     \
    extern const type *const end[] PB_SECTION_EDGE("__stop_" section_name)
#define PB_SECTION_EDGE(symbol) __asm__(symbol) __attribute__((visibility("hidden")))
