// Puts the µops of llvm-mca's model on the sets of ports that the probe found.
#pragma once

#include "ports/mca.h"
#include "records/port_map.h"

// One loop. model_sets_find fills in everything after its source.
typedef struct {
    const char *source;      // one instruction a line, as llvm-mca reads them
    double uops[UNIT_COUNT]; // for each set, by its first kind; NAN with a reason
    const char *reasons[UNIT_COUNT];
} LoopSets;

// The measured core, and the model of it.
typedef struct {
    const Mca *mca;
    const PortMap *map;
    MapKind which;
    const char *fuses; // the mnemonics that it fuses with a branch, or NULL
} ModelledCore;

// Counts each µop under the narrowest set that holds its ports. `differences` receives NULL, or the kinds
// whose ports in the model are not the measured ones, as in "store (1 port, not 2)".
bool model_sets_find(Arena *arena, const ModelledCore *core, LoopSets *const *loops, size_t count,
                     const char **differences, Error *error);
