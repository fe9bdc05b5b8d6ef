#include "claims/trits.h"

void trits_of_group(int group, int8_t trits[GROUP_TRITS]) {
    for (int k = GROUP_TRITS; k-- > 0; group /= 3)
        trits[k] = (int8_t)(group % 3);
}

int group_of_trits(const int8_t trits[GROUP_TRITS]) {
    int group = 0;
    for (int k = 0; k < GROUP_TRITS; k++)
        group = 3 * group + trits[k];
    return group;
}

int reverse_group(int group) {
    int reversed = 0;
    for (int k = 0; k < GROUP_TRITS; k++, group /= 3)
        reversed = 3 * reversed + group % 3;
    return reversed;
}

int multiply_shift(uint8_t byte) {
    int8_t trits[GROUP_TRITS];
    for (int k = 0; k < GROUP_TRITS; k++, byte = (uint8_t)(byte * 3))
        trits[k] = (int8_t)(byte * 3 >> 8);
    return group_of_trits(trits);
}

int count_round_trips(uint8_t (*pack)(int group)) {
    int count = 0;
    for (int group = 0; group < GROUPS; group++)
        count += multiply_shift(pack(group)) == group;
    return count;
}

uint8_t pack_rounding_up(int group) {
    return (uint8_t)((256 * group + GROUPS - 1) / GROUPS);
}
