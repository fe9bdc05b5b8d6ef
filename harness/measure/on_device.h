// A timing process's use of the GPU. A CUDA error is printed, and ends that process.
#pragma once

#include "measure/group.h"

// Starts CUDA, and returns GPU memory that lasts as long as the process.
uint8_t *device_arena_new(const pb_device *device, size_t bytes);

void device_transfer(const pb_device *device, void *to, const void *from, size_t bytes);

// The nanoseconds that the GPU takes for so many calls of an entrant. `running` names its kernel
// meanwhile, and still does if that kernel's fault ends the process.
double device_time(const Group *group, const Entrant *entrant, const Call *call, int64_t calls,
                   const Kernel *volatile *running);
