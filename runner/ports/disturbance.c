// Finds the µops that disturb a form of blocker, and the guests that stand for them.
#include "ports/disturbance.h"

#include <math.h>

static const double NEARLY_WHOLE = 0.25; // µops

// A loop whose trips differ can have a small part of a µop.
static double uops_on(UnitKind set, const SetPressures *found, bool whole) {
    Pressure uops = found->own[set].unavailable ? found->confined[set] : found->own[set];
    return uops.unavailable || pressure_is_positive(uops) || (!whole && uops.value > uops.error) ? uops.value
                                                                                                 : 0;
}

Disturbance disturbance_of(const FormRecord *record, const SetPressures *found, bool whole) {
    Disturbance disturbance = {0};
    double most = 0;
    for (UnitKind set = UNIT_ALU; set < UNIT_COUNT; set++) {
        if (!(record->excess[set] > 0))
            continue;
        double uops = found ? uops_on(set, found, whole) : 1;
        double part = isnan(uops) ? INFINITY : record->excess[set] * uops;
        disturbance.uops[set] = uops;
        disturbance.cause = part > most ? set : disturbance.cause;
        disturbance.excess += part;
        most = fmax(most, part);
    }
    return disturbance;
}

// What several late results on the blockers' own ports cost depends on how far apart they are. The set of the
// extracts also has µops that disturb nothing, such as vector stores.
static bool can_stand_for(const PortMap *map, UnitKind blocked, UnitKind set, double uops) {
    if (map->kinds[blocked].holds >> set & 1)
        return set != port_map_set_of(map, blocked) && fabs(uops - 1) <= NEARLY_WHOLE;
    return set != UNIT_EXTRACT && fabs(uops - round(uops)) <= NEARLY_WHOLE;
}

bool disturbance_plan_reference(const Disturbance *disturbance, const CoreStructure *structure, size_t form,
                                TrialSeries *reference) {
    UnitKind blocked = arch_blocker_forms[form].kind, cause = disturbance->cause;
    for (UnitKind set = UNIT_ALU; set < UNIT_COUNT; set++)
        if (set != cause && disturbance->uops[set] != 0)
            return false;
    size_t guest = 0;
    while (arch_blocker_forms[guest].kind != cause || arch_blocker_forms[guest].use != BLOCKER_DEFINING)
        guest++;
    reference->form = form;
    reference->guest = (BlockerShare){guest, round(disturbance->uops[cause])};
    KindSet held = structure->map.kinds[blocked].holds;
    reference->expected = reference->loop->closing == CLOSING_ARITHMETIC
                              ? structure->closing[blocked]
                              : (held >> UNIT_ALU & 1) + (held >> UNIT_BRANCH & 1);
    reference->expected += held >> cause & 1 ? reference->guest.count : 0;
    return !arch_blocker_forms[guest].extra_uops &&
           can_stand_for(&structure->map, blocked, cause, disturbance->uops[cause]);
}
