// llvm-mca's tables spread each µop evenly over its ports, so `p1 + p5` looks like `2*p15`. Its bound on a
// block's throughput tells them apart: among enough blockers of one kind, that bound counts the µops on
// exactly the blockers' ports.
#include "ports/model_uops.h"

#include "arch/arch.h"
#include "base/text.h"
#include "ports/blockers.h"

#include <math.h>
#include <string.h>

enum { MAX_COLUMNS = 64 };

static const double ROUNDING = 0.03; // the tables have two decimals

// Whether an instruction has µops on exactly the ports of a kind.
typedef struct {
    McaRegion region;
    size_t instruction;
    UnitKind kind;
    double blockers;
} Query;

typedef struct {
    Arena *arena;
    McaRegion blockers[UNIT_COUNT], *tables; // `tables` has a region for each instruction
    ModelPorts *ports;
    PortMask memory; // the ports of loads and stores
    Query *queries;
    size_t query_count;
} Splitter;

// The last instruction of the form: one before it only sets the flags for a branch.
static const char *last_instruction(Arena *arena, const char *form) {
    const char *last = "";
    char *rest = arena_text(arena, form);
    for (char *statement; (statement = strsep(&rest, ";"));)
        if (!text_ends(text_trim(statement), ":"))
            last = text_trim(statement);
    return *last == '{' ? strchr(last, '}') + 1 : last;
}

const char *model_uops_blocker(Arena *arena, UnitKind kind, MapKind which, int bits) {
    const BlockerForm *form = arch_blocker_forms, *end = form + arch_blocker_form_count;
    while (form < end && form->kind != kind)
        form++;
    const char *text = form == end ? "" : which == MAP_WIDE && form->wide_text ? form->wide_text : form->text;
    if (!*text)
        return "";
    Buffer source = {0};
    // Not the first register: a load into eax has a short form, which LLVM's models take for an ALU's µop.
    const BlockerRegisters registers = {bits, 1, 2, 0, 1, which};
    arch_emit_mode(&source, SYNTAX_INTEL, bits);
    buffer_format(&source, "%s\n1:\n", blockers_text(arena, last_instruction(arena, text), &registers));
    arch_emit_mode(&source, SYNTAX_ATT, bits);
    return buffer_finish(&source, arena);
}

static unsigned count_ports(PortMask ports) {
    return (unsigned)__builtin_popcountll(ports);
}

// The columns in use. Those that are not ports, such as dividers, are among them only if `all` is set.
static PortMask used_by(const McaRegion *region, bool all) {
    PortMask used = 0;
    for (size_t i = 0; i < region->unit_count && i < MAX_COLUMNS; i++)
        if (region->units[i].pressure > ROUNDING && (all || mca_is_port(region->units[i].name)))
            used |= (PortMask)1 << i;
    return used;
}

typedef struct {
    double sum, least, most;
} Pressures;

static Pressures pressures_on(const McaRegion *region, PortMask ports) {
    Pressures found = {.least = INFINITY};
    for (size_t i = 0; i < region->unit_count && i < MAX_COLUMNS; i++) {
        double pressure = region->units[i].pressure;
        if (ports >> i & 1)
            found =
                (Pressures){found.sum + pressure, fmin(found.least, pressure), fmax(found.most, pressure)};
    }
    return found;
}

static void read_blockers(Splitter *splitter) {
    for (UnitKind kind = UNIT_SLOTS + 1; kind < UNIT_COUNT; kind++) {
        const McaRegion *blocker = &splitter->blockers[kind];
        PortMask used = used_by(blocker, false);
        Pressures pressures = pressures_on(blocker, used);
        if (used && (kind == UNIT_LOAD || kind == UNIT_STORE)) {
            splitter->memory |= used;
            splitter->ports->counts[kind] = (unsigned)round(1 / pressures_on(blocker, UINT64_MAX).most);
        } else if (used && pressures.most - pressures.least < ROUNDING) {
            splitter->ports->masks[kind] = used;
            splitter->ports->counts[kind] = count_ports(used);
        }
    }
}

// How many of the blocker would put this pressure on the columns; 0 if it uses none of them.
static double copies_of(const McaRegion *blocker, PortMask columns, double pressure) {
    double each = pressures_on(blocker, columns).sum;
    return each > 0 ? fmax(0, round(pressure / each)) : 0;
}

// Loads and stores are known by the units that only they need. Where a model has no such unit, or does not
// give it to a vector's load or store, they are known by the ports for addresses.
static void count_memory(const Splitter *splitter, const McaRegion *table, InstructionUops *uops) {
    const McaRegion *load = &splitter->blockers[UNIT_LOAD], *store = &splitter->blockers[UNIT_STORE];
    PortMask addressing = used_by(load, false), loading = used_by(load, true) & ~used_by(store, true),
             storing = used_by(store, true) & ~used_by(load, true);
    double addresses = pressures_on(table, addressing).sum, stored = pressures_on(table, storing).sum;
    if (stored > 0 || (table->only_stores && addresses > 0))
        uops->stores = fmax(1, copies_of(store, storing, stored));
    if (!table->only_stores)
        uops->loads =
            fmax(copies_of(load, loading, pressures_on(table, loading).sum),
                 copies_of(load, addressing, addresses - uops->stores * pressures_on(store, addressing).sum));
}

static bool is_first_with_its_ports(const ModelPorts *ports, UnitKind kind) {
    for (UnitKind other = 0; other < kind; other++)
        if (ports->masks[other] == ports->masks[kind])
            return false;
    return ports->masks[kind];
}

static double most_that_fit(const McaRegion *table, PortMask ports) {
    return floor((pressures_on(table, ports).least + ROUNDING) * count_ports(ports));
}

// An instruction with one µop needs no query.
static void add_queries(Splitter *splitter, size_t index) {
    const McaRegion *table = &splitter->tables[index];
    if (pressures_on(table, used_by(table, false) & ~splitter->memory).sum < 1.5)
        return;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        PortMask ports = splitter->ports->masks[kind];
        if (!is_first_with_its_ports(splitter->ports, kind) || most_that_fit(table, ports) < 1)
            continue;
        double blockers = ceil(pressures_on(table, UINT64_MAX).most + 1) * count_ports(ports);
        const char *source = arena_format(splitter->arena, "%s.rept %.0f\n%s.endr\n", table->source, blockers,
                                          splitter->blockers[kind].source);
        *PUSH(splitter->arena, splitter->queries, splitter->query_count) =
            (Query){{.source = source}, index, kind, blockers};
    }
}

// Moves µops from the instruction's table to its groups.
static void take(Arena *arena, McaRegion *table, InstructionUops *uops, UopGroup group) {
    *PUSH(arena, uops->groups, uops->group_count) = group;
    for (size_t i = 0; i < table->unit_count && i < MAX_COLUMNS; i++)
        if (group.ports >> i & 1)
            table->units[i].pressure -= group.count / count_ports(group.ports);
}

static void take_answer(Splitter *splitter, const Query *query, InstructionUops *uops) {
    McaRegion *table = &splitter->tables[query->instruction];
    PortMask ports = splitter->ports->masks[query->kind];
    double blocker_uops = round(pressures_on(&splitter->blockers[query->kind], ports).sum);
    double own = round(query->region.throughput_cycles * count_ports(ports) - query->blockers * blocker_uops);
    own = fmin(own, most_that_fit(table, ports));
    uops->refused |= query->region.refused != NULL;
    if (own > 0)
        take(splitter->arena, table, uops, (UopGroup){ports, own});
}

// What is left is taken from the busiest ports down: all of their µops if those are a whole number, and
// otherwise their excess over the next ports.
static void take_rest(const Splitter *splitter, McaRegion *table, InstructionUops *uops) {
    for (PortMask left; (left = used_by(table, false) & ~splitter->memory);) {
        double most = pressures_on(table, left).most;
        PortMask busiest = 0;
        for (size_t i = 0; i < MAX_COLUMNS; i++)
            if (left >> i & 1 && table->units[i].pressure > most - ROUNDING)
                busiest |= (PortMask)1 << i;
        double all = pressures_on(table, busiest).sum, width = count_ports(busiest);
        double count = all > 0.5 && fabs(all - round(all)) < ROUNDING * width
                           ? round(all)
                           : all - pressures_on(table, left & ~busiest).most * width;
        take(splitter->arena, table, uops, (UopGroup){busiest, count});
    }
}

static bool read_tables(Splitter *splitter, const Mca *mca, MapKind which, size_t count, Error *error) {
    Arena *arena = splitter->arena;
    McaRegion *blockers[UNIT_COUNT], **tables = NEW(arena, McaRegion *, count);
    size_t blocker_count = 0;
    for (UnitKind kind = UNIT_SLOTS + 1; kind < UNIT_COUNT; kind++) {
        splitter->blockers[kind].source = model_uops_blocker(arena, kind, which, mca->bits);
        if (*splitter->blockers[kind].source)
            blockers[blocker_count++] = &splitter->blockers[kind];
    }
    for (size_t i = 0; i < count; i++)
        tables[i] = &splitter->tables[i];
    return mca_analyse(arena, mca, MCA_TABLES, blockers, blocker_count, error) &&
           mca_analyse(arena, mca, MCA_TABLES, tables, count, error);
}

bool model_uops_find(Arena *arena, const Mca *mca, MapKind which, InstructionUops *const *instructions,
                     size_t count, ModelPorts *ports, Error *error) {
    Splitter splitter = {.arena = arena, .tables = NEW(arena, McaRegion, count), .ports = ports};
    *ports = (ModelPorts){0};
    for (size_t i = 0; i < count; i++)
        splitter.tables[i].source = arena_format(arena, "%s\n", instructions[i]->text);
    if (!read_tables(&splitter, mca, which, count, error))
        return false;
    read_blockers(&splitter);
    for (size_t i = 0; i < count; i++) {
        instructions[i]->refused = splitter.tables[i].refused;
        count_memory(&splitter, &splitter.tables[i], instructions[i]);
        add_queries(&splitter, i);
    }
    McaRegion **regions = NEW(arena, McaRegion *, splitter.query_count);
    for (size_t i = 0; i < splitter.query_count; i++)
        regions[i] = &splitter.queries[i].region;
    if (!mca_analyse(arena, mca, MCA_THROUGHPUT, regions, splitter.query_count, error))
        return false;
    for (size_t i = 0; i < splitter.query_count; i++)
        take_answer(&splitter, &splitter.queries[i], instructions[splitter.queries[i].instruction]);
    for (size_t i = 0; i < count; i++)
        take_rest(&splitter, &splitter.tables[i], instructions[i]);
    return true;
}
