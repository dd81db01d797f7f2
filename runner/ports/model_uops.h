// Each instruction's µops in llvm-mca's model, by the ports that they can use.
#pragma once

#include "ports/mca.h"
#include "records/port_map.h"

typedef uint64_t PortMask; // bit i stands for column i of llvm-mca's tables

// The ports that the model gives to each kind's first blocker.
typedef struct {
    PortMask masks[UNIT_COUNT];  // 0 for loads and stores, which are counted apart
    unsigned counts[UNIT_COUNT]; // 0 if the model does not run the blocker on one set of ports
} ModelPorts;

typedef struct {
    PortMask ports;
    double count;
} UopGroup;

// model_uops_find fills in everything after the text.
typedef struct {
    const char *text; // as llvm-mca reads it
    bool refused;
    double loads, stores; // a store's address and data count as one
    UopGroup *groups;     // its other µops
    size_t group_count;
} InstructionUops;

// A kind's first blocker as a source for llvm-mca, or "" if it has none.
const char *model_uops_blocker(Arena *arena, UnitKind kind, MapKind which, int bits);
bool model_uops_find(Arena *arena, const Mca *mca, MapKind which, InstructionUops *const *instructions,
                     size_t count, ModelPorts *ports, Error *error);
