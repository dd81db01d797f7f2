// Chooses the loops to probe, and scales the results from trips of a loop to iterations.
#include "ports/probe.h"

#include "code/build.h"
#include "ports/bound.h"
#include "ports/labels.h"
#include "ports/pressure.h"
#include "ports/selftest.h"
#include "scheduler/tracing.h"

#include <math.h>

// An unrolled loop is cut down to about this many cycles and instructions.
static const double SHORT_TRIP_CYCLES = 8, SHORT_TRIP_INSTRUCTIONS = 16;
enum { MAX_LOOPS = 128, MAX_DATA_BYTES = 1 << 20, MIN_FIXED_TRIPS = 256 };

// Points that differ only in their offset share one.
typedef struct {
    const char *obstacle; // why the loop is not probed at all, or NULL
    ProbedLoop loop;
    LoopPressures *probed;
    BoundTrials bound;
} DistinctLoop;

typedef struct {
    Trials *trials;
    const CoreStructure *structures;
    Map assembled;
    EmptyLoop empty[MAP_COUNT][CLOSING_COUNT]; // a map's are built when it is first needed
    LoopPressures *probed;                     // of the loops that have no obstacle
    size_t probed_count;
} Prober;

bool probe_start(Trials *trials, Arena *arena, const CpuRow *row, MapKind which, CoreStructure *structure,
                 Error *error) {
    EmptyLoop empty[CLOSING_COUNT];
    if (trials->quality.noisy_note)
        structure_fail(structure, "the run's timings are noisy");
    else if (!empty_build(trials->arena, which, empty, error) ||
             !selftest_run(trials, empty[CLOSING_ARITHMETIC].loop, empty[CLOSING_ARITHMETIC].blockers,
                           structure, error))
        return false;
    for (KindPorts *kind = structure->map.kinds; kind < structure->map.kinds + UNIT_COUNT; kind++)
        kind->unavailable = kind->unavailable ? arena_text(arena, kind->unavailable) : NULL;
    labels_apply(row, which, &structure->map);
    return true;
}

static bool is_probed(const Point *point) {
    return point->status < STATUS_SKIPPED;
}

bool probe_needs_map(const Program *programs, const Measurement *measurement, MapKind which) {
    for (size_t i = 0; i < measurement->point_count; i++)
        if (programs[i].images && is_probed(&measurement->points[i]) &&
            port_map_kind_of(&measurement->points[i]) == which)
            return true;
    return false;
}

// Equal for points that differ only in their offset. Alignment directives can turn another offset into other
// code, so the length of the listing is part of the key.
static uint64_t loop_key(const Program *program) {
    Kernel anywhere = *program->kernel;
    anywhere.offset = 0;
    return hash_number(kernel_hash(&anywhere), program->images->listing.count);
}

size_t probe_loop_count(const Program *programs, const Measurement *measurement) {
    Arena arena = {0};
    Map known = {0};
    for (size_t i = 0; i < measurement->point_count && known.count < MAX_LOOPS; i++)
        if (programs[i].images && is_probed(&measurement->points[i]))
            *map_slot(&arena, &known, loop_key(&programs[i])) = &arena; // only the keys matter
    arena_free(&arena);
    return known.count;
}

static const char *kernel_obstacle(const Program *program) {
    const Kernel *kernel = program->kernel;
    uint64_t bytes = 0;
    for (size_t i = 0; i < kernel->data_count; i++)
        bytes += kernel->data[i].size;
    if (program->executable)
        return "it is linked as a program of its own";
    if (kernel->cold || kernel->call || kernel->threads > 1 ||
        (kernel->iterations && kernel->iterations / kernel->unroll < MIN_FIXED_TRIPS))
        return "the probe needs a long, warm loop on one thread";
    return bytes > MAX_DATA_BYTES ? "its data is over 1 MiB, and blockers cannot outlast cache misses" : NULL;
}

// Rebuilds an unrolled body with fewer copies, if its trip is at least twice a short one. `program` and
// `point` then become the new one's.
static bool shorten(Trials *trials, double iteration_cycles, const Program **program, const Point **point,
                    Error *error) {
    Arena *arena = trials->arena;
    const Kernel *whole = (*program)->kernel;
    const Estimate *traced = point_estimate(*point, "instructions", ORIGIN_TRACED);
    double instructions = traced && isfinite(traced->value)
                              ? traced->value * whole->per
                              : (double)(*point)->listing.count / (double)whole->unroll;
    double copies =
        fmax(1, fmin(SHORT_TRIP_CYCLES / iteration_cycles, SHORT_TRIP_INSTRUCTIONS / instructions));
    if ((double)whole->unroll < 2 * copies)
        return true;
    Kernel *kernel = arena_copy(arena, whole, sizeof *whole);
    Program *shorter = NEW(arena, Program, 1);
    kernel->unroll = (uint64_t)copies;
    kernel->iterations = whole->iterations / kernel->unroll * kernel->unroll;
    kernel->expected_count = whole->expected_iterations % kernel->unroll ? 0 : whole->expected_count;
    kernel->expected_length = 0;
    kernel->expected_bytes = NULL;
    if (!build_programs(arena, kernel, 1, shorter, error))
        return false;
    Measurement alone = {.name = "probe", .points = NEW(arena, Point, 1), .point_count = 1};
    *alone.points =
        (Point){.unroll = kernel->unroll, .threads = 1, .per = 1, .listing = shorter->images->listing};
    *program = shorter;
    *point = alone.points;
    return loop_straight_path(arena, shorter).count ||
           (trials_measure_programs(trials, shorter, &alone, error) &&
            tracing_trace(arena, trials->scheduler, &(TraceRequest){.programs = shorter}, &alone, error));
}

static bool prepare(Prober *prober, const Program *program, const Point *point, DistinctLoop *distinct,
                    Error *error) {
    Arena *arena = prober->trials->arena;
    MapKind which = port_map_kind_of(point);
    const CoreStructure *structure = &prober->structures[which];
    double iteration_cycles = point_estimate(point, "cycles", ORIGIN_COUNT)->value * program->kernel->per;
    UnitKind sets[UNIT_COUNT];
    if (!distinct->obstacle)
        distinct->obstacle = kernel_obstacle(program);
    if (!distinct->obstacle && !port_map_sets(&structure->map, sets))
        distinct->obstacle = structure->map.kinds[UNIT_ALU].unavailable;
    if (distinct->obstacle)
        return true;
    if (!shorten(prober->trials, iteration_cycles, &program, &point, error))
        return false;
    ProbedLoop *loop = &distinct->loop;
    if ((distinct->obstacle = loop_read(arena, program, point, loop)))
        return true;
    loop->cycles = iteration_cycles * (double)program->kernel->unroll * loop->counts;
    loop->registers.map = which;
    if (!prober->empty[which]->loop && !empty_build(arena, which, prober->empty[which], error))
        return false;
    distinct->probed = &prober->probed[prober->probed_count++];
    *distinct->probed =
        (LoopPressures){loop, blockers_assemble(arena, &prober->assembled, &loop->registers, error),
                        structure, .empty = prober->empty[which]};
    return distinct->probed->blockers;
}

// How many of the point's iterations, as its metrics count them, a trip of the probed loop covers.
static double iterations_of(const ProbedLoop *loop, const Kernel *kernel) {
    return loop->counts * (double)loop->program->kernel->unroll * kernel->per;
}

// The probed loop may have fewer copies of the body than the real one, over which to spread the µops that
// close it.
static Pressure for_iteration(const DistinctLoop *distinct, const Kernel *kernel, Pressure pressure,
                              double closing) {
    if (pressure.unavailable)
        return pressure;
    double iterations = iterations_of(&distinct->loop, kernel);
    pressure = distinct->loop.is_regular ? pressure_widened_to_whole(pressure) : pressure;
    double share = (double)distinct->loop.program->kernel->unroll / (double)kernel->unroll;
    return (Pressure){fmax(0, pressure.value - closing * (1 - share)) / iterations,
                      .error = pressure.error / iterations};
}

static void add_result(Arena *arena, Point *point, const char *prefix, UnitKind kind, Pressure pressure) {
    point->probed[point->probed_count++] =
        (RangedValue){arena_format(arena, "%s%s", prefix, unit_names[kind]), pressure.value,
                      pressure.unavailable ? NAN : fmax(0, pressure.value - pressure.error),
                      pressure.value + pressure.error, pressure.unavailable};
}

static void set_results(const Prober *prober, const DistinctLoop *distinct, const Kernel *kernel,
                        Point *point) {
    Arena *arena = prober->trials->arena;
    const CoreStructure *structure = &prober->structures[port_map_kind_of(point)];
    const PortMap *map = &structure->map;
    SetPressures found, closing = {0};
    Pressure confined[UNIT_COUNT];
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        found.confined[kind] = found.own[kind] = pressure_missing(distinct->obstacle);
        closing.confined[kind].value = structure->closing[kind];
    }
    found = distinct->obstacle ? found : distinct->probed->pressures;
    solver_solve(arena, map, true, &closing);
    point->probed = NEW(arena, RangedValue, (size_t)2 * UNIT_COUNT);
    point->probed_count = 0;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        confined[kind] = for_iteration(distinct, kernel, found.confined[port_map_set_of(map, kind)],
                                       structure->closing[kind]);
        add_result(arena, point, UNIT_PREFIX, kind, confined[kind]);
    }
    UnitKind sets[UNIT_COUNT];
    for (size_t i = 0, count = port_map_sets(map, sets); i < count; i++)
        add_result(arena, point, SET_PREFIX, sets[i],
                   for_iteration(distinct, kernel, found.own[sets[i]], fmax(0, closing.own[sets[i]].value)));
    const Estimate *cycles = point_estimate(point, "cycles", ORIGIN_COUNT);
    point->bound = distinct->obstacle || cycles->status == STATUS_NOISY
                       ? NULL
                       : bound_name(prober->trials, distinct->probed, distinct->bound, confined,
                                    cycles->value, iterations_of(&distinct->loop, kernel));
}

bool probe_points(Trials *trials, const CoreStructure structures[MAP_COUNT], const Program *programs,
                  Measurement *measurement, Error *error) {
    Arena *arena = trials->arena;
    Prober prober = {trials, structures, .probed = NEW(arena, LoopPressures, MAX_LOOPS)};
    DistinctLoop **loops = NEW(arena, DistinctLoop *, measurement->point_count);
    Map known = {0};
    for (size_t i = 0; i < measurement->point_count; i++) {
        if (!programs[i].images || !is_probed(&measurement->points[i]))
            continue;
        void **slot = map_slot(arena, &known, loop_key(&programs[i]));
        if ((loops[i] = *slot))
            continue;
        DistinctLoop *distinct = *slot = loops[i] = NEW(arena, DistinctLoop, 1);
        if (prober.probed_count == MAX_LOOPS)
            distinct->obstacle = "only 128 different loops of a measurement are probed";
        if (!prepare(&prober, &programs[i], &measurement->points[i], distinct, error))
            return false;
        if (!distinct->obstacle)
            distinct->bound = bound_plan(trials, distinct->probed);
    }
    if (!pressure_measure(trials, prober.probed, prober.probed_count, error) || !trials_run(trials, error))
        return false;
    for (size_t i = 0; i < measurement->point_count; i++)
        if (loops[i])
            set_results(&prober, loops[i], programs[i].kernel, &measurement->points[i]);
    return true;
}
