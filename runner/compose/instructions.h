// The part of a chapter that shows its kernels with `latency` or `throughput`.
#pragma once

#include "figures/figure_data.h"

// `run_cell` is a measure cell. If its measurement is the notebook's last that has such kernels, this adds
// the table of them all, and the code that was generated for each.
void instructions_add(DocumentBuilder *builder, const RunCell *run_cell);
