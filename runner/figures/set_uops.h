// A point's µops on each set of ports, from each origin, and where the origins disagree.
#pragma once

#include "figures/figure_data.h"
#include "records/port_map.h"

// A missing value is NAN.
typedef struct {
    Datum counted, probed, modelled;
} OriginUops;

// Indexes are the first kinds of the sets.
typedef struct {
    const Point *point;
    const Properties *info;
    MapKind which;
    PortMap map;
    UnitKind sets[UNIT_COUNT];
    size_t set_count;
    // `own` has the µops for which the set is the narrowest, and `total` also those of the sets within it. A
    // port's counter cannot tell which set a µop had. So a count is there only if no other µops can reach the
    // set's ports, and it is in `own` only if the set also holds no other.
    OriginUops own[UNIT_COUNT], total[UNIT_COUNT];
    bool holds_others[UNIT_COUNT];
} SetUops;

SetUops set_uops_read(Arena *arena, const SelectedPoint *selected);
// Such as "the model has 3 on p0156 (probed 2)", with "; " between several; or "".
const char *set_uops_disagreements(Arena *arena, const SetUops *uops);
