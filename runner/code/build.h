// Kernels in, verified programs out.
#pragma once

#include "code/image.h"

// What the kernel is expected to leave behind.
typedef struct {
    int index;        // of a register; -1 for a global
    uint64_t address; // of a global
    unsigned shift_bits;
    uint64_t mask, value;
} Check;

typedef struct {
    const Kernel *kernel;
    const char *skipped, *failed; // why it will not run, or NULL; a skipped program has no images
    Image *images;                // one for each thread
    int *counters;                // each thread's register for the trips
    const uint64_t *data;         // the address of each buffer
    Check *checks;                // one for each of kernel->expected
} Program;

// Fills one program for each kernel. A fault in a kernel's text is an error that names its line.
bool build_programs(Arena *arena, const Kernel *kernels, size_t count, Program *programs, Error *error);
