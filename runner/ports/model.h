// Modelled port pressure: the ports that a loop's µops go to, according to llvm-mca.
#pragma once

#include "code/build.h"
#include "host/catalog.h"
#include "records/measurement.h"
#include "records/properties.h"

// Part of the note of a figure that is for one pass through a compiled loop, and not for one iteration.
#define PER_TRIP_NOTE "per trip of the hot loop, not per unit of n"

// The newest llvm-mca on the machine, or NULL.
const char *model_find_tool(Arena *arena);
// The metric for one of llvm-mca's units, or NULL if it is not a port. Intel's ports get the names of their
// counters, and its vector ports those from `port_V0` on. `swapped` exchanges ports 10 and 11.
const char *model_metric(Arena *arena, const char *unit, bool swapped);
// Adds modelled figures, or the reason why there are none, to each point that has code. `name` is a CPU of
// the catalog or of llvm-mca; "" stands for `host`, which is NULL for a CPU that is not in the catalog.
bool model_points(Arena *arena, const Catalog *catalog, const CpuRow *host, const char *name,
                  const Program *programs, Measurement *measurement, Error *error);
// Adds this CPU's modelled µops on each set of ports, as `set_KIND`. Call it after model_points for "", once
// the probe has put its maps in the run's `info`. A point gets none if it has no map, or no modelled ports
// for an iteration.
bool model_add_sets(Arena *arena, const CpuRow *host, const Properties *info, const Program *programs,
                    Measurement *measurement, Error *error);
// The version of the llvm-mca that is used, such as "llvm-mca 19". Its number is 0 if there is none.
const char *model_version(void);
