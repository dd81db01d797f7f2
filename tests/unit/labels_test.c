// The vendors' names for sets of ports, which are used only where the measurement agrees with them.
#include "base/buffer.h"
#include "notebook/tables.h"
#include "ports/labels.h"
#include "tests/support/port_maps.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static Arena arena;
static Catalog catalog;

static const char *labels_of(const char *uarch, MapKind which, const PortMasks *masks) {
    PortMap map = port_map_of(masks);
    labels_apply(uarch ? catalog_find_uarch(&catalog, uarch) : NULL, which, &map);
    UnitKind sets[UNIT_COUNT];
    Buffer labels = {0};
    for (size_t i = 0, count = port_map_sets(&map, sets); i < count; i++) {
        buffer_separate(&labels, " ");
        buffer_text(&labels, port_map_label(&arena, &map, sets[i]));
    }
    return buffer_finish(&labels, &arena);
}

static void a_core_that_agrees_has_every_label(void **state) {
    (void)state;
    assert_string_equal(labels_of("icelake-sp", MAP_USUAL, &ICE_LAKE_PORTS),
                        "p1 p5 p0 p06 p15 p01 p015 p0156 p23 p49");
}

static void a_core_without_a_table_has_the_names_of_its_kinds(void **state) {
    (void)state;
    PortMasks masks = {{[UNIT_ALU] = 0xf, [UNIT_SHIFT] = 0x3, [UNIT_BRANCH] = 0x3}};
    assert_string_equal(labels_of(NULL, MAP_USUAL, &masks), "shift/branch alu");
    assert_string_equal(labels_of("gracemont", MAP_USUAL, &masks), "shift/branch alu");
}

static void another_count_costs_one_label(void **state) {
    (void)state;
    PortMasks masks = ICE_LAKE_PORTS;
    masks.of[UNIT_STORE] = 0x10;
    assert_string_equal(labels_of("icelake-sp", MAP_USUAL, &masks),
                        "p1 p5 p0 p06 p15 p01 p015 p0156 store p23");
}

static void another_relation_costs_the_label_that_disagrees_most(void **state) {
    (void)state;
    PortMasks masks = ICE_LAKE_PORTS;
    masks.of[UNIT_EXTRACT] = 0x400;
    assert_string_equal(labels_of("icelake-sp", MAP_USUAL, &masks),
                        "p1 p5 extract p06 p15 p01 p015 p0156 p23 p49");
}

static void two_sets_that_disagree_only_with_each_other_both_lose(void **state) {
    (void)state;
    PortMasks apart = {{[UNIT_SHIFT] = 0x3, [UNIT_FADD] = 0xc, [UNIT_LOAD] = 0x30}};
    assert_string_equal(labels_of("skylake", MAP_USUAL, &apart), "shift fadd p23");
}

static void the_kinds_of_one_set_must_agree(void **state) {
    (void)state;
    PortMasks masks = {{[UNIT_ALU] = 0xf, [UNIT_MUL] = 0x1, [UNIT_ALIGN] = 0x1}};
    assert_string_equal(labels_of("skylake", MAP_USUAL, &masks), "mul/align p0156");
}

static void wide_code_has_its_own_names_with_one_multiplier_or_two(void **state) {
    (void)state;
    PortMasks masks = {{[UNIT_FMUL] = 0x21, [UNIT_SHUFFLE] = 0x20, [UNIT_VALU] = 0x21, [UNIT_LOAD] = 0xc}};
    assert_string_equal(labels_of("icelake-sp", MAP_WIDE, &masks), "p5 p05 p23");
    masks.of[UNIT_FMUL] = 0x1;
    assert_string_equal(labels_of("icelake-sp", MAP_WIDE, &masks), "p0 p5 p05 p23");
}

static void each_vendor_has_its_spelling(void **state) {
    (void)state;
    PortMasks golden_cove = {{[UNIT_ALU] = 0x1f, [UNIT_LOAD] = 0xe0}},
              lion_cove = {{[UNIT_ALU] = 0x3f, [UNIT_FADD] = 0xc0, [UNIT_LOAD] = 0x700}},
              zen3 = {{[UNIT_ALU] = 0xf, [UNIT_SHIFT] = 0x6, [UNIT_BRANCH] = 0x11}},
              v2 = {{[UNIT_ALU] = 0x3f, [UNIT_MUL] = 0x30}};
    assert_string_equal(labels_of("sapphire-rapids", MAP_USUAL, &golden_cove), "p0156B p23A");
    assert_string_equal(labels_of("lunar-lake", MAP_USUAL, &lion_cove), "V23 p012345 p20.21.22");
    assert_string_equal(labels_of("zen3", MAP_USUAL, &zen3), "ALU12 ALU0+BRU ALU0123");
    assert_string_equal(labels_of("neoverse-v2", MAP_USUAL, &v2), "M01 S0123+M01");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_core_that_agrees_has_every_label),
        cmocka_unit_test(a_core_without_a_table_has_the_names_of_its_kinds),
        cmocka_unit_test(another_count_costs_one_label),
        cmocka_unit_test(another_relation_costs_the_label_that_disagrees_most),
        cmocka_unit_test(two_sets_that_disagree_only_with_each_other_both_lose),
        cmocka_unit_test(the_kinds_of_one_set_must_agree),
        cmocka_unit_test(wide_code_has_its_own_names_with_one_multiplier_or_two),
        cmocka_unit_test(each_vendor_has_its_spelling),
    };
    catalog = tables_load(&arena);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
