#pragma once

#include "report/contest.h"

char *contest_figure(const Contest *contest); // its name

// Adds to the open folder a plot of each kernel's share of the winner's speed.
bool plot_contest(const Contest *contest, GError **error);
