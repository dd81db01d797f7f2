// The two kinds of loop that time an instruction. Each function fills in `loop` from `setup` on, and returns
// false if there are too few registers.
#pragma once

#include "instruction/paths.h"
#include "records/generated.h"

// A trip repeats the copies until it has about this many, so that the loop's own two instructions hardly
// count.
enum { LATENCY_TRIP_COPIES = 64, THROUGHPUT_TRIP_COPIES = 192 };

// Copies of which each waits for the one before, along the path and along no other.
bool latency_write(Arena *arena, const InstructionForm *form, LatencyPath path, GeneratedLoop *loop);
// Whether the chain runs from the flags to the flags. The usual end of a loop would cut it, so its code is a
// whole loop, which counts its trips in arch_quiet_counter.
bool latency_is_whole_loop(const InstructionForm *form, LatencyPath path);
// Copies that do not wait for each other.
bool throughput_write(Arena *arena, const InstructionForm *form, GeneratedLoop *loop);
