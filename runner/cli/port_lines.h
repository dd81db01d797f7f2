// Prints what the probe and the model found of the ports.
#pragma once

#include "results/results.h"

// For `asm`. The first says whether the second stands in for an estimate's own line.
bool port_lines_replace(const Estimate *estimate);
void port_lines_print_snippet(RunResults *results, const Point *point);
// One indented line with the usage, the bound and the gaps; none if the point was not probed.
void port_lines_print_point(RunResults *results, const Point *point);
// A few lines on what the whole run's probed values lack.
void port_lines_print_gaps(RunResults *results);
