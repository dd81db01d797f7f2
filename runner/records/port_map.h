// A core's execution ports, as the probe found them: the sets of ports that kinds of instruction can use, and
// how those sets lie within each other. docs/ports.md explains the method.
#pragma once

#include "arch/blockers.h"
#include "records/measurement.h"
#include "records/properties.h"

// A point's probed metrics. UNIT_PREFIX and a kind's name give the µops that can run nowhere but on that
// kind's ports. SET_PREFIX and the name of a set's first kind give those of them that no narrower set has.
#define UNIT_PREFIX "unit_"
#define SET_PREFIX "set_"

// Some cores close a port to vector µops while 512-bit ones are in flight, so code with those has its own
// map.
typedef enum { MAP_USUAL, MAP_WIDE, MAP_COUNT } MapKind;

typedef uint32_t KindSet; // bit i stands for the UnitKind i

// The ports that one kind of instruction can use.
typedef struct {
    const char *unavailable; // why the kind has no figure, in a few words; or NULL
    double width;      // the µops that the ports accept in a cycle, as measured; 0 if that is not known
    unsigned count;    // how many ports they are
    KindSet holds;     // the kinds whose ports are all among these, this kind included
    KindSet overlaps;  // the kinds that have some ports in common with it, where neither holds the other
    const char *ports; // the vendor's names for them, such as "0 6"; NULL unless the measurement agrees
} KindPorts;

// Kinds that hold each other have the same set of ports, and the first of them stands for that set. Issue
// slots are not ports: they hold no other kind, and no kind holds them.
typedef struct {
    KindPorts kinds[UNIT_COUNT];
    bool splits_arithmetic; // a decrement and its branch were seen to need a port each
} PortMap;

extern const char *const unit_names[UNIT_COUNT];

// The first kind with the same ports. A kind with no figure gives itself.
UnitKind port_map_set_of(const PortMap *map, UnitKind kind);
// Lists the sets that have a figure, each by its first kind, without the issue slots. Each set comes after
// those that it holds. Returns how many there are.
size_t port_map_sets(const PortMap *map, UnitKind sets[UNIT_COUNT]);
// The set's name: "p06" from the vendor's numbers, "ALU12" from names, or else "shift/branch".
const char *port_map_label(Arena *arena, const PortMap *map, UnitKind kind);

// The kinds that have no figure, as in "branch, bits (reason)"; or NULL.
const char *port_map_missing(Arena *arena, const PortMap *map);

// The run's info keeps its maps. One that is not there is read with a reason for every kind, and gives false.
void port_map_write(Arena *arena, Properties *info, MapKind which, const PortMap *map);
bool port_map_read(Arena *arena, const Properties *info, MapKind which, PortMap *map);

// The map that applies to the point's code.
MapKind port_map_kind_of(const Point *point);
// The point's probed µops, as in "1*p06 + 2*p0156", or "none"; with no probed value, NULL. `gaps` receives
// the reason if there is no value at all; otherwise NULL, or the sets that have none, as in "p1, p5
// (reason)".
const char *port_map_usage(Arena *arena, const Properties *info, const Point *point, const char **gaps);
// The same for the model, with its gaps in the text.
const char *port_map_modelled_usage(Arena *arena, const Properties *info, const Point *point);
// Whether the point is from a run that probed ten kinds of unit, and no sets.
bool port_map_is_predated_by(const Point *point);

// In the next two, the interval may be NAN.
// Whether so many µops can be told from none.
bool port_map_is_used(const Point *point, double value, double low);
// A whole number if the interval has one, after a "~" if it may have several. Otherwise no more digits than
// the interval supports.
const char *port_map_count_text(Arena *arena, double value, double low, double high);
