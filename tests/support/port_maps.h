// Maps of ports as the probe would find them on known cores.
#pragma once

#include "records/port_map.h"

// For each kind, a mask in which bit i stands for port i. A kind with no ports has no figure.
typedef struct {
    unsigned of[UNIT_COUNT];
} PortMasks;

static const PortMasks ICE_LAKE_PORTS = {{[UNIT_ALU] = 0x63,
                                          [UNIT_MUL] = 0x02,
                                          [UNIT_SHIFT] = 0x41,
                                          [UNIT_BRANCH] = 0x41,
                                          [UNIT_LOAD] = 0x0c,
                                          [UNIT_STORE] = 0x210,
                                          [UNIT_FADD] = 0x03,
                                          [UNIT_FMUL] = 0x03,
                                          [UNIT_SHUFFLE] = 0x22,
                                          [UNIT_VALU] = 0x23,
                                          [UNIT_VSHIFT] = 0x03,
                                          [UNIT_VMUL] = 0x03,
                                          [UNIT_ALIGN] = 0x20,
                                          [UNIT_EXTRACT] = 0x01,
                                          [UNIT_BITS] = 0x22}};

static inline PortMap port_map_of(const PortMasks *masks) {
    PortMap map = {0};
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        unsigned own = masks->of[kind], count = (unsigned)__builtin_popcount(own);
        map.kinds[kind] = (KindPorts){.unavailable = own ? NULL : "it is not staged",
                                      .width = count,
                                      .count = count,
                                      .holds = 1U << kind};
        for (UnitKind other = 0; other < UNIT_COUNT; other++) {
            unsigned common = own & masks->of[other];
            if (common && common == masks->of[other])
                map.kinds[kind].holds |= 1U << other;
            else if (common && common != own)
                map.kinds[kind].overlaps |= 1U << other;
        }
    }
    return map;
}
