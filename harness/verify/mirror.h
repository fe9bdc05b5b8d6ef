// The sandbox's buffers again in a GPU's memory, for a kernel that runs there.
#pragma once

#include "verify/sandbox.h"

// For the sandbox's child. On a CUDA error each fills in the failure, and ends the child.
void mirror_open(Sandbox *sandbox);
// Copies the call's buffers to the same offsets on the GPU, runs it, and copies the output back.
void mirror_call(Sandbox *sandbox, const Call *call);
