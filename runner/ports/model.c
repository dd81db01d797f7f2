// Feeds llvm-mca the instructions that ran, and names its results as metrics.
#include "ports/model.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "code/disassemble.h"
#include "ports/model_sets.h"
#include "ports/model_uops.h"
#include "records/metric.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_LLVM = 40, OLDEST_LLVM = 10, BATCH_REGIONS = 64, MAX_INSTRUCTIONS = 20000, DEEPEST_CALL = 4 };

typedef struct {
    McaRegion region;
    LoopSets sets[MAP_COUNT];
    int bits;
    bool calls, branches, too_long; // `branches`: it has more than the one that closes it
} ModelledLoop;

typedef struct {
    Arena *results, scratch;
    const char *name, *version; // the model that the script asked for, or ""; and llvm-mca's version
    const CpuRow *row;          // NULL when the script gave llvm-mca's own name
    Mca mca;
    bool swapped;                     // the model numbers ports 10 and 11 the other way round from Intel
    ModelledLoop **loops, **distinct; // `loops` has one for each point, or NULL
    size_t distinct_count;
} Modeller;

static long major_version(Arena *arena, const char *tool) {
    const char *line = process_version(arena, tool), *number = line ? strpbrk(line, "0123456789") : NULL;
    return number ? strtol(number, NULL, 10) : 0;
}

// Asking a tool for its version takes as long as a measurement, and the plain name is usually a link.
const char *model_find_tool(Arena *arena) {
    const char *plain_path = process_find(arena, "llvm-mca"), *plain = plain_path ? "llvm-mca" : NULL;
    for (int version = NEWEST_LLVM; version >= OLDEST_LLVM; version--) {
        const char *numbered = arena_format(arena, "llvm-mca-%d", version);
        const char *path = process_find(arena, numbered);
        if (path)
            return plain && !file_is_same(path, plain_path) && major_version(arena, plain) > version
                       ? plain
                       : numbered;
    }
    return plain;
}

// A call is followed by the instructions of its callee, up to the first return.
static void add_instruction(Buffer *source, ModelledLoop *loop, const Listing *listing,
                            const Instruction *instruction, int depth) {
    arch_emit_for_model(source, instruction->text);
    loop->calls |= instruction->flow == FLOW_CALL;
    const Instruction *callee = instruction->flow == FLOW_CALL && depth < DEEPEST_CALL
                                    ? listing_find(listing, instruction->target)
                                    : NULL;
    for (; callee && callee < listing->instructions + listing->count && source->length < MAX_CODE_BYTES;
         callee++) {
        add_instruction(source, loop, listing, callee, depth + 1);
        if (callee->flow == FLOW_RETURN)
            break;
    }
}

// In the next two functions, `listing` is the image's, in the syntax that llvm-mca reads.
static ModelledLoop describe_path(Arena *arena, const Image *image, const Listing *listing,
                                  const TraceSequence *sequence) {
    ModelledLoop loop = {.bits = image->bits};
    Buffer source = {0};
    for (size_t i = 0;
         i < sequence->length && !sequence->leaves_listing && sequence->indexes[i] < listing->count; i++) {
        const Instruction *instruction = &listing->instructions[sequence->indexes[i]];
        arch_emit_for_model(&source, instruction->text);
        loop.calls |= instruction->flow == FLOW_CALL;
    }
    loop.region.source = buffer_finish(&source, arena);
    return loop;
}

// For a kernel that was not traced, this takes each instruction of the loop that the listing marks.
static ModelledLoop describe_loop(Arena *arena, const Image *image, const Listing *listing) {
    ModelledLoop loop = {.bits = image->bits};
    Buffer source = {0};
    size_t count = 0, branches = 0;
    for (size_t i = 0; i < listing->count && i < image->listing.count; i++) {
        const Instruction *instruction = &image->listing.instructions[i];
        if (!instruction->hot)
            continue;
        count++;
        loop.too_long = count > MAX_INSTRUCTIONS;
        if (loop.too_long)
            continue;
        add_instruction(&source, &loop, listing, &listing->instructions[i], 0);
        branches += instruction->flow == FLOW_BRANCH ||
                    (instruction->flow == FLOW_JUMP &&
                     instruction->target != instruction->address + instruction->size);
    }
    loop.branches = branches > 1;
    loop.region.source = buffer_finish(&source, arena);
    return loop;
}

const char *model_metric(Arena *arena, const char *unit, bool swapped) {
    enum { PREFIX, DIGITS, GROUP_COUNT };
    const char *groups[GROUP_COUNT];
    if (!mca_is_port(unit))
        return NULL;
    if (!text_match(arena, unit, "^([a-z]+)Port([0-9]+)$", groups, GROUP_COUNT))
        return arena_format(arena, "port_%s", unit);
    long number = strtol(groups[DIGITS], NULL, 10);
    if (number == 23)
        return "port_2_3";
    if (swapped && (number == 10 || number == 11))
        number = 10 + 11 - number;
    return arena_format(arena, "port_%s%ld", text_ends(groups[PREFIX], "V") ? "V" : "", number);
}

static void add_figure(Modeller *modeller, Point *point, const char *metric, double value, const char *note) {
    *PUSH(modeller->results, point->modelled, point->modelled_count) =
        (Modelled){modeller->name, metric, value, note};
}

static const char *unavailable_reason(Modeller *modeller, const ModelledLoop *loop, const Point *point) {
    Arena *arena = modeller->results;
    const McaRegion *region = &loop->region;
    if (point->sequence.leaves_listing)
        return "its path goes through a library, whose code is not modelled";
    if (point->path.count && !point->sequence.length)
        return "its path is too long to model, and no short stretch of it is typical";
    if (!*region->source)
        return "no loop was found in the compiled code";
    if (loop->too_long)
        return arena_format(arena, "the loop has over %d instructions, too many to model", MAX_INSTRUCTIONS);
    bool borrowed =
        modeller->row && !region->refused && !text_starts(region->units[0].name, modeller->row->model_units);
    if (modeller->row && modeller->row->unmodelled &&
        (region->refused ? text_equal(region->refused, MCA_UNKNOWN_CPU) : borrowed))
        return arena_format(arena,
                            "LLVM has no model of %s, up to version 22; name another `model` in show.ports",
                            modeller->row->uarch);
    if (region->refused)
        return arena_format(arena, "%s (%s) %s", modeller->version, modeller->mca.cpu, region->refused);
    if (borrowed)
        return arena_format(
            arena,
            "%s has no model of %s and would use another core's; install a newer LLVM, or name a "
            "`model` in show.ports",
            modeller->version, modeller->row->uarch);
    return NULL;
}

// How many iterations, or operations, the modelled instructions stand for.
static double iterations_in(const Kernel *kernel, const Point *point) {
    return (double)kernel->unroll * kernel->per * (point->sequence.length ? point->sequence.units : 1);
}

// Without a trace, it is not known how many units of a C kernel's n one trip of its loop covers.
static void add_results(Modeller *modeller, const ModelledLoop *loop, const Kernel *kernel, Point *point) {
    Arena *arena = modeller->results;
    const char *reason = unavailable_reason(modeller, loop, point);
    if (reason) {
        add_figure(modeller, point, "ports", NAN, reason);
        return;
    }
    const TraceSequence *sequence = &point->sequence;
    bool per_trip = kernel->form == FORM_C && !sequence->length;
    double units = per_trip ? 1 : iterations_in(kernel, point);
    const char *note = arena_format(
        arena, "%s, %s%s%s", modeller->version, modeller->mca.cpu, per_trip ? "; " PER_TRIP_NOTE : "",
        loop->branches ? "; every instruction counted once, whatever the branches do" : "");
    if (sequence->is_sample)
        note = arena_format(arena, "%s; from a typical %zu instructions of the traced path", note,
                            sequence->length);
    add_figure(modeller, point, "cycles", loop->calls ? NAN : loop->region.cycles / units,
               loop->calls ? "llvm-mca takes every call for 100 cycles" : note);
    for (size_t i = 0; i < loop->region.unit_count; i++) {
        const char *metric = model_metric(arena, loop->region.units[i].name, modeller->swapped);
        if (metric)
            add_figure(modeller, point, metric, loop->region.units[i].pressure / units, note);
    }
}

// Sends the loops to llvm-mca in batches, 32-bit and 64-bit code apart.
static bool analyse_distinct(Modeller *modeller, Error *error) {
    ModelledLoop *const *loops = modeller->distinct;
    size_t count = modeller->distinct_count;
    McaRegion *batch[BATCH_REGIONS];
    for (int bits = 32; bits <= 64; bits += 32) {
        modeller->mca.bits = bits;
        for (size_t i = 0, batched = 0; i < count; i++) {
            if (loops[i]->bits == bits && *loops[i]->region.source && !loops[i]->too_long)
                batch[batched++] = &loops[i]->region;
            if (batched < BATCH_REGIONS && (i + 1 < count || !batched))
                continue;
            if (!mca_analyse(&modeller->scratch, &modeller->mca, MCA_SIMULATION, batch, batched, error))
                return false;
            batched = 0;
        }
    }
    return true;
}

static bool names_port_11(const McaRegion *region, bool in_use) {
    for (const McaUnit *unit = region->units; unit < region->units + region->unit_count; unit++)
        if (text_ends(unit->name, "Port11") && (!in_use || unit->pressure > 0))
            return true;
    return false;
}

// Intel's counters have Golden Cove's third load on port 10. Older models have it on port 11.
static bool find_swapped_ports(Modeller *modeller, Error *error) {
    bool has_port = false;
    for (size_t i = 0; i < modeller->distinct_count; i++)
        has_port |= names_port_11(&modeller->distinct[i]->region, false);
    if (!has_port)
        return true;
    modeller->mca.bits = 64;
    McaRegion load = {.source = model_uops_blocker(&modeller->scratch, UNIT_LOAD, MAP_USUAL, 64)};
    bool done = mca_analyse(&modeller->scratch, &modeller->mca, MCA_TABLES, &(McaRegion *){&load}, 1, error);
    modeller->swapped = names_port_11(&load, true);
    return done;
}

// Gives each point that has code its loop. Points that run the same instructions share one.
static bool describe_all(Modeller *modeller, const Program *programs, const Measurement *measurement,
                         Error *error) {
    Arena *arena = &modeller->scratch;
    size_t count = 0;
    Image **images = NEW(arena, Image *, measurement->point_count);
    for (size_t i = 0; i < measurement->point_count; i++)
        if (programs[i].images)
            images[count++] = programs[i].images;
    Listing *listing = NEW(arena, Listing, count);
    Map seen = {0};
    modeller->loops = NEW(arena, ModelledLoop *, measurement->point_count);
    if (!disassemble_images(arena, images, count, true, modeller->mca.scratch, listing, error))
        return false;
    for (size_t i = 0; i < measurement->point_count; i++) {
        const Point *point = &measurement->points[i];
        if (!programs[i].images)
            continue;
        ModelledLoop loop = point->path.count
                                ? describe_path(arena, programs[i].images, listing++, &point->sequence)
                                : describe_loop(arena, programs[i].images, listing++);
        void **slot = map_slot(
            arena, &seen,
            hash_text(hash_number(HASH_START, (uint64_t)loop.bits + loop.branches), loop.region.source));
        if (!*slot) {
            *slot = arena_copy(arena, &loop, sizeof loop);
            *PUSH(arena, modeller->distinct, modeller->distinct_count) = *slot;
        }
        modeller->loops[i] = *slot;
    }
    return true;
}

static Modeller modeller_of(Arena *arena, const CpuRow *row, const char *name) {
    static const char *tool, *version; // finding them takes a process or two
    static Arena lasting;
    if (!version) {
        tool = model_find_tool(&lasting);
        version = arena_format(&lasting, "llvm-mca %ld", tool ? major_version(&lasting, tool) : 0);
    }
    return (Modeller){.results = arena,
                      .name = name,
                      .version = version,
                      .row = row,
                      .mca = {.tool = tool, .cpu = row ? row->model : name}};
}

const char *model_version(void) {
    return modeller_of(NULL, NULL, "").version;
}

static bool modeller_open(Modeller *modeller, const Program *programs, const Measurement *measurement,
                          Error *error) {
    modeller->mca.scratch = scratch_create(&modeller->scratch, error);
    return modeller->mca.scratch && describe_all(modeller, programs, measurement, error);
}

static void modeller_close(Modeller *modeller) {
    if (modeller->mca.scratch)
        scratch_remove(modeller->mca.scratch);
    arena_free(&modeller->scratch);
}

bool model_points(Arena *arena, const Catalog *catalog, const CpuRow *host, const char *name,
                  const Program *programs, Measurement *measurement, Error *error) {
    Modeller modeller = modeller_of(arena, *name ? catalog_find_uarch(catalog, name) : host, name);
    const char *reason = NULL;
    if (!modeller.mca.tool)
        reason = "llvm-mca is not installed; it comes with the package llvm";
    else if (!modeller.mca.cpu || !*modeller.mca.cpu)
        reason = "llvm-mca has no model of this CPU; name a `model` in show.ports";
    if (reason) {
        for (size_t i = 0; i < measurement->point_count; i++)
            add_figure(&modeller, &measurement->points[i], "ports", NAN, reason);
        return true;
    }
    bool done = modeller_open(&modeller, programs, measurement, error) &&
                analyse_distinct(&modeller, error) && find_swapped_ports(&modeller, error);
    for (size_t i = 0; done && i < measurement->point_count; i++)
        if (modeller.loops[i])
            add_results(&modeller, modeller.loops[i], programs[i].kernel, &measurement->points[i]);
    modeller_close(&modeller);
    return done;
}

// The note of the point's modelled ports on this CPU, or NULL if it has none for an iteration.
static const char *note_of_ports(const Point *point) {
    for (const Modelled *at = point->modelled; at < point->modelled + point->modelled_count; at++)
        if (!*at->model && metric_is_port(at->metric) && !strstr(at->note, PER_TRIP_NOTE))
            return at->note;
    return NULL;
}

static void add_set_figures(Modeller *modeller, const PortMap *map, const LoopSets *loop,
                            const char *differences, double units, Point *point) {
    Arena *arena = modeller->results;
    const char *note = arena_format(arena, "%s%s%s%s", note_of_ports(point),
                                    modeller->row->fuses ? "; on the sets, a fused pair counts once" : "",
                                    differences ? "; its ports differ from the measured ones for " : "",
                                    differences ? differences : "");
    UnitKind sets[UNIT_COUNT];
    for (size_t i = 0, count = port_map_sets(map, sets); i < count; i++)
        add_figure(modeller, point, arena_format(arena, SET_PREFIX "%s", unit_names[sets[i]]),
                   loop->uops[sets[i]] / units, loop->reasons[sets[i]] ? loop->reasons[sets[i]] : note);
}

// Takes the points that have the core's kind of map, and the mode that its model is set to.
static bool add_sets_of(Modeller *modeller, const ModelledCore *core, const Program *programs,
                        Measurement *measurement, Error *error) {
    Arena *arena = &modeller->scratch;
    LoopSets **distinct = NULL;
    size_t *points = NULL, point_count = 0, count = 0;
    for (size_t i = 0; i < measurement->point_count; i++) {
        ModelledLoop *loop = modeller->loops[i];
        if (!loop || loop->bits != core->mca->bits || !note_of_ports(&measurement->points[i]) ||
            port_map_kind_of(&measurement->points[i]) != core->which)
            continue;
        *PUSH(arena, points, point_count) = i;
        if (!loop->sets[core->which].source)
            *PUSH(arena, distinct, count) = &loop->sets[core->which];
        loop->sets[core->which].source = loop->region.source;
    }
    const char *differences = NULL;
    if (count && !model_sets_find(arena, core, distinct, count, &differences, error))
        return false;
    for (size_t i = 0; i < point_count; i++) {
        Point *point = &measurement->points[points[i]];
        add_set_figures(modeller, core->map, &modeller->loops[points[i]]->sets[core->which], differences,
                        iterations_in(programs[points[i]].kernel, point), point);
    }
    return true;
}

bool model_add_sets(Arena *arena, const CpuRow *host, const Properties *info, const Program *programs,
                    Measurement *measurement, Error *error) {
    bool any = false;
    for (size_t i = 0; i < measurement->point_count; i++)
        any |= note_of_ports(&measurement->points[i]) != NULL;
    if (!any || !host)
        return true;
    Modeller modeller = modeller_of(arena, host, "");
    bool done = modeller_open(&modeller, programs, measurement, error);
    for (MapKind which = 0; done && which < MAP_COUNT; which++) {
        PortMap map;
        if (!port_map_read(&modeller.scratch, info, which, &map))
            continue;
        ModelledCore core = {&modeller.mca, &map, which, host->fuses};
        for (modeller.mca.bits = 32; done && modeller.mca.bits <= 64; modeller.mca.bits += 32)
            done = add_sets_of(&modeller, &core, programs, measurement, error);
    }
    modeller_close(&modeller);
    return done;
}
