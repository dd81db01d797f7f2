// The names that a vendor gives to the ports of one core. The data is in lua/port_names.lua.
#pragma once

#include "records/port_map.h"

// The vendor's names for a set of ports.
typedef struct {
    const char *text; // such as "0 6"
    const char **names;
    size_t count;
} PortList;

// The ports of one kind of instruction. Where the models of a core differ, there is a list for each.
typedef struct {
    PortList *lists;
    size_t count; // 0 if they are not known
} PortChoices;

typedef struct PortNames {
    PortChoices kinds[MAP_COUNT][UNIT_COUNT];
} PortNames;
