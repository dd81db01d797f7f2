// The latencies that an instruction has: one from each input to each output.
#pragma once

#include "instruction/form.h"

typedef struct {
    int from, to;           // operands, or NO_OPERAND
    const char *impossible; // why no chain can be built, or NULL
} LatencyPath;

// The paths for a table, of which there is at least one. The first is the one that a kernel times by default.
// The flags are an output only for the flags, or if the instruction has no other.
LatencyPath *paths_list(Arena *arena, const InstructionForm *form, size_t *count);
// The path that the kernel's `from` and `to` choose.
bool paths_choose(Arena *arena, const InstructionForm *form, const Kernel *kernel, LatencyPath *path,
                  Error *error);
