// Spreads independent tasks over the allowed CPUs.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// A task allocates its results from `arena`, which is its thread's own.
typedef bool ParallelTask(void *context, size_t index, Arena *arena, Error *error);

// Stops early on failure and reports the failed task of lowest index, so errors do not depend on timing.
// The tasks' memory ends up in `arena`.
bool parallel_run(Arena *arena, size_t count, ParallelTask *task, void *context, Error *error);
