// One process's share of the rounds.
#pragma once

#include "measure/culprit.h"

#include <stdio.h>

typedef struct {
    int group;
    Sample sample;
} SampleRecord;

typedef struct {
    const GPtrArray *groups; // those with no samples yet are audited first
    const Conditions *conditions;
    FILE *records;    // where SampleRecords go, a whole round at a time
    Culprit *culprit; // shared
} WorkerJob;

void worker_run(const WorkerJob *job, int process);
