// Assembles the blockers of arch/blockers.h for the registers that a loop leaves free. Blockers are
// independent instructions of one µop each, which all need the same set of ports.
#pragma once

#include "base/hash.h"
#include "ports/loop.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool sets_flags;
    const char *obstacle; // why the registers do not allow it, or NULL
} BlockerCode;

typedef struct {
    BlockerCode setup;
    BlockerCode *forms; // one for each of arch_blocker_forms
} Blockers;

// The form's text for these registers, or NULL if it needs one that they lack.
const char *blockers_text(Arena *arena, const char *text, const BlockerRegisters *registers);
// `known` keeps what has been assembled.
const Blockers *blockers_assemble(Arena *arena, Map *known, const BlockerRegisters *registers, Error *error);
// A kernel of the probe's own, whose loop does nothing but count.
Kernel blockers_empty_kernel(int bits);
