#pragma once

#include "verify/sandbox.h"

// Makes the sandbox's failed trial as small as it can be and still fail in the same way. Returns
// false, and changes nothing, if the trial passes when it is the kernel's first call.
bool shrink(Sandbox *sandbox);
