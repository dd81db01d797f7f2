// A private copy of the sizes and places in the shared memory. A kernel can write anywhere in its worker, so
// the runner checks them against this copy before it uses any of them again.
#pragma once

#include "worker/shared_memory.h"

typedef struct {
    SharedMemory *header; // only the struct itself, so SHARED_AT does not work on it
    Calibration calibration;
    const uint32_t *order;
    uint64_t jobs_hash;
} SharedCopy;

SharedCopy shared_copy_take(Arena *arena, SharedMemory *shared);
// Checks the slots too. If this fails, it restores the header, so that the memory can still be released.
bool shared_copy_verify_header(const SharedCopy *copy, SharedMemory *shared);
// Checks the order, and the jobs with their counts of samples. The header must have passed.
bool shared_copy_verify_jobs(const SharedCopy *copy, SharedMemory *shared);
