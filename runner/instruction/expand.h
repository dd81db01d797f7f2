// Turns the kernels that have `latency` or `throughput` into ordinary kernels of assembly.
#pragma once

#include "records/measurement.h"

// There is a kernel for each of the measurement's points. Those that have `latency` or `throughput` get their
// code, or the reason why they are skipped, and their points get `generated`, `unroll` and `per`. `cpu_flags`
// are as in /proc/cpuinfo.
bool expand_instructions(Arena *arena, Kernel *kernels, Point *points, size_t count, const char *cpu_flags,
                         Error *error);
