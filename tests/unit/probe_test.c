// The probe on simulated cores: the maps that it finds, and what it concludes about loops.
#include "arch/arch.h"
#include "base/random.h"
#include "base/text.h"
#include "ports/pressure.h"
#include "ports/selftest.h"
#include "tests/support/simulated_core.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/near.h"

// The masks are in the order of UnitKind, from the ALUs on:
//   alu, mul, shift, branch, load, store, fadd, fmul, shuffle, valu, vshift, vmul, align, extract, bits
static const SimulatedCore ZEN_3 = {"Zen 3",
                                    {{0, 0xf, 0x2, 0x6, 0x11, 0xe0, 0x60, 0xc00, 0x300, 0x600, 0xf00, 0x600,
                                      0x900, 0x600, 0x1000, 0xf}},
                                    .slots = 6},
                           ZEN_5 = {"Zen 5",
                                    {{0, 0x3f, 0x7, 0x38, 0x38, 0x3c0, 0xc0, 0x3000, 0xc00, 0x3c00, 0x3c00,
                                      0x1800, 0x2400, 0x1800, 0xc000, 0x38}},
                                    .slots = 8,
                                    .first_nop_rate = 7.05},
                           GOLDEN_COVE = {"Golden Cove",
                                          {{0, 0x863, 0x2, 0x41, 0x41, 0x40c, 0x210, 0x22, 0x3, 0x22, 0x23,
                                            0x3, 0x3, 0x20, 0x1, 0x822}},
                                          .slots = 6},
                           NEOVERSE_V2 = {"Neoverse V2",
                                          {{0, 0xfc, 0xc0, 0xc0, 0x3, 0x700, 0x300, 0xf000, 0xf000, 0xf000,
                                            0xf000, 0xa000, 0x5000, 0xf000, 0x3000, 0x40}},
                                          .slots = 8};

static Arena arena;

static SimulatedCore ice_lake(void) {
    return (SimulatedCore){"Ice Lake", ICE_LAKE_PORTS, .slots = 5};
}

// As on the real core, the results of multiplies and extracts take cycles from the ALUs, and a vector
// multiply is sent to a port that the floating-point blockers have, although it could use another.
static SimulatedCore disturbed_zen_3(void) {
    SimulatedCore core = ZEN_3;
    core.excess[UNIT_ALU][UNIT_MUL] = core.excess[UNIT_BITS][UNIT_MUL] = 1;
    core.excess[UNIT_SHIFT][UNIT_MUL] = 1;
    core.excess[UNIT_ALU][UNIT_EXTRACT] = core.excess[UNIT_BITS][UNIT_EXTRACT] = 4;
    core.excess[UNIT_SHIFT][UNIT_EXTRACT] = 2;
    core.excess[UNIT_EXTRACT][UNIT_SHIFT] = 0.75;
    core.excess[UNIT_FADD][UNIT_VMUL] = core.excess[UNIT_FMUL][UNIT_VMUL] = 1;
    return core;
}

static CoreStructure structure_of(const SimulatedCore *core, uint64_t seed) {
    Trials trials = simulated_trials(&arena, core, seed);
    CoreStructure structure;
    Error error;
    assert_true(
        selftest_run(&trials, simulated_empty_loops(core)->loop, simulated_blockers(), &structure, &error));
    return structure;
}

static SetPressures probe(const SimulatedCore *core, const CoreStructure *structure, SimulatedLoop loop,
                          uint64_t seed) {
    Trials trials = simulated_trials(&arena, core, seed);
    simulated_loop_complete(core, &loop);
    LoopPressures probed = {&loop.loop, simulated_blockers(), structure,
                            .empty = simulated_empty_loops(core)};
    Error error;
    assert_true(pressure_measure(&trials, &probed, 1, &error));
    return probed.pressures;
}

// Sets that together fill the issue slots cannot be seen to overlap, and never limit a loop together.
static void check_map(const SimulatedCore *core, const PortMap *found) {
    const PortMap real = port_map_of(&core->ports);
    assert_int_equal(found->kinds[UNIT_SLOTS].count, core->slots);
    for (UnitKind kind = UNIT_ALU; kind < UNIT_COUNT; kind++) {
        const KindPorts *own = &found->kinds[kind], *wanted = &real.kinds[kind];
        KindSet hidden = 0;
        for (UnitKind other = 0; other < UNIT_COUNT; other++)
            hidden |=
                (KindSet)(__builtin_popcount(core->ports.of[kind] | core->ports.of[other]) >= core->slots)
                << other;
        if (own->unavailable || own->count != wanted->count || own->holds != wanted->holds ||
            own->overlaps & ~wanted->overlaps || wanted->overlaps & ~own->overlaps & ~hidden)
            fail_msg("%s, %s: %u ports, holds %x for %x, overlaps %x for %x; %s", core->name,
                     unit_names[kind], own->count, own->holds, wanted->holds, own->overlaps, wanted->overlaps,
                     own->unavailable ? own->unavailable : "");
    }
}

static void check_random_loop(const SimulatedCore *core, const CoreStructure *structure, uint64_t seed,
                              size_t *gaps) {
    Random random = {seed};
    SimulatedLoop loop = {0};
    double wanted[UNIT_COUNT] = {0};
    wanted[port_map_set_of(&structure->map, UNIT_BRANCH)] = 1;
    for (size_t left = 4 + random_below(&random, 11); left; left--) {
        UnitKind kind = (UnitKind)random_below(&random, UNIT_COUNT);
        loop.of_kind[kind]++;
        wanted[port_map_set_of(&structure->map, kind)]++;
    }
    SetPressures found = probe(core, structure, loop, seed);
    UnitKind sets[UNIT_COUNT];
    for (size_t i = 0, count = port_map_sets(&structure->map, sets); i < count; i++) {
        Pressure own = found.own[sets[i]];
        *gaps += own.unavailable != NULL;
        if (!own.unavailable && fabs(own.value - wanted[sets[i]]) > 0.25)
            fail_msg("%s, loop %d, %s: %g for %g", core->name, (int)seed, unit_names[sets[i]], own.value,
                     wanted[sets[i]]);
    }
}

static void the_maps_of_five_cores_and_their_loops_are_recovered(void **state) {
    (void)state;
    enum { SEEDS = 3, LOOPS = 12 };
    const SimulatedCore cores[] = {ZEN_3, ZEN_5, ice_lake(), GOLDEN_COVE, NEOVERSE_V2};
    for (const SimulatedCore *core = cores; core < cores + COUNT_OF(cores); core++) {
        for (uint64_t seed = 1; seed <= SEEDS; seed++) {
            CoreStructure structure = structure_of(core, seed);
            size_t gaps = 0;
            check_map(core, &structure.map);
            for (uint64_t loop = 0; loop < LOOPS; loop++)
                check_random_loop(core, &structure, seed * LOOPS + loop, &gaps);
            assert_in_range(gaps, 0, LOOPS / 2);
        }
    }
}

static void fused_nops_do_not_count_as_slots(void **state) {
    (void)state;
    SimulatedCore core = ZEN_3;
    core.fuses_first_nops = true;
    CoreStructure structure = structure_of(&core, 1);
    check_map(&core, &structure.map);
}

static void ports_as_wide_as_the_issue_get_a_reason_and_spoil_no_others(void **state) {
    (void)state;
    SimulatedCore skylake = ice_lake();
    skylake.slots = 4;
    CoreStructure structure = structure_of(&skylake, 1);
    assert_string_equal(structure.map.kinds[UNIT_ALU].unavailable,
                        "its blockers run as fast as the core issues");
    SetPressures found =
        probe(&skylake, &structure, (SimulatedLoop){.of_kind = {[UNIT_ALU] = 3, [UNIT_MUL] = 2}}, 1);
    assert_near(found.own[UNIT_MUL].value, 2, 0.1);
    assert_near(found.own[UNIT_VALU].value, 0, 0.1);
}

static void one_late_result_is_allowed_for_and_several_leave_a_gap(void **state) {
    (void)state;
    SimulatedCore core = disturbed_zen_3();
    CoreStructure structure = structure_of(&core, 1);
    SimulatedLoop loop = {.of_kind = {[UNIT_ALU] = 3, [UNIT_MUL] = 1, [UNIT_SHIFT] = 2, [UNIT_LOAD] = 1}};
    SetPressures found = probe(&core, &structure, loop, 1);
    assert_near(found.own[UNIT_SHIFT].value, 2, 0.1);
    assert_near(found.own[UNIT_ALU].value, 3, 0.1);
    loop.of_kind[UNIT_MUL] = 3;
    found = probe(&core, &structure, loop, 1);
    assert_string_equal(found.own[UNIT_SHIFT].unavailable, "its mul µops disturb the blockers");
    assert_non_null(found.own[UNIT_ALU].unavailable);
    assert_near(found.own[UNIT_MUL].value, 3, 0.1);
    assert_near(found.own[UNIT_LOAD].value, 1, 0.1);
}

static void uops_that_only_disturb_a_set_are_not_drawn_on_it(void **state) {
    (void)state;
    if (!text_equal(arch.name, "x86_64")) {
        print_message("skipped: it needs the x86 blockers that write no register\n");
        skip();
    }
    SimulatedCore core = disturbed_zen_3();
    CoreStructure structure = structure_of(&core, 1);
    check_map(&core, &structure.map);
    SimulatedLoop loop = {
        .of_kind = {[UNIT_SHIFT] = 3, [UNIT_EXTRACT] = 2, [UNIT_VMUL] = 2, [UNIT_FMUL] = 1}};
    SetPressures found = probe(&core, &structure, loop, 1);
    UnitKind sets[UNIT_COUNT];
    for (size_t i = 0, count = port_map_sets(&structure.map, sets); i < count; i++)
        assert_near(found.own[sets[i]].value, loop.of_kind[sets[i]] + (sets[i] == UNIT_BRANCH), 0.15);
}

static void a_blocker_of_two_uops_defines_no_set(void **state) {
    (void)state;
    SimulatedCore core = ZEN_3;
    core.doubled = UNIT_BITS;
    CoreStructure structure = structure_of(&core, 1);
    assert_string_equal(structure.map.kinds[UNIT_BITS].unavailable,
                        "its blocker is several µops on this core");
    assert_null(structure.map.kinds[UNIT_SHIFT].unavailable);
}

static void a_drift_of_the_clock_is_not_taken_for_uops(void **state) {
    (void)state;
    CoreStructure structure = structure_of(&ZEN_3, 1);
    structure.stretch /= 1.004;
    SetPressures found =
        probe(&ZEN_3, &structure, (SimulatedLoop){.of_kind = {[UNIT_ALU] = 9, [UNIT_LOAD] = 2}}, 1);
    assert_near(found.confined[UNIT_SLOTS].value, 12, 0.15);
    assert_near(found.own[UNIT_VALU].value, 0, 0.1);
}

// Zen 3's divides have only the port that its multiplies and its shuffles share.
static void a_uop_on_shared_ports_is_not_drawn_twice(void **state) {
    (void)state;
    CoreStructure structure = structure_of(&ZEN_3, 1);
    for (int adds = 0; adds <= 2; adds += 2) {
        SetPressures found =
            probe(&ZEN_3, &structure, (SimulatedLoop){.of_kind[UNIT_VALU] = adds, .other_ports = 0x200}, 1);
        assert_string_equal(found.own[UNIT_FMUL].unavailable,
                            "a µop has only the ports that fmul and shuffle/vshift/align share");
        assert_non_null(found.own[UNIT_SHUFFLE].unavailable);
        assert_non_null(found.own[UNIT_VALU].unavailable);
        assert_near(found.own[UNIT_BRANCH].value, 1, 0.1);
    }
}

static void a_stall_is_not_taken_for_uops(void **state) {
    (void)state;
    SimulatedCore core = ice_lake();
    CoreStructure structure = structure_of(&core, 1);
    SimulatedLoop loop = {.of_kind = {[UNIT_ALU] = 2, [UNIT_LOAD] = 1}, .stall_cycles = 3};
    assert_string_equal(probe(&core, &structure, loop, 1).own[UNIT_ALU].unavailable,
                        "the loop stalls the whole core");
    loop.varies = true;
    assert_string_equal(probe(&core, &structure, loop, 1).own[UNIT_MUL].unavailable,
                        "its branches may be mispredicted");
    loop.stall_cycles = 0;
    assert_near(probe(&core, &structure, loop, 1).own[UNIT_ALU].value, 2, 0.25);
}

static void a_set_with_no_reading_leaves_a_gap_only_where_its_uops_could_be(void **state) {
    (void)state;
    const PortMap map = port_map_of(&ICE_LAKE_PORTS);
    SetPressures pressures = {0};
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        pressures.confined[kind].error = 0.1;
    pressures.confined[UNIT_MUL] = pressure_missing("no register");
    pressures.confined[UNIT_FADD].value = pressures.confined[UNIT_VALU].value = 2;
    pressures.confined[UNIT_ALU].value = 5;
    solver_solve(&arena, &map, true, &pressures);
    assert_near(pressures.own[UNIT_MUL].value, 0, 0); // port 1 is among the shuffles' ports, which read none
    assert_near(pressures.own[UNIT_FADD].value, 2, 0);
    pressures.confined[UNIT_SHUFFLE].value = 1;
    solver_solve(&arena, &map, true, &pressures);
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        if (1U << kind & (1U << UNIT_MUL | 1U << UNIT_FADD | 1U << UNIT_SHUFFLE | 1U << UNIT_VALU))
            assert_non_null(pressures.own[kind].unavailable);
    assert_near(pressures.own[UNIT_SHIFT].value, 0, 0);
}

static void a_count_that_must_be_whole_keeps_its_reading_within_its_interval(void **state) {
    (void)state;
    Pressure little = pressure_widened_to_whole((Pressure){0.3, .error = 0.1}),
             near = pressure_widened_to_whole((Pressure){2.7, .error = 0.1}),
             far = pressure_widened_to_whole((Pressure){0.45, .error = 0.1});
    assert_true(little.value == 0 && little.error >= 0.3);
    assert_true(near.value == 2.7 && near.error >= 0.3);
    assert_true(far.value == 0.45 && far.error == 0.1);
}

static void a_structure_is_read_back_as_it_was_written(void **state) {
    (void)state;
    SimulatedCore core = disturbed_zen_3();
    CoreStructure written = structure_of(&core, 1), read;
    Properties info = {0};
    structure_write(&arena, &info, MAP_WIDE, &written);
    structure_read(&arena, &info, MAP_USUAL, &read);
    assert_false(read.known);
    structure_read(&arena, &info, MAP_WIDE, &read);
    assert_true(read.known);
    check_map(&core, &read.map);
    assert_memory_equal(read.unions, written.unions, sizeof read.unions);
    assert_memory_equal(read.closing, written.closing, sizeof read.closing);
    for (size_t form = 0; form < arch_blocker_form_count; form++)
        assert_near(read.forms[form].excess[UNIT_MUL], written.forms[form].excess[UNIT_MUL], 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_maps_of_five_cores_and_their_loops_are_recovered),
        cmocka_unit_test(fused_nops_do_not_count_as_slots),
        cmocka_unit_test(ports_as_wide_as_the_issue_get_a_reason_and_spoil_no_others),
        cmocka_unit_test(one_late_result_is_allowed_for_and_several_leave_a_gap),
        cmocka_unit_test(uops_that_only_disturb_a_set_are_not_drawn_on_it),
        cmocka_unit_test(a_blocker_of_two_uops_defines_no_set),
        cmocka_unit_test(a_drift_of_the_clock_is_not_taken_for_uops),
        cmocka_unit_test(a_uop_on_shared_ports_is_not_drawn_twice),
        cmocka_unit_test(a_stall_is_not_taken_for_uops),
        cmocka_unit_test(a_set_with_no_reading_leaves_a_gap_only_where_its_uops_could_be),
        cmocka_unit_test(a_count_that_must_be_whole_keeps_its_reading_within_its_interval),
        cmocka_unit_test(a_structure_is_read_back_as_it_was_written),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
