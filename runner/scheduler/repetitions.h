// Chooses how many repetitions a point gets, unless the script or the user fixes that. Each number is chosen
// before the repetitions that it adds are measured, and their results never lower it: stopping as soon as an
// interval looks narrow would favour intervals that are narrow by luck.
#pragma once

#include "records/listing.h"
#include "stats/estimate.h"

enum { PILOTS = 2, USUAL_REPETITIONS = 7, QUICK_REPETITIONS = 5, UNSTEADY_REPETITIONS = 30 };

// Whether the loop has more branches than the one that closes it. Such loops often have several speeds.
bool repetitions_is_branchy(const Listing *listing);
// The visits that come before the repetitions. `repetitions` is 0 unless it is fixed.
size_t repetitions_pilots(size_t repetitions, bool quick);
// How many visits a point is likely to get, pilots included, before anything is known of its speed.
size_t repetitions_expected_visits(size_t repetitions, bool unsteady, bool quick);
// The number to begin with. `cycles` are the samples of the point's pilot visits, which are made before its
// repetitions, and which took `visit_seconds` each. It sorts `cycles`.
size_t repetitions_at_first(double *cycles, size_t count, double visit_seconds, bool branchy, bool quick);
// The new total for a point that has had all `done` of its planned repetitions, and has this estimate from
// them.
size_t repetitions_wanted(const Estimate *cycles, size_t done);
