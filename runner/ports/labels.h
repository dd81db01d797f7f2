// Gives the sets of ports that the probe found their vendor's names, from lua/port_names.lua.
#pragma once

#include "host/catalog.h"
#include "records/port_map.h"

// Sets `ports` of each kind, and changes nothing else. A set is named only if the table has as many ports for
// it as were measured, the same ports for each of its kinds, and the measured relation to every other named
// set. `row` is NULL for a CPU that is not in the catalog. The names live as long as the catalog.
void labels_apply(const CpuRow *row, MapKind which, PortMap *map);
