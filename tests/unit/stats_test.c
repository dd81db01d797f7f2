// Estimates, the intervals of claims, and verdicts, by seeded simulation. COVERAGE=1 prints the figures.
#include "base/random.h"
#include "notebook/notebook.h"
#include "notebook/tables.h"
#include "scheduler/repetitions.h"
#include "stats/verdict.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/near.h"

// Small enough that most points are `ok`, whose intervals are the narrow ones.
static const double SPREAD = 0.003;
static const size_t repetition_counts[] = {5, 7, 15};

enum { MANY = 24, SWEEP = 64 };

// Wild outliers count as another speed, and only the rules of the first folder format trim them.
// the_mean_of_several_speeds_is_covered tests the current rule.
typedef enum { NOISE_NORMAL, NOISE_SKEWED, NOISE_OUTLIERS, NOISE_WILD, NOISE_COUNT } Noise;
static const char *const noise_names[NOISE_COUNT] = {"normal", "skewed", "outliers", "wild outliers"};

static Arena arena;

static int free_arena(void **state) {
    (void)state;
    arena_free(&arena);
    return 0;
}

static double draw(Random *random, Noise noise) {
    if (noise == NOISE_SKEWED)
        return -log(random_uniform(random));
    bool hit = noise >= NOISE_OUTLIERS && random_uniform(random) < 0.1;
    return random_normal(random) + (hit ? 3 + (noise == NOISE_WILD ? 30 : 4) * random_uniform(random) : 0);
}

// What the estimator aims at: the 20% trimmed mean of the noise itself.
static double centre_of(Noise noise) {
    enum { DRAWS = 200000, TRIMMED = DRAWS / 5 };
    static double centres[NOISE_COUNT], draws[DRAWS];
    if (noise == NOISE_NORMAL || centres[noise] > 0)
        return centres[noise];
    Random random = {1};
    for (size_t i = 0; i < DRAWS; i++)
        draws[i] = draw(&random, noise);
    stats_sort(draws, DRAWS);
    for (size_t i = TRIMMED; i < DRAWS - TRIMMED; i++)
        centres[noise] += draws[i] / (DRAWS - 2 * TRIMMED);
    return centres[noise];
}

// The estimate has no min_error, so that the allowance for the calibration cannot hide an interval that is
// too narrow.
static Estimate estimate_in(bool format_1, const double *repetitions, size_t count) {
    Estimate estimate = {.name = "cycles",
                         .origin = ORIGIN_CALIBRATED,
                         .medians = arena_copy(&arena, repetitions, count * sizeof(double)),
                         .count = count};
    estimate_summarise(&arena, &estimate, &(Scatter){.format_1 = format_1});
    return estimate;
}

static Estimate estimate_of(const double *repetitions, size_t count) {
    return estimate_in(false, repetitions, count);
}

#define ESTIMATE_1(...) estimate_in(true, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))
#define ESTIMATE(...) estimate_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

typedef struct {
    Random random;
    Noise noise;
    size_t count;
    double spread;
    double drift[16]; // what each repetition adds to all of its points
    bool format_1;
} Simulation;

static Estimate simulate(Simulation *simulation, double truth) {
    double repetitions[COUNT_OF(simulation->drift)];
    for (size_t i = 0; i < simulation->count; i++) {
        double error = draw(&simulation->random, simulation->noise) - centre_of(simulation->noise);
        repetitions[i] = truth * (1 + simulation->spread * (error + simulation->drift[i]));
    }
    return estimate_in(simulation->format_1, repetitions, simulation->count);
}

static double read_point(EstimateReader *reader, const Estimate *points, size_t index) {
    return reader_value(reader, &points[index], 0, (char[]){(char)('A' + index), 0});
}

static bool first(void *points, EstimateReader *reader, double *result, Error *error) {
    (void)error;
    *result = read_point(reader, points, 0);
    return true;
}

static bool ratio(void *points, EstimateReader *reader, double *result, Error *error) {
    (void)error;
    *result = read_point(reader, points, 0);
    *result /= read_point(reader, points, 1);
    return true;
}

static bool mean(void *points, EstimateReader *reader, double *result, Error *error) {
    (void)error;
    *result = 0;
    for (size_t i = 0; i < MANY; i++)
        *result += read_point(reader, points, i) / MANY;
    return true;
}

static Outcome evaluate(Formula *formula, Estimate *points) {
    Outcome outcome;
    Error error;
    assert_true(interval_evaluate(&arena, formula, points, CLAIM_RESAMPLES, &outcome, &error));
    return outcome;
}

// The interval of a quantity whose true value is 3.
typedef Outcome IntervalTrial(Simulation *simulation);

static Outcome try_estimate(Simulation *simulation) {
    Estimate estimate = simulate(simulation, 3);
    return (Outcome){.low = estimate.low, .high = estimate.high};
}

static Outcome try_one_point(Simulation *simulation) {
    return evaluate(first, (Estimate[]){simulate(simulation, 3)});
}

static Outcome try_ratio(Simulation *simulation) {
    Estimate slow = simulate(simulation, 6), fast = simulate(simulation, 2);
    return evaluate(ratio, (Estimate[]){slow, fast});
}

static Outcome try_mean(Simulation *simulation) {
    Estimate points[MANY];
    for (size_t i = 0; i < MANY; i++)
        points[i] = simulate(simulation, i % 2 ? 2 : 4);
    return evaluate(mean, points);
}

// The points of one repetition share a process and a moment, so their errors need not average out.
static Outcome try_drifting_mean(Simulation *simulation) {
    for (size_t i = 0; i < simulation->count; i++)
        simulation->drift[i] = random_normal(&simulation->random);
    return try_mean(simulation);
}

// Fails if the intervals cover less than 95%, by more than the simulation's own error, or if they are so wide
// as to be useless.
static void assert_covers(const char *name, IntervalTrial *trial, size_t trials) {
    size_t failures = 0;
    for (size_t i = 0; i < NOISE_COUNT * COUNT_OF(repetition_counts); i++) {
        Simulation simulation = {{i},
                                 (Noise)(i % NOISE_COUNT),
                                 repetition_counts[i / NOISE_COUNT],
                                 SPREAD,
                                 .format_1 = i % NOISE_COUNT == NOISE_WILD};
        double covered = 0, *widths = memory_resize(NULL, trials * sizeof(double));
        for (size_t j = 0; j < trials; j++, arena_free(&arena)) {
            Outcome outcome = trial(&simulation);
            covered += (outcome.low <= 3 && 3 <= outcome.high) / (double)trials;
            widths[j] = (outcome.high - outcome.low) / 2 / (3 * SPREAD);
        }
        double width = stats_median(widths, trials);
        free(widths);
        bool failed = covered < 0.95 - 2.5 * sqrt(0.95 * 0.05 / (double)trials) || !(width < 6);
        failures += failed;
        if (failed || getenv("COVERAGE"))
            print_error("%s, %zu repetitions, %s: %.1f%% covered, by ±%.2f standard deviations\n", name,
                        simulation.count, noise_names[simulation.noise], 100 * covered, width);
    }
    assert_int_equal(failures, 0);
}

static void estimates_cover(void **state) {
    (void)state;
    assert_covers("an estimate", try_estimate, 10000);
}

static void claims_of_one_point_and_of_a_ratio_cover(void **state) {
    (void)state;
    assert_covers("one point", try_one_point, 1000);
    assert_covers("a ratio", try_ratio, 400);
}

static void claims_of_a_mean_cover(void **state) {
    (void)state;
    assert_covers("a mean", try_mean, 150);
}

static void claims_of_a_mean_cover_when_repetitions_drift(void **state) {
    (void)state;
    assert_covers("a drifting mean", try_drifting_mean, 200);
}

static Verdict judge(Outcome outcome, double above, double below) {
    const char *reason;
    return verdict_judge(&outcome, &(Bounds){above, below, false}, &reason);
}

static void open_sweep(Arena *lasting, Notebook *notebook, Measurement *sweep) {
    static char text[] =
        "local m = measure 'm' { kernels = { kernel 'k' { body = 'nop' } },\n"
        "  sweep = { offset = range(0, 63) } }\n"
        "claim 'c' { value = function() return m:slowest {}.cycles / m:fastest {}.cycles end,\n"
        "  above = 1.01 }";
    Catalog catalog = tables_load(lasting);
    NotebookSource script = {"sweep.lua",
                             {text, strlen(text)},
                             NEW(lasting, Properties, 1),
                             .catalog = arena_copy(lasting, &catalog, sizeof catalog)};
    Kernel *kernels;
    Error error;
    if (!notebook_open(lasting, &script, notebook, &error) ||
        !notebook_plan(notebook, 0, lasting, sweep, &kernels, &error) ||
        !notebook_bind(notebook, 0, sweep, &error))
        fail_msg("%s", error.message);
}

// How often the claim holds that `slowest` over `fastest` is above 1.01, when one point takes `bump` times as
// long as the others.
static size_t count_held(Simulation *simulation, double bump, size_t trials) {
    Arena lasting = {0};
    Notebook notebook;
    Measurement sweep = {0};
    Estimate estimates[SWEEP];
    size_t held = 0;
    open_sweep(&lasting, &notebook, &sweep);
    for (size_t trial = 0; trial < trials; trial++, arena_free(&arena)) {
        for (size_t i = 0; i < sweep.point_count; i++) {
            estimates[i] = simulate(simulation, i == SWEEP / 2 ? 2 * bump : 2);
            sweep.points[i].estimates = &estimates[i];
            sweep.points[i].estimate_count = 1;
        }
        Outcome outcome;
        Error error;
        // Without resamples first: a value that is under the bound cannot hold.
        for (size_t resamples = 0; resamples <= CLAIM_RESAMPLES; resamples += CLAIM_RESAMPLES)
            if (!resamples || outcome.value >= 1.01)
                assert_true(notebook_claim_value(&notebook, &notebook.cells[1], resamples, &outcome, &error));
        held += judge(outcome, 1.01, INFINITY) == VERDICT_HOLDS;
    }
    notebook_close(&notebook);
    arena_free(&lasting);
    return held;
}

static void noise_on_a_flat_sweep_is_no_effect(void **state) {
    (void)state;
    static const double spreads[] = {SPREAD, 0.006, 0.01};
    size_t total = 0;
    for (size_t i = 0; i < NOISE_COUNT * COUNT_OF(repetition_counts) * COUNT_OF(spreads); i++) {
        Simulation simulation = {{i},
                                 (Noise)(i % NOISE_COUNT),
                                 repetition_counts[i / NOISE_COUNT % 3],
                                 .spread = spreads[i / NOISE_COUNT / 3]};
        size_t held = count_held(&simulation, 1, 40);
        total += held;
        if (held)
            print_error("held %zu times: %zu repetitions, %s noise of %g\n", held, simulation.count,
                        noise_names[simulation.noise], simulation.spread);
    }
    assert_int_equal(total, 0);
}

static void one_slow_point_in_a_sweep_is_found(void **state) {
    (void)state;
    assert_true(count_held(&(Simulation){{1}, NOISE_NORMAL, 7, .spread = SPREAD}, 1.05, 20) >= 19);
}

static void equal_repetitions_are_exact_but_for_the_calibration(void **state) {
    (void)state;
    Estimate estimate = ESTIMATE(0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1);
    assert_true(estimate.status == STATUS_OK && estimate.low == 0.1 && estimate.high == 0.1);
    assert_int_equal(judge(evaluate(first, &estimate), 0.1, 0.1), VERDICT_HOLDS);
    estimate.min_error = 0.002;
    estimate_summarise(&arena, &estimate, &(Scatter){0});
    assert_true(fabs(estimate.high - 0.1002) < 1e-9);
    assert_int_equal(judge(evaluate(first, &estimate), 0.09981, 0.10019), VERDICT_INCONCLUSIVE);
    estimate = ESTIMATE(0, 0, 0, 0, 0);
    assert_int_equal(judge(evaluate(first, &estimate), 0, 0), VERDICT_HOLDS);
    assert_int_equal(judge(evaluate(ratio, (Estimate[]){ESTIMATE(1, 1, 1), estimate}), 0, INFINITY),
                     VERDICT_INCONCLUSIVE);
}

static void too_few_repetitions_decide_nothing(void **state) {
    (void)state;
    Estimate one = ESTIMATE(3), two = ESTIMATE(3, 3);
    assert_true(one.value == 3 && isnan(one.low) && isnan(one.high));
    assert_string_equal(one.note, "one repetition gives no interval");
    assert_true(evaluate(first, &one).value == 3);
    assert_int_equal(judge(evaluate(first, &one), 1, 5), VERDICT_INCONCLUSIVE);
    assert_int_equal(judge(evaluate(first, &two), 1, 5), VERDICT_INCONCLUSIVE);
}

// A loop that takes 2 cycles, or more in a share of its repetitions. A speed lasts `spell` of them on
// average.
typedef struct {
    double slow, share, spell;
} Speeds;

static double mean_of(Speeds speeds) {
    return 2 + speeds.share * (speeds.slow - 2);
}

// With no fixed count, the repetitions are planned as those of a branchy loop are.
static Estimate simulate_speeds(Random *random, Speeds speeds, size_t fixed_count) {
    double repetitions[MAX_REPETITIONS];
    size_t planned = fixed_count ? fixed_count : repetitions_at_first((double[]){2}, 1, 0.002, true, false);
    bool slow = false;
    for (size_t done = 0;; planned = repetitions_wanted((Estimate[]){estimate_of(repetitions, done)}, done)) {
        if (done == planned)
            return estimate_of(repetitions, done);
        for (; done < planned; done++) {
            if (!done || random_uniform(random) * speeds.spell < 1)
                slow = random_uniform(random) < speeds.share;
            repetitions[done] = (slow ? speeds.slow : 2) * (1 + SPREAD * random_normal(random));
        }
        if (fixed_count)
            return estimate_of(repetitions, done);
    }
}

static void the_mean_of_several_speeds_is_covered(void **state) {
    enum { TRIALS = 400 };
    static const struct {
        Speeds speeds;
        size_t count;
    } cases[] = {{{2.6, 0.5, 1}, 0},   {{2.6, 0.25, 1}, 0},  {{2.6, 0.75, 1}, 0},
                 {{3.65, 0.25, 1}, 0}, {{2.2, 0.3, 1}, 0},   {{2.6, 0.5, 1}, 7},
                 {{2.6, 0.3, 1}, 15},  {{3.65, 0.1, 1}, 60}, {{2.6, 0.5, 3}, 200}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Random random = {i};
        double covered = 0, repetitions = 0, truth = mean_of(cases[i].speeds);
        for (size_t trial = 0; trial < TRIALS; trial++, arena_free(&arena)) {
            Estimate estimate = simulate_speeds(&random, cases[i].speeds, cases[i].count);
            covered += (estimate.low <= truth && truth <= estimate.high) / (double)TRIALS;
            repetitions += (double)estimate.count / TRIALS;
        }
        bool failed = covered < 0.95 - 2.5 * sqrt(0.95 * 0.05 / TRIALS);
        if (failed || getenv("COVERAGE"))
            print_error("speeds, case %zu: %.1f%% covered, with %.0f repetitions\n", i, 100 * covered,
                        repetitions);
        assert_false(failed);
    }
}

static void more_repetitions_decide_a_claim_on_several_speeds(void **state) {
    Random random = {1};
    double width = INFINITY;
    (void)state;
    for (size_t count = 10; count <= 640; count *= 4) {
        Estimate points[] = {simulate_speeds(&random, (Speeds){2.9, 0.5, 1}, count),
                             simulate_speeds(&random, (Speeds){2.6, 0.4, 1}, count)};
        Outcome outcome = evaluate(ratio, points);
        assert_true(outcome.status == STATUS_UNSTABLE && outcome.high - outcome.low < 0.7 * width);
        width = outcome.high - outcome.low;
        assert_true(count < 160 || judge(outcome, 1, INFINITY) == VERDICT_HOLDS);
    }
}

static void two_modes_are_shown_beside_their_mean(void **state) {
    (void)state;
    Estimate estimate = ESTIMATE(2, 3, 2, 3, 2, 2, 3);
    assert_int_equal(estimate.status, STATUS_UNSTABLE);
    assert_string_equal(estimate.note, "modes at 2 (57%), 3 (43%)");
    assert_near(estimate.value, 17 / 7.0, 1e-9);
}

static void a_lone_outlier_counts_only_among_few_repetitions(void **state) {
    double repetitions[30];
    (void)state;
    for (size_t i = 0; i < COUNT_OF(repetitions); i++)
        repetitions[i] = i == 3 ? 3 : 2;
    Estimate few = estimate_of(repetitions, 7), more = estimate_of(repetitions, 15),
             many = estimate_of(repetitions, 30);
    assert_true(few.status == STATUS_UNSTABLE && more.status == STATUS_OK && many.value == 2);
    assert_true(repetitions_wanted(&few, 7) == 30 && repetitions_wanted(&more, 15) == 30);
    assert_int_equal(repetitions_wanted(&many, 30), 30);
    repetitions[20] = 3;
    assert_int_equal(estimate_of(repetitions, 30).status, STATUS_UNSTABLE);
}

static void format_1_keeps_the_likeliest_mode(void **state) {
    (void)state;
    Estimate estimate = ESTIMATE_1(2, 3, 2.001, 3.001, 2, 2.002, 3);
    assert_int_equal(estimate.status, STATUS_UNSTABLE);
    assert_string_equal(estimate.note, "modes at 2 (57%), 3 (43%)");
    assert_true(fabs(estimate.value - 2) < 0.01 && estimate.low == 2 && estimate.high == 3.001);
    assert_int_equal(ESTIMATE_1(2, 2, 2.001, 3, 2, 2.002, 2).status, STATUS_OK);
}

static void modes_that_hide_inside_repetitions_are_found(void **state) {
    (void)state;
    double samples[25];
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        samples[i] = i % 5 < 3 ? 2 : 3;
    Estimate estimate = ESTIMATE(2, 2, 2, 2, 2);
    estimate_summarise(&arena, &estimate,
                       &(Scatter){samples, COUNT_OF(samples), .means = (double[]){2.4, 2.4, 2.4, 2.4, 2.4}});
    assert_true(estimate.status == STATUS_UNSTABLE && estimate.mode_count == 2 && estimate.value == 2.4);
}

static void in_format_1_unstable_points_count_with_their_whole_range(void **state) {
    (void)state;
    Outcome outcome = evaluate(ratio, (Estimate[]){ESTIMATE_1(6, 6, 8, 6, 8), ESTIMATE_1(2, 3, 2, 3, 2)});
    assert_true(outcome.status == STATUS_UNSTABLE && outcome.value == 3 && outcome.low == 2 &&
                outcome.high == 4);
    assert_int_equal(judge(outcome, 2, INFINITY), VERDICT_HOLDS);
    assert_int_equal(judge(outcome, 2.5, INFINITY), VERDICT_INCONCLUSIVE);
    assert_int_equal(judge(outcome, 4.1, INFINITY), VERDICT_FAILS);
}

static void a_claim_takes_the_worst_status_that_it_read(void **state) {
    (void)state;
    Estimate points[] = {ESTIMATE(6, 6, 6), ESTIMATE(2, 2, 2)};
    points[1].status = STATUS_NOISY;
    assert_int_equal(judge(evaluate(ratio, points), 1, 5), VERDICT_INCONCLUSIVE);
    points[0] = (Estimate){.name = "port_0", .status = STATUS_UNAVAILABLE, .note = "no PMU"};
    Outcome outcome = evaluate(ratio, points);
    assert_true(judge(outcome, 1, 5) == VERDICT_UNTESTABLE && isnan(outcome.value));
    assert_string_equal(outcome.note, "port_0 of A is unavailable: no PMU");
    assert_string_equal(outcome.reason, "no PMU");
    assert_null(evaluate(first, (Estimate[]){ESTIMATE(6, 6, 6)}).reason);
}

typedef struct {
    Estimate *points;
    SharedValue kept[SHARED_VALUES_FOR(CLAIM_RESAMPLES)];
    size_t *computed; // counts the times that the points are read
} SharedRatio;

static double read_ratio(const void *context, EstimateReader *reader) {
    const SharedRatio *shared = context;
    double result;
    ++*shared->computed;
    ratio(shared->points, reader, &result, NULL);
    return result;
}

static bool shared_ratio(void *context, EstimateReader *reader, double *result, Error *error) {
    (void)error;
    SharedRatio *shared = context;
    *result = reader_shared_value(reader, shared->kept, COUNT_OF(shared->kept), read_ratio, shared);
    return true;
}

static void a_shared_value_is_computed_once_for_each_resample(void **state) {
    (void)state;
    Estimate points[] = {ESTIMATE(6, 6.01, 6.02, 5.99, 6.03), ESTIMATE(2, 2.001, 2.003, 1.998, 2.002)};
    size_t computed = 0;
    SharedRatio shared = {.points = points, .computed = &computed};
    Outcome wanted = evaluate(ratio, points), outcome;
    for (int i = 0; i < 3; i++) {
        assert_true(interval_evaluate(&arena, shared_ratio, &shared, CLAIM_RESAMPLES, &outcome, &(Error){0}));
        assert_true(outcome.value == wanted.value && outcome.low == wanted.low &&
                    outcome.high == wanted.high);
    }
    assert_int_equal(computed, CLAIM_RESAMPLES + 1);
}

static void verdicts_follow_the_table(void **state) {
    (void)state;
    static const struct {
        double low, high;
        size_t repetitions;
        Status status;
        bool other_cpu;
        const char *verdict;
    } cases[] = {
        {2, 4, 3, STATUS_OK, false, "holds"},
        {2, 4, 3, STATUS_UNSTABLE, true, "holds"},
        {1, 1.99, 3, STATUS_OK, false, "fails"},
        {4.01, 5, 3, STATUS_OK, false, "fails"},
        {4.01, 5, 3, STATUS_OK, true, "differs"},
        {1, 2, 3, STATUS_OK, true, "inconclusive"},
        {3, 4.01, 3, STATUS_OK, false, "inconclusive"},
        {1, 5, 3, STATUS_OK, false, "inconclusive"},
        {3, 3, 2, STATUS_OK, false, "inconclusive"},
        {NAN, NAN, 3, STATUS_OK, false, "inconclusive"},
        {5, INFINITY, 3, STATUS_OK, false, "inconclusive"},
        {3, 3, 3, STATUS_NOISY, false, "inconclusive"},
        {9, 9, 3, STATUS_NOISY, false, "inconclusive"},
        {3, 3, 1, STATUS_SKIPPED, false, "untestable"},
        {3, 3, 3, STATUS_UNAVAILABLE, true, "untestable"},
        {3, 3, 3, STATUS_FAILED, false, "untestable"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = {cases[i].status, .low = cases[i].low, .high = cases[i].high,
                           .min_repetitions = cases[i].repetitions};
        const char *reason;
        Verdict verdict = verdict_judge(&outcome, &(Bounds){2, 4, cases[i].other_cpu}, &reason);
        assert_string_equal(verdict_names[verdict], cases[i].verdict);
    }
}

static void student_t_matches_the_tables(void **state) {
    (void)state;
    static const double known[][2] = {{2, 4.303}, {10, 2.228}, {11, 2.201}, {20, 2.086}, {120, 1.980}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        assert_true(fabs(stats_t((size_t)known[i][0]) - known[i][1]) < 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_cover),
        cmocka_unit_test(claims_of_one_point_and_of_a_ratio_cover),
        cmocka_unit_test(claims_of_a_mean_cover),
        cmocka_unit_test(claims_of_a_mean_cover_when_repetitions_drift),
        cmocka_unit_test(noise_on_a_flat_sweep_is_no_effect),
        cmocka_unit_test(one_slow_point_in_a_sweep_is_found),
        cmocka_unit_test(equal_repetitions_are_exact_but_for_the_calibration),
        cmocka_unit_test(too_few_repetitions_decide_nothing),
        cmocka_unit_test(the_mean_of_several_speeds_is_covered),
        cmocka_unit_test(more_repetitions_decide_a_claim_on_several_speeds),
        cmocka_unit_test(two_modes_are_shown_beside_their_mean),
        cmocka_unit_test(a_lone_outlier_counts_only_among_few_repetitions),
        cmocka_unit_test(format_1_keeps_the_likeliest_mode),
        cmocka_unit_test(modes_that_hide_inside_repetitions_are_found),
        cmocka_unit_test(in_format_1_unstable_points_count_with_their_whole_range),
        cmocka_unit_test(a_claim_takes_the_worst_status_that_it_read),
        cmocka_unit_test(a_shared_value_is_computed_once_for_each_resample),
        cmocka_unit_test(verdicts_follow_the_table),
        cmocka_unit_test(student_t_matches_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
