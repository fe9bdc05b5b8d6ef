// Stored runs, of this release or any earlier one.
#pragma once

#include "runs/run.h"

// Reads run.json and summary.csv. Anything missing, ambiguous, truncated or of a newer version is
// an error that names the file, the line and the cause.
Run *run_read(const char *folder);
