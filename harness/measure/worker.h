// One process's share of the rounds.
#pragma once

#include "measure/group.h"

#include <stdio.h>

typedef struct {
    int group;
    Sample sample;
} SampleRecord;

typedef struct {
    const GPtrArray *groups;
    const Conditions *conditions;
    FILE *records;                   // where SampleRecords go
    const Kernel *volatile *running; // shared, so that the parent knows who crashed
} WorkerJob;

void worker_run(const WorkerJob *job, int process);
