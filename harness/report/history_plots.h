#pragma once

#include "report/history.h"

char *history_figure(const History *history, const Work *work); // its name

// Adds a plot of the work to the open folder, unless the machine never timed it.
bool plot_history(const History *history, const Work *work, GError **error);
