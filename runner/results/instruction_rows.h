// The latencies and throughputs of single instructions, from the points whose kernels have `latency` or
// `throughput`.
#pragma once

#include "code/compile.h"
#include "results/results.h"

typedef struct {
    const char *instruction; // with the point's `offset` and `ssbd`, if those are axes
    const Measurement *measurement;
    const Point *point;
    // In cycles for each instruction, without the bridges whose latency was measured.
    double value, low, high;
    Status status;
    Origin origin;
    bool is_bound;           // the true value may be lower
    const char *status_note; // why it is noisy or unstable or has no value, or any caution; else NULL
    Words notes;             // what the value includes or depends on
    // For a throughput whose measurement asked for ports, as port_map_usage gives them; otherwise NULL.
    const char *ports, *port_gaps;
} InstructionRow;

// The rows of one instruction: its latencies and its throughputs, in the order of the points.
typedef struct {
    InstructionRow *rows;
    size_t count;
} InstructionGroup;

// In the order in which the notebook first names each instruction. One that it times only as the bridge of
// other chains is left out.
InstructionGroup *instruction_rows_of(RunResults *results, const NotebookResults *notebook, size_t *count);
