// A value and its interval from independent repetitions.
#include "stats/estimate.h"

#include "base/buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double AGREEMENT = 0.02; // the untrimmed repetitions of an `ok` point are this close
static const double MODE_GAP = 0.03;  // the least distance between two modes

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void stats_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
}

static double middle(const double *sorted, size_t count) {
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double stats_median(double *values, size_t count) {
    stats_sort(values, count);
    return middle(values, count);
}

double stats_t(size_t degrees) {
    static const double exact[] = {INFINITY, 12.7062, 4.3027, 3.1824, 2.7764, 2.5706,
                                   2.4469,   2.3646,  2.3060, 2.2622, 2.2281};
    if (degrees < COUNT_OF(exact))
        return exact[degrees];
    double inverse = 1 / (double)degrees; // Cornish-Fisher expansion
    return 1.959964 + inverse * (2.372272 + inverse * (2.822499 + inverse * 2.555850));
}

static size_t trimmed_each_side(size_t count) {
    return count / 5;
}

void estimate_winsorise(const double *values, size_t count, double *winsorised) {
    memcpy(winsorised, values, count * sizeof *values);
    stats_sort(winsorised, count);
    double low = winsorised[trimmed_each_side(count)],
           high = winsorised[count - 1 - trimmed_each_side(count)];
    for (size_t i = 0; i < count; i++)
        winsorised[i] = fmin(fmax(values[i], low), high);
}

// Timing noise is skewed, and on a few skewed values the plain interval covers only 92%.
static double allowance_for_skew(size_t count) {
    return 1 + 2 / (double)count;
}

static double instrument_error(const Estimate *estimate) {
    return hypot(estimate->least_error * estimate->value, estimate->resolution);
}

static void set_interval(Estimate *estimate) {
    double sorted[MOST_REPETITIONS], sum = 0, mean = 0, squares = 0;
    size_t count = estimate->count, trimmed = trimmed_each_side(count), kept = count - 2 * trimmed;
    estimate_winsorise(estimate->repetitions, count, sorted);
    stats_sort(sorted, count);
    double centre = middle(sorted, count); // summing differences keeps equal values exact
    for (size_t i = 0; i < count; i++) {
        mean += (sorted[i] - centre) / (double)count;
        sum += i >= trimmed && i < trimmed + kept ? sorted[i] - centre : 0;
    }
    for (size_t i = 0; i < count; i++)
        squares += (sorted[i] - centre - mean) * (sorted[i] - centre - mean);
    estimate->value = centre + sum / (double)kept;
    estimate->half_width = kept < 2 ? INFINITY
                                    : allowance_for_skew(count) * stats_t(kept - 1) *
                                          sqrt(squares / (double)(kept * (kept - 1)));
    double half_width = hypot(estimate->half_width, instrument_error(estimate));
    estimate->low = kept < 2 ? NAN : estimate->value - half_width;
    estimate->high = kept < 2 ? NAN : estimate->value + half_width;
}

typedef struct {
    Mode modes[MOST_MODES];
    size_t count;
    double low, high;
} Modes;

// A mode is a cluster with a real share of the values, narrow beside the gaps that part it from the others.
static Modes find_modes(const double *sorted, size_t count, double scale, double least_share) {
    Modes found = {0};
    double previous_top = 0, previous_width = 0;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && sorted[end] - sorted[end - 1] < MODE_GAP * scale)
            end++;
        size_t size = end - start;
        double width = sorted[end - 1 - size / 4] - sorted[start + size / 4];
        if (size < 2 || (double)size < least_share * (double)count || found.count == MOST_MODES)
            continue;
        if (found.count && sorted[start] - previous_top < 3 * fmax(width, previous_width))
            return (Modes){0};
        found.low = found.count ? found.low : sorted[start];
        found.high = previous_top = sorted[end - 1];
        previous_width = width;
        found.modes[found.count++] = (Mode){middle(sorted + start, size), (double)size / (double)count};
    }
    return found;
}

static int likeliest_first(const void *a, const void *b) {
    const Mode *x = a, *y = b;
    int order = ascending(&y->share, &x->share);
    return order ? order : ascending(&x->value, &y->value);
}

// Four digits, but no exponent for thousands of cycles.
static int digits_of(double value) {
    return fabs(value) >= 9999.5 ? (int)log10(fabs(value) + 0.5) + 1 : 4;
}

static void report_modes(Arena *arena, Estimate *estimate, Modes *found) {
    qsort(found->modes, found->count, sizeof(Mode), likeliest_first);
    estimate->modes = arena_copy(arena, found->modes, sizeof found->modes);
    estimate->mode_count = found->count;
    estimate->value = found->modes[0].value;
    estimate->low = fmin(estimate->low, found->low);
    estimate->high = fmax(estimate->high, found->high);
    Buffer note = {0};
    for (size_t i = 0; i < found->count; i++)
        buffer_format(&note, "%s%.*g (%.0f%%)", i ? ", " : "modes at ", digits_of(found->modes[i].value),
                      found->modes[i].value, 100 * found->modes[i].share);
    estimate->note = buffer_finish(&note, arena);
}

void estimate_summarise(Arena *arena, Estimate *estimate, const Scatter *scatter) {
    double sorted[MOST_REPETITIONS];
    size_t count = estimate->count, trimmed = trimmed_each_side(count);
    set_interval(estimate);
    if (estimate->status != STATUS_OK)
        return;
    memcpy(sorted, estimate->repetitions, count * sizeof(double));
    double scale = fmax(fabs(stats_median(sorted, count)), scatter->least_scale);
    scale = fmax(scale, 2 * estimate->resolution / AGREEMENT); // a clock's steps are no modes
    Modes found = find_modes(sorted, count, scale, 0.2);
    if (found.count < 2 && scatter->sample_count >= 12) {
        double *samples = memory_resize(NULL, scatter->sample_count * sizeof(double));
        memcpy(samples, scatter->samples, scatter->sample_count * sizeof(double));
        stats_sort(samples, scatter->sample_count);
        found = find_modes(samples, scatter->sample_count, scale, 0.3);
        free(samples);
    }
    if (found.count < 2 && sorted[count - 1 - trimmed] - sorted[trimmed] <= AGREEMENT * scale) {
        estimate->note = count == 1 && !estimate->note ? "one repetition gives no interval" : estimate->note;
        return;
    }
    estimate->status = STATUS_UNSTABLE;
    estimate->low = sorted[0];
    estimate->high = sorted[count - 1];
    if (found.count >= 2)
        report_modes(arena, estimate, &found);
    else
        estimate->note = arena_format(arena, "repetitions range from %.*g to %.*g", digits_of(sorted[0]),
                                      sorted[0], digits_of(sorted[count - 1]), sorted[count - 1]);
    estimate->low -= instrument_error(estimate);
    estimate->high += instrument_error(estimate);
}

Estimate estimate_from_rest(const Estimate *estimate, size_t skipped) {
    Estimate rest = *estimate;
    if (!skipped || estimate->count <= skipped || estimate->status == STATUS_UNSTABLE)
        return rest; // a whole range holds whichever repetitions chose the point
    rest.repetitions += skipped;
    rest.count -= skipped;
    set_interval(&rest);
    return rest;
}

size_t estimate_choosing_count(size_t count) {
    return (count + 1) / 3;
}

double estimate_choosing_value(const Estimate *estimate) {
    double first[MOST_REPETITIONS];
    size_t count = estimate_choosing_count(estimate->count);
    return count ? stats_median(memcpy(first, estimate->repetitions, count * sizeof(double)), count) : NAN;
}
