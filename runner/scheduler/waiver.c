// Compares what a busy core does to a point with the point's own scatter.
#include "scheduler/waiver.h"

#include "stats/stats.h"

#include <math.h>

enum { MIN_VISITS = 3 };

static void add(RunningSum *sum, double value) {
    *sum = (RunningSum){sum->count + 1, sum->sum + value, sum->squares + value * value};
}

static double squared_distances(const RunningSum *sum) {
    return fmax(0, sum->squares - sum->sum * sum->sum / sum->count);
}

void waiver_add_visit(WaiverEvidence *evidence, const KeptSamples *kept) {
    if (kept->cycles > 0)
        add(&evidence->levels, log(kept->cycles));
    if (kept->cycles > 0 && kept->busy_cycles > 0)
        add(&evidence->effects, log(kept->busy_cycles / kept->cycles));
}

bool waiver_is_due(const WaiverEvidence *evidence, GateWaiver *waiver) {
    const RunningSum *effects = &evidence->effects, *levels = &evidence->levels;
    if (effects->count < MIN_VISITS)
        return false;
    *waiver = (GateWaiver){.visits = (size_t)effects->count,
                           .effect = fabs(effects->sum / effects->count) +
                                     stats_half_width(squared_distances(effects), (size_t)effects->count),
                           .scatter = sqrt(squared_distances(levels) / (levels->count - 1))};
    return waiver->effect <= gate_waiver_allowance(waiver);
}
