// Replays synthetic kernels through the real sampler and summary. survey_test.c has the recorded cores.
#include "analysis/summary.h"
#include "base/random.h"
#include "sampling/reference.h"
#include "sampling/sizing.h"
#include "scheduler/repetitions.h"
#include "scheduler/waiver.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/near.h"

static const double TICKS_PER_SECOND = 2.4e9, WIDTH = 6;
enum { OVERHEAD_TICKS = 70, ITERATIONS = 4096, REPETITIONS = 7 };

typedef struct Machine {
    double now;
    double cycles, once_cycles;     // what the kernel takes for each iteration, and once for each call
    double busy_from, busy_until;   // when a sibling thread is busy on core 0
    double busy_period, busy_share; // or else when one is busy on every core: at the start of each period
    bool ignores_sibling;
    double slow_from;   // when the clock drops by a fifth; 0 for never
    double cold_cycles; // extra, fading over the kernel's first milliseconds
    double other_mode;  // the cycles of every third repetition; 0 for none
    double jitter;
    int throttle_steps; // how far the front end is throttled; each run of the primer takes one off
    bool throttled_for_good, two_cores, quadratic;
    int core, repetition, reloads, moves;
    uint64_t calls_since_load;
    double running_seconds; // of the kernel, in this visit
    Random random;
    SamplerState sampling;
} Machine;

static bool is_busy(const Machine *machine) {
    if (machine->busy_period > 0)
        return fmod(machine->now / machine->busy_period, 1) < machine->busy_share;
    return machine->core == 0 && machine->now >= machine->busy_from && machine->now < machine->busy_until;
}

static uint64_t spend(Machine *machine, double cycles) {
    double hertz = machine->slow_from > 0 && machine->now >= machine->slow_from ? 2.4e9 : 3e9;
    double seconds = cycles / hertz * (1 + machine->jitter * random_normal(&machine->random));
    machine->now += seconds;
    return (uint64_t)llround(seconds * TICKS_PER_SECOND);
}

static double seconds(void *context) {
    return ((Machine *)context)->now;
}

static ReferenceTicks read_gate(void *context, bool before) {
    Machine *machine = context;
    const Calibration *calibration = &machine->sampling.calibration;
    (void)before;
    ReferenceTicks reading = {.chain = spend(machine, (double)calibration->calibration_cycles)};
    reading.gate = spend(machine, (double)calibration->gate_slots / WIDTH * (is_busy(machine) ? 2 : 1));
    return reading;
}

static uint64_t time_chain(void *context, Reference loop) {
    return spend(context, (double)reference_units(loop, (Timer){TICKS_PER_SECOND, 1}));
}

static uint64_t prime(void *context) {
    Machine *machine = context;
    machine->now += 1e-3;
    machine->throttle_steps -= machine->throttle_steps > 0 && !machine->throttled_for_good;
    return spend(machine,
                 (double)machine->sampling.calibration.primer_trips * (1 + 0.1 * machine->throttle_steps));
}

static bool call(void *context, uint64_t iterations, RawSample *raw) {
    Machine *machine = context;
    double cycles =
        machine->other_mode > 0 && machine->repetition % 3 == 2 ? machine->other_mode : machine->cycles;
    double start = machine->now;
    cycles *= machine->quadratic ? (double)iterations : 1;
    cycles += machine->cold_cycles * exp(-machine->running_seconds / 0.3e-3);
    cycles *= (is_busy(machine) && !machine->ignores_sibling ? 1.9 : 1) *
              (1 + 0.1 * machine->throttle_steps) * (machine->calls_since_load++ ? 1 : 5);
    raw->sample.ticks = OVERHEAD_TICKS + spend(machine, machine->once_cycles + cycles * (double)iterations);
    raw->sample.cpu = machine->core;
    machine->running_seconds += machine->now - start;
    return true;
}

static void measure_overhead(void *context, RawSample *raw) {
    (void)context;
    raw->sample.overhead_ticks = OVERHEAD_TICKS;
}

static bool move(void *context) {
    Machine *machine = context;
    machine->core ^= machine->two_cores;
    machine->moves++;
    return machine->two_cores;
}

static bool reload(void *context) {
    Machine *machine = context;
    machine->reloads++;
    machine->calls_since_load = 0;
    return true;
}

static Executor executor_of(Machine *machine) {
    return (Executor){.context = machine,
                      .seconds = seconds,
                      .read = read_gate,
                      .time = time_chain,
                      .prime = prime,
                      .call = call,
                      .measure_overhead = measure_overhead,
                      .move = move,
                      .reload = reload};
}

// Sets the sampler's state as a survey would that had found the core quiet at this width.
static void start(Machine *machine, double width, double patience_seconds) {
    SamplerState *sampling = &machine->sampling;
    *sampling =
        (SamplerState){.calibration = reference_calibration((Timer){TICKS_PER_SECOND, 1}, 3, REFERENCE_NOPS),
                       .patience.total_seconds = patience_seconds,
                       .primed_cycles = machine->throttle_steps > 0};
    sampling->calibration.gate_floor_cycles = (double)sampling->calibration.gate_slots / width;
    for (int i = 0; i < 200; i++)
        levels_add(&sampling->gate.levels, 1 / width);
    patience_begin(&sampling->patience, 1, 0);
    sampling->patience.done = 1;
}

typedef struct {
    Point point;
    Sample samples[REPETITIONS * SAMPLES_KEPT];
    uint64_t dropped[DROP_COUNT];
    WaiverEvidence evidence;
    GateWaiver waiver;
} Visited;

static void visit(Machine *machine, Visit plan, int repetitions, Visited *visited) {
    Executor executor = executor_of(machine);
    KeptSamples kept = {0};
    *visited = (Visited){.point = {.per = 1, .unroll = 1, .samples = visited->samples}};
    for (machine->repetition = 0; machine->repetition < repetitions; machine->repetition++) {
        machine->running_seconds = 0;
        machine->calls_since_load = 0;
        assert_true(sampler_visit(&executor, &machine->sampling, &plan, &kept));
        sampler_learn(&machine->sampling.calibration, &kept, &plan);
        waiver_add_visit(&visited->evidence, &kept);
        if (!plan.ungated && (plan.ungated = waiver_is_due(&visited->evidence, &visited->waiver)))
            visited->point.waiver = &visited->waiver;
        for (size_t i = 0; i < kept.count; i++) {
            kept.raw[i].sample.repetition = (uint32_t)machine->repetition;
            visited->samples[visited->point.sample_count++] = kept.raw[i].sample;
        }
    }
    for (Drop reason = 0; reason < DROP_COUNT; reason++)
        visited->dropped[reason] = kept.dropped[reason];
}

static Arena arena;

static const Estimate *summarise(const Machine *machine, Visited *visited, const char *metric) {
    Measurement measurement = {.points = &visited->point, .point_count = 1};
    summary_derive(&arena,
                   &(RunQuality){machine->sampling.calibration, .calibration_error = MIN_CALIBRATION_ERROR},
                   &measurement);
    return point_estimate(&visited->point, metric, ORIGIN_COUNT);
}

static const Estimate *measure(Machine *machine, Visited *visited) {
    visit(machine, (Visit){.iterations = ITERATIONS}, REPETITIONS, visited);
    return summarise(machine, visited, "cycles");
}

static void assert_steady(const Estimate *estimate, double value, double tolerance) {
    assert_string_equal(status_names[estimate->status], "ok");
    assert_near(estimate->value, value, value * tolerance);
}

static void a_busy_sibling_throughout_is_noisy_and_ends(void **state) {
    Machine machine = {.cycles = 10, .busy_until = INFINITY, .jitter = 0.001};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 0.5);
    const Estimate *cycles = measure(&machine, &visited);
    assert_int_equal(cycles->status, STATUS_NOISY);
    assert_near(cycles->value, 19, 0.1);
    assert_near(machine.sampling.patience.spent_seconds, 0.5, 0.001);
    assert_true(visited.dropped[DROP_BUSY] > 0);
}

static void a_busy_spell_is_waited_out_or_left(void **state) {
    (void)state;
    for (int two_cores = 0; two_cores < 2; two_cores++) {
        Machine machine = {
            .cycles = 10, .busy_from = 0.001, .busy_until = 2, .jitter = 0.001, .two_cores = two_cores};
        Visited visited;
        start(&machine, WIDTH, 10);
        assert_steady(measure(&machine, &visited), 10, 0.002);
        assert_near(machine.sampling.patience.spent_seconds, two_cores ? 0 : 2, 0.01);
        assert_int_equal(visited.samples[0].cpu, two_cores);
    }
}

static void large_data_is_not_left_at_the_first_busy_moment(void **state) {
    Machine machine = {
        .cycles = 100, .busy_period = 3.1e-3, .busy_share = 0.3, .jitter = 0.001, .two_cores = true};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    visit(&machine, (Visit){.iterations = ITERATIONS, .data_bytes = 32 << 20}, REPETITIONS, &visited);
    assert_steady(summarise(&machine, &visited, "cycles"), 100, 0.002);
    assert_int_equal(machine.moves, 0);
    assert_true(machine.now < REPETITIONS * 1.3 * MAX_WARMING_SECONDS);
}

static void warming_does_not_use_up_every_quiet_spell(void **state) {
    Machine machine = {
        .cycles = 100, .busy_period = 0.1, .busy_share = 0.7, .jitter = 0.001, .two_cores = true};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    visit(&machine, (Visit){.iterations = ITERATIONS, .data_bytes = 32 << 20}, REPETITIONS, &visited);
    assert_steady(summarise(&machine, &visited, "cycles"), 100, 0.002);
    assert_true(machine.now < REPETITIONS * 4 * machine.busy_period);
}

static void a_short_chase_is_warmed_for_some_passes_only(void **state) {
    Machine machine = {.cycles = 100, .jitter = 0.001};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    visit(&machine, (Visit){.iterations = ITERATIONS, .data_bytes = 4 << 20, .chase_trips = 2 * ITERATIONS},
          1, &visited);
    assert_in_range(machine.calls_since_load, 16, 60);
}

static void a_visit_ends_early_only_at_the_speed_that_earlier_ones_settled_at(void **state) {
    (void)state;
    for (int fading = 0; fading < 2; fading++) {
        Machine machine = {.cycles = 10, .cold_cycles = fading * 5, .jitter = 0.0005};
        Visited visited;
        start(&machine, WIDTH, 10);
        assert_steady(measure(&machine, &visited), 10, 0.004);
        assert_int_equal(visited.dropped[DROP_SETTLING] > (uint64_t)REPETITIONS * SAMPLES_KEPT, fading);
    }
}

// The core is quiet for a fifth of a millisecond at a time, so every visit meets a busy spell.
static void the_gate_is_waived_only_for_a_kernel_that_ignores_the_sibling(void **state) {
    (void)state;
    for (int ignores = 0; ignores < 2; ignores++) {
        Machine machine = {.cycles = 10,
                           .busy_period = 2e-3,
                           .busy_share = 0.9,
                           .ignores_sibling = ignores,
                           .jitter = 0.0003};
        Visited visited;
        start(&machine, WIDTH, 10);
        const Estimate *cycles = measure(&machine, &visited);
        assert_steady(cycles, 10, 0.002);
        assert_int_equal(visited.point.waiver != NULL, ignores);
        assert_int_equal(cycles->note && strstr(cycles->note, "busy core"), ignores);
        assert_int_equal(cycles->count, REPETITIONS);
    }
}

static void busy_repetitions_do_not_count_if_the_sibling_matters_after_all(void **state) {
    Machine machine = {.cycles = 10, .busy_from = 1.5e-3, .busy_until = INFINITY, .jitter = 0.0003};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    visit(&machine, (Visit){.iterations = ITERATIONS, .ungated = true}, REPETITIONS, &visited);
    visited.point.waiver = &(GateWaiver){3, 0.001, 0.001};
    assert_int_equal(summarise(&machine, &visited, "cycles")->status, STATUS_NOISY);
}

static void wide_scatter_excuses_a_small_effect_of_the_sibling(void **state) {
    (void)state;
    for (int scatters = 0; scatters < 2; scatters++) {
        WaiverEvidence evidence = {0};
        for (int i = 0; i < 6; i++) {
            double cycles = 100 + scatters * 20 * (i % 2);
            waiver_add_visit(&evidence, &(KeptSamples){.cycles = cycles, .busy_cycles = 1.02 * cycles});
        }
        assert_int_equal(waiver_is_due(&evidence, &(GateWaiver){0}), scatters);
    }
}

static void a_long_wait_yields_to_other_work(void **state) {
    Machine machine = {.cycles = 10, .busy_until = 1, .jitter = 0.001};
    Executor executor = executor_of(&machine);
    (void)state;
    start(&machine, WIDTH, 10);
    machine.sampling.may_yield = true;
    assert_false(
        sampler_visit(&executor, &machine.sampling, &(Visit){.iterations = ITERATIONS}, &(KeptSamples){0}));
    assert_true(machine.sampling.yielded);
    assert_near(machine.sampling.patience.spent_seconds, 0.02, 0.002);
}

static void the_first_point_leaves_patience_for_the_last(void **state) {
    Machine machine = {.cycles = 10, .busy_until = INFINITY};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 1);
    for (int point = 0; point <= 10; point++) {
        machine.sampling.patience.done = point / 10.0;
        measure(&machine, &visited);
        assert_near(machine.sampling.patience.spent_seconds, 0.5 + point * 0.05, 0.001);
    }
}

static void earlier_samples_turn_noisy_when_the_floor_drops(void **state) {
    Machine machine = {.cycles = 10, .busy_until = 1, .jitter = 0.001};
    Visited early, late;
    (void)state;
    start(&machine, WIDTH / 2, 10);
    assert_steady(measure(&machine, &early), 19, 0.01); // nothing yet shows that the core can do better
    machine.now = 1;
    assert_steady(measure(&machine, &late), 10, 0.002);
    assert_int_equal(summarise(&machine, &early, "cycles")->status, STATUS_NOISY);
}

static void one_measurement_leaves_patience_for_the_others(void **state) {
    enum { MEASUREMENTS = 10 };
    Machine machine = {.cycles = 10, .busy_until = INFINITY};
    Patience *patience = &machine.sampling.patience;
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 1);
    for (int later = MEASUREMENTS - 1; later >= 0; later--) {
        patience_begin(patience, 1.0 / MEASUREMENTS, (double)later / MEASUREMENTS);
        patience->done = 1;
        measure(&machine, &visited);
        double waited = patience->spent_seconds - patience->start_seconds;
        assert_true(waited >= 0.5 / MEASUREMENTS && waited < 0.31);
    }
    assert_near(patience->spent_seconds, 1, 0.001);
}

static void an_interrupt_is_no_part_of_a_mean(void **state) {
    Machine machine = {.cycles = 4, .other_mode = 5};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    double mean = measure(&machine, &visited)->value;
    visited.samples[2].ticks *= 4; // an interrupt; the sample is lowered to the kernel's slower speed
    assert_near(summarise(&machine, &visited, "cycles")->value, mean + 1.0 / 35, 0.001);
}

static void counted_cycles_have_their_own_resolution_and_say_when_they_disagree(void **state) {
    Machine machine = {.cycles = 10};
    Visited visited;
    Counter counter = {"cycles", .proven = true};
    (void)state;
    start(&machine, WIDTH, 10);
    measure(&machine, &visited);
    for (uint64_t counted = 10; counted >= 5; counted -= 5) {
        Count count = {counted * ITERATIONS + 1024, 1024};
        for (size_t i = 0; i < visited.point.sample_count; i++)
            visited.samples[i].counts = &count;
        summary_derive(
            &arena, &(RunQuality){.calibration = machine.sampling.calibration},
            &(Measurement){
                .points = &visited.point, .point_count = 1, .counters = &counter, .counter_count = 1});
        const Estimate *cycles = point_estimate(&visited.point, "cycles", ORIGIN_COUNTED);
        assert_near(cycles->high - cycles->value, 512.0 / ITERATIONS, 1e-9);
        assert_int_equal(cycles->note && strstr(cycles->note, "calibrated ones (10)"), counted == 5);
    }
}

static void a_clock_that_slows_moves_time_and_not_cycles(void **state) {
    Machine machine = {.cycles = 12, .slow_from = 0.05, .jitter = 0.0005};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    for (int point = 0; point < 20; point++) {
        assert_steady(measure(&machine, &visited), 12, 0.002);
        if (point == 0 || point == 19)
            assert_steady(summarise(&machine, &visited, "ns"), point ? 5 : 4, 0.002);
    }
}

static void a_kernel_is_left_to_settle(void **state) {
    Machine machine = {.cycles = 10, .cold_cycles = 10, .jitter = 0.0005};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    assert_steady(measure(&machine, &visited), 10, 0.005);
}

static void samples_wait_for_the_throttle_to_open(void **state) {
    Machine machine = {.cycles = 3, .throttle_steps = 15};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    assert_steady(measure(&machine, &visited), 3, 0.001);
    assert_int_equal(visited.dropped[DROP_PRIMING], 14);
}

static void a_primer_that_never_works_is_given_up(void **state) {
    Machine machine = {.cycles = 3, .throttle_steps = 1, .throttled_for_good = true};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    assert_steady(measure(&machine, &visited), 3.3, 0.001);
    assert_true(machine.sampling.primed_cycles == 0);
}

static void two_modes_are_both_shown(void **state) {
    Machine machine = {.cycles = 4, .other_mode = 5, .jitter = 0.001};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    const Estimate *cycles = measure(&machine, &visited);
    assert_int_equal(cycles->status, STATUS_UNSTABLE);
    assert_int_equal(cycles->mode_count, 2);
    assert_near(cycles->value, 30 / 7.0, 0.02);
    assert_near(cycles->modes[0].value, 4, 0.02);
    assert_near(cycles->modes[1].value, 5, 0.02);
    assert_true(cycles->low < 13 / 3.0 && cycles->high > 13 / 3.0);
}

static void equal_samples_are_no_surer_than_the_calibration(void **state) {
    Machine machine = {.cycles = 10};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    const Estimate *cycles = measure(&machine, &visited);
    assert_steady(cycles, 10, 1e-4);
    double clock = (OVERHEAD_TICKS / 2.0 + 1) / 0.8 / ITERATIONS; // at 0.8 ticks a cycle
    assert_near(cycles->high - cycles->value, hypot(10 * MIN_CALIBRATION_ERROR, clock), 1e-4);
}

static void one_repetition_has_no_interval(void **state) {
    Machine machine = {.cycles = 10, .jitter = 0.001};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    visit(&machine, (Visit){.iterations = ITERATIONS}, 1, &visited);
    const Estimate *cycles = summarise(&machine, &visited, "cycles");
    assert_steady(cycles, 10, 0.005);
    assert_true(isnan(cycles->low) && isnan(cycles->high));
}

static void a_long_kernel_keeps_few_samples_and_is_right(void **state) {
    Machine machine = {.cycles = 1e8, .jitter = 0.0005};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    visit(&machine, (Visit){.iterations = 1}, REPETITIONS, &visited);
    assert_steady(summarise(&machine, &visited, "cycles"), 1e8, 0.002);
    assert_int_equal(visited.point.sample_count, 3 * REPETITIONS);
}

static void a_first_call_is_taken_again_only_after_reloading(void **state) {
    Machine machine = {.cycles = 10, .busy_from = 40e-6, .busy_until = 0.01};
    Visited visited;
    (void)state;
    start(&machine, WIDTH, 10);
    visit(&machine, (Visit){.iterations = ITERATIONS, .call = 1}, REPETITIONS, &visited);
    assert_steady(summarise(&machine, &visited, "cycles"), 50, 0.001);
    assert_int_equal(machine.reloads, 1);
}

static void sizing_outgrows_what_a_kernel_does_once(void **state) {
    (void)state;
    const struct {
        double cycles, once_cycles;
        Sizing sizing;
        uint64_t iterations;
    } cases[] = {{1, 30, SIZING_DONE, 32768},
                 {1, 60000, SIZING_DONE, 1 << 22},
                 {3e6, 0, SIZING_DONE, 1},
                 {0, 60000, SIZING_IGNORED, MAX_ITERATIONS}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Machine machine = {
            .cycles = cases[i].cycles, .once_cycles = cases[i].once_cycles, .calls_since_load = 1};
        Executor executor = executor_of(&machine);
        Visit plan = {0};
        start(&machine, WIDTH, 10);
        assert_int_equal(sizing_choose(&executor, &machine.sampling.calibration, &plan), cases[i].sizing);
        assert_int_equal(plan.iterations, cases[i].iterations);
    }
}

static void a_size_chosen_beside_a_neighbour_is_put_right(void **state) {
    (void)state;
    for (int busy = 0; busy < 2; busy++) {
        Machine machine = {.cycles = 10, .busy_until = busy ? 0.01 : 0, .calls_since_load = 1};
        Executor executor = executor_of(&machine);
        Visit plan = {0};
        KeptSamples pilot = {0};
        start(&machine, WIDTH, 10);
        assert_int_equal(sizing_choose(&executor, &machine.sampling.calibration, &plan), SIZING_DONE);
        assert_int_equal(plan.iterations, busy ? 2048 : 4096);
        assert_true(sampler_visit(&executor, &machine.sampling, &plan, &pilot));
        sizing_revise(&machine.sampling.calibration, &pilot, &plan);
        assert_int_equal(plan.iterations, 4096);
    }
}

static void time_that_grows_with_the_square_is_noticed(void **state) {
    (void)state;
    for (int quadratic = 0; quadratic < 2; quadratic++) {
        Machine machine = {.cycles = 3, .quadratic = quadratic, .calls_since_load = 1};
        Executor executor = executor_of(&machine);
        Visit plan = {0};
        start(&machine, WIDTH, 10);
        assert_int_equal(sizing_choose(&executor, &machine.sampling.calibration, &plan), SIZING_DONE);
        assert_int_equal(plan.superlinear, quadratic);
    }
}

static void pilots_that_scatter_ask_for_more_repetitions(void **state) {
    (void)state;
    assert_int_equal(repetitions_at_first((double[]){3, 3.001, 3.002, 3, 9}, 5, 0.002, false, false), 7);
    assert_int_equal(repetitions_at_first((double[]){3, 3.03, 3.06, 3, 3.06}, 5, 0.002, false, false), 11);
    assert_int_equal(repetitions_at_first((double[]){3, 4, 3, 4, 3}, 5, 0.002, false, false), 15);
    assert_int_equal(repetitions_at_first((double[]){3, 3, 3, 3, 3}, 5, 0.002, true, false), 15);
    assert_int_equal(repetitions_at_first((double[]){3, 4, 3, 4, 3}, 5, 2, true, false), 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_sibling_throughout_is_noisy_and_ends),
        cmocka_unit_test(a_busy_spell_is_waited_out_or_left),
        cmocka_unit_test(large_data_is_not_left_at_the_first_busy_moment),
        cmocka_unit_test(warming_does_not_use_up_every_quiet_spell),
        cmocka_unit_test(a_short_chase_is_warmed_for_some_passes_only),
        cmocka_unit_test(a_visit_ends_early_only_at_the_speed_that_earlier_ones_settled_at),
        cmocka_unit_test(the_gate_is_waived_only_for_a_kernel_that_ignores_the_sibling),
        cmocka_unit_test(busy_repetitions_do_not_count_if_the_sibling_matters_after_all),
        cmocka_unit_test(wide_scatter_excuses_a_small_effect_of_the_sibling),
        cmocka_unit_test(a_long_wait_yields_to_other_work),
        cmocka_unit_test(the_first_point_leaves_patience_for_the_last),
        cmocka_unit_test(earlier_samples_turn_noisy_when_the_floor_drops),
        cmocka_unit_test(one_measurement_leaves_patience_for_the_others),
        cmocka_unit_test(an_interrupt_is_no_part_of_a_mean),
        cmocka_unit_test(counted_cycles_have_their_own_resolution_and_say_when_they_disagree),
        cmocka_unit_test(a_clock_that_slows_moves_time_and_not_cycles),
        cmocka_unit_test(a_kernel_is_left_to_settle),
        cmocka_unit_test(samples_wait_for_the_throttle_to_open),
        cmocka_unit_test(a_primer_that_never_works_is_given_up),
        cmocka_unit_test(two_modes_are_both_shown),
        cmocka_unit_test(equal_samples_are_no_surer_than_the_calibration),
        cmocka_unit_test(one_repetition_has_no_interval),
        cmocka_unit_test(a_long_kernel_keeps_few_samples_and_is_right),
        cmocka_unit_test(a_first_call_is_taken_again_only_after_reloading),
        cmocka_unit_test(sizing_outgrows_what_a_kernel_does_once),
        cmocka_unit_test(a_size_chosen_beside_a_neighbour_is_put_right),
        cmocka_unit_test(time_that_grows_with_the_square_is_noticed),
        cmocka_unit_test(pilots_that_scatter_ask_for_more_repetitions),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
