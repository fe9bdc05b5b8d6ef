// One work on several machines: who wins at each setting of each.
#pragma once

#include "report/archive.h"

// A whole group from one run, so that its ranks come from the same rounds.
typedef struct {
    const Stored *run; // NULL if the machine never timed the setting
    Rows group;
    const Row *winner; // of those that tie, the one that wins most elsewhere
} Standing;

typedef struct {
    const Work *work;
    const GPtrArray *computers;
    Standing *standings;
    const Row *reference; // a kernel that is in every standing, or NULL; runs' baselines may differ
    bool is_shared;       // two machines timed one of its settings
    bool turns_on_machine, turns_on_size;
} Contest;

GPtrArray *contests_new(const Archive *archive); // one for each work

const Standing *standing_at(const Contest *contest, guint setting, guint computer);
const Row *row_in(const Standing *standing, const Row *kernel);                          // or NULL
double common_speedup(const Contest *contest, const Standing *standing, const Row *row); // or NAN
bool is_leading(const Standing *standing, const Row *row);
