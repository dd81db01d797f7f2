// What the runner wrote for a kernel that has `latency` or `throughput`, and how to read the kernel's time.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *instruction; // as the script has it
    bool is_latency;
    const char *from, *to; // the two ends of a latency; either is NULL if the instruction has no such operand
    // The rest is empty if no loop could be written.
    const char *setup, *code;
    unsigned copies; // of the instruction in `code`
    // The chain also runs through instructions whose latency is `share` times what a kernel with `latency =
    // reference` measures. `reference` is NULL if there are none.
    const char *reference;
    double share;
    bool is_bound;    // even without those, the time includes more than the instruction
    const char *note; // what else the time includes or depends on, or NULL
} GeneratedLoop;

// "throughput" and "latency", by `is_latency`.
extern const char *const generated_metric_names[2];

// What a reader of the point's own metrics must know about them, or NULL.
const char *generated_remark(Arena *arena, const GeneratedLoop *loop);
