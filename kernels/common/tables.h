// Constant tables, derived from their formula.
#pragma once

// {PB_TABLE_256(f)} is {f(0), ..., f(255)}. Tables are constants: no code runs at load time, when
// nobody has yet asked whether this CPU can run it.
#define PB_TABLE_4(f, i) f((i)), f((i) + 1), f((i) + 2), f((i) + 3)
#define PB_TABLE_16(f, i)                                                                          \
    PB_TABLE_4(f, i), PB_TABLE_4(f, (i) + 4), PB_TABLE_4(f, (i) + 8), PB_TABLE_4(f, (i) + 12)
#define PB_TABLE_32(f, i) PB_TABLE_16(f, i), PB_TABLE_16(f, (i) + 16)
#define PB_TABLE_64(f, i) PB_TABLE_32(f, i), PB_TABLE_32(f, (i) + 32)
#define PB_TABLE_128(f, i) PB_TABLE_64(f, i), PB_TABLE_64(f, (i) + 64)
#define PB_TABLE_256(f) PB_TABLE_128(f, 0), PB_TABLE_128(f, 128)

// For k up to 15.
#define POWER_OF_3(k)                                                                              \
    ((((k)&1) ? 3 : 1) * (((k)&2) ? 9 : 1) * (((k)&4) ? 81 : 1) * (((k)&8) ? 6561 : 1))
