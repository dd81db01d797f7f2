// A trip takes as long as its busiest set of ports, or its issue slots.
#include "tests/support/simulated_core.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

static const SimulatedCore *simulated_core;
static Random random_source;

static double cycles_of(const SimulatedCore *core, const double of_kind[UNIT_COUNT], unsigned other_ports) {
    unsigned masks[UNIT_COUNT + 1] = {0};
    double uops[UNIT_COUNT + 1] = {0}, slots = of_kind[UNIT_SLOTS], cycles = 0;
    size_t count = 0;
    for (UnitKind kind = UNIT_ALU; kind <= UNIT_COUNT; kind++) {
        masks[count] = kind < UNIT_COUNT ? core->ports.of[kind] : other_ports;
        uops[count] = kind < UNIT_COUNT ? of_kind[kind] + (kind == UNIT_BRANCH) : other_ports != 0;
        slots += uops[count];
        count += uops[count] > 0;
    }
    for (unsigned chosen = 1; chosen < 1U << count; chosen++) {
        unsigned ports = 0;
        double confined = 0;
        for (size_t i = 0; i < count; i++) {
            ports |= chosen >> i & 1 ? masks[i] : 0;
            confined += chosen >> i & 1 ? uops[i] : 0;
        }
        cycles = fmax(cycles, confined / __builtin_popcount(ports));
    }
    return fmax(cycles, slots / core->slots);
}

static double time_trial(const SimulatedCore *core, const Trial *trial) {
    const SimulatedLoop *loop = (const SimulatedLoop *)trial->loop;
    const BlockerShare *shares = trial->insertion.shares;
    SimulatedLoop all = *loop;
    for (const BlockerShare *share = shares; share < shares + 2; share++) {
        UnitKind own = arch_blocker_forms[share->form].kind;
        all.of_kind[own] += share->count * (own && own == core->doubled ? 2 : 1) /
                            (!share->form && core->fuses_first_nops ? 2 : 1);
    }
    const BlockerForm *form = &arch_blocker_forms[shares->form];
    bool writes_register = strstr(form->text, "%d");
    double excess = 0;
    for (UnitKind guest = 0; guest < UNIT_COUNT; guest++)
        if (writes_register || (guest != UNIT_EXTRACT && form->kind != UNIT_EXTRACT))
            excess += core->excess[form->kind][guest] * all.of_kind[guest];
    all.of_kind[form->kind] += excess;
    double cycles = cycles_of(core, all.of_kind, loop->other_ports) + loop->stall_cycles;
    if (!shares->form && core->first_nop_rate > 0)
        cycles = fmax(cycles, shares->count / core->first_nop_rate);
    return (cycles + !random_below(&random_source, 5)) * (1 + 0.0003 * random_normal(&random_source));
}

static bool run(Trials *trials, Trial *list, size_t count, Error *error) {
    (void)trials, (void)error;
    for (Trial *trial = list; trial < list + count; trial++)
        trial->cycles = time_trial(simulated_core, trial);
    return true;
}

Trials simulated_trials(Arena *arena, const SimulatedCore *core, uint64_t seed) {
    simulated_core = core;
    random_source = (Random){seed};
    return (Trials){arena, run, .quality.calibration_error = MIN_CALIBRATION_ERROR};
}

void simulated_loop_complete(const SimulatedCore *core, SimulatedLoop *simulated) {
    static LoopInstruction site = {.executions = 1, .is_site = true};
    const double *of_kind = simulated->of_kind;
    simulated->loop =
        (ProbedLoop){.list = &site,
                     .count = 1,
                     .counts = 1,
                     .cycles = cycles_of(core, of_kind, simulated->other_ports) + simulated->stall_cycles,
                     .instructions = 2 + (simulated->other_ports != 0),
                     .branches = of_kind[UNIT_BRANCH] + 1,
                     .loads = of_kind[UNIT_LOAD],
                     .stores = of_kind[UNIT_STORE],
                     .extracts = of_kind[UNIT_EXTRACT],
                     .arithmetic_branches = 1,
                     .is_regular = !simulated->varies};
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        simulated->loop.instructions += of_kind[kind];
}

const Blockers *simulated_blockers(void) {
    static BlockerCode forms[MAX_BLOCKER_FORMS];
    static const Blockers blockers = {.forms = forms};
    return &blockers;
}

const EmptyLoop *simulated_empty_loops(const SimulatedCore *core) {
    static SimulatedLoop loop;
    static EmptyLoop loops[CLOSING_COUNT];
    simulated_loop_complete(core, &loop);
    loops[CLOSING_ARITHMETIC] = loops[CLOSING_OTHER] = (EmptyLoop){&loop.loop, simulated_blockers()};
    return loops;
}
