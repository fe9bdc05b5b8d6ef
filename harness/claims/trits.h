// The ternary article's arithmetic, for experiments that try every group of five trits.
#pragma once

#include <stdint.h>

enum { GROUP_TRITS = 5, GROUPS = 243 };

void trits_of_group(int group, int8_t trits[GROUP_TRITS]); // its digits, most significant first
int group_of_trits(const int8_t trits[GROUP_TRITS]);
int reverse_group(int group);

// The group that the article's unpacking reads from a byte.
int multiply_shift(uint8_t byte);

// For how many groups multiply_shift undoes `pack`.
int count_round_trips(uint8_t (*pack)(int group));

uint8_t pack_rounding_up(int group);
