// A point's work is its visits times the length of one, which its branches and its data decide.
#include "scheduler/cost.h"

#include "sampling/sampler.h"
#include "scheduler/repetitions.h"

#include <math.h>

static const double VISIT_SECONDS = 1.3e-3, BRANCHY_VISIT_SECONDS = 2.5e-3, LARGE_VISIT_SECONDS = 10e-3,
                    PROCESS_SECONDS = 2e-3, FILLING_SECONDS_PER_BYTE = 1e-9;

static double seconds_of_point(const Program *program, const Point *point, size_t repetitions, bool quick) {
    const Kernel *kernel = program->kernel;
    double bytes = 0;
    for (size_t i = 0; i < kernel->data_count; i++)
        bytes += (double)kernel->data[i].size;
    bool large = bytes > LARGE_DATA_BYTES, branchy = repetitions_is_branchy(&point->listing);
    double visit = large ? LARGE_VISIT_SECONDS + fmin(MAX_WARMING_SECONDS, bytes * WARMING_SECONDS_PER_BYTE)
                   : branchy ? BRANCHY_VISIT_SECONDS
                             : VISIT_SECONDS;
    visit += bytes * FILLING_SECONDS_PER_BYTE + (kernel->call || program->executable ? PROCESS_SECONDS : 0);
    return visit * (double)repetitions_expected_visits(repetitions, large || branchy, quick);
}

double cost_of_points(const Program *programs, const Measurement *measurement, size_t repetitions,
                      bool quick) {
    double seconds = 0;
    for (size_t i = 0; i < measurement->point_count; i++)
        if (measurement->points[i].status < STATUS_SKIPPED)
            seconds += seconds_of_point(&programs[i], &measurement->points[i], repetitions, quick);
    return seconds / TYPICAL_POINT_SECONDS;
}
