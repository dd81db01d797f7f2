// The probe's own loops, which do nothing but count.
#pragma once

#include "ports/blockers.h"

typedef struct {
    const ProbedLoop *loop;
    const Blockers *blockers;
} EmptyLoop;

// Builds one for each LoopClosing.
bool empty_build(Arena *arena, MapKind which, EmptyLoop loops[CLOSING_COUNT], Error *error);
