// A kernel that passed verification, and then failed on a group's own work.
#pragma once

#include "measure/group.h"

typedef struct {
    const Kernel *volatile kernel; // in a timing process, the one that is running
    Size size;
    char report[600]; // in lines
} Culprit;
