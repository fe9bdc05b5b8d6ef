#pragma once

#include "runs/run.h"

// Adds the run's SVGs to the open folder, and stops at the first that gnuplot cannot draw.
bool add_plots(const Run *run, GError **error);
