// Runs llvm-mca and reads its text report.
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *name;
    double pressure; // per iteration, summed over the unit's copies
} UnitLoad;

typedef struct {
    const char *source;  // one instruction a line
    const char *refused; // llvm-mca's complaint, or NULL
    double cycles;
    UnitLoad *units;
    size_t unit_count;
} Region;

typedef struct {
    const char *tool, *cpu, *scratch;
    int bits;
} Mca;

// Analyses many regions in one call.
bool mca_analyse(Arena *arena, const Mca *mca, Region *const *regions, size_t count, Error *error);
