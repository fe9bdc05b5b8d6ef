// The kernels that the module needs for itself.
#pragma once

#include "device.h"

extern const pb_device_kernel pb_probe_read, pb_probe_fill, pb_probe_copy, pb_probe_empty;
extern const pb_device_kernel pb_probe_hold; // keeps the GPU busy for `rows` cycles; n is 1
extern const char pb_device_compiler[];
