// llvm-mca's µops on the measured sets of ports, and the names of its ports.
#include "arch/fusion.h"
#include "base/file.h"
#include "base/text.h"
#include "notebook/tables.h"
#include "ports/labels.h"
#include "ports/model.h"
#include "ports/model_sets.h"
#include "tests/support/port_maps.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const PortMasks SKYLAKE_PORTS = {{[UNIT_ALU] = 0x63,
                                         [UNIT_MUL] = 0x02,
                                         [UNIT_SHIFT] = 0x41,
                                         [UNIT_BRANCH] = 0x41,
                                         [UNIT_LOAD] = 0x0c,
                                         [UNIT_STORE] = 0x10,
                                         [UNIT_FADD] = 0x03,
                                         [UNIT_SHUFFLE] = 0x20,
                                         [UNIT_VALU] = 0x23,
                                         [UNIT_EXTRACT] = 0x01,
                                         [UNIT_BITS] = 0x22}};

static Arena arena;
static Catalog catalog;

static void skip_unless_x86(void) {
    if (!text_equal(arch.name, "x86_64")) {
        print_message("skipped: the instructions are x86\n");
        skip();
    }
}

// The loop's µops, as in "1*p06 2*p0156", with "?" for a set that has a reason. The model's differences
// follow.
static const char *modelled(const char *uarch, const PortMasks *masks, int bits, const char *source) {
    skip_unless_x86();
    const CpuRow *row = catalog_find_uarch(&catalog, uarch);
    Error error;
    Mca mca = {.tool = model_find_tool(&arena), .cpu = row->model, .bits = bits};
    if (!mca.tool) {
        print_message("skipped: llvm-mca is not installed\n");
        skip();
    }
    PortMap map = port_map_of(masks);
    map.splits_arithmetic = text_equal(uarch, "zen3");
    labels_apply(row, MAP_USUAL, &map);
    LoopSets loop = {.source = source};
    const char *differences;
    assert_non_null(mca.scratch = scratch_create(&arena, &error));
    bool found = model_sets_find(&arena, &(ModelledCore){&mca, &map, MAP_USUAL, row->fuses},
                                 &(LoopSets *){&loop}, 1, &differences, &error);
    scratch_remove(mca.scratch);
    assert_true(found);
    Buffer text = {0};
    UnitKind sets[UNIT_COUNT];
    for (size_t i = 0, count = port_map_sets(&map, sets); i < count; i++) {
        double uops = loop.uops[sets[i]];
        assert_int_equal(!isnan(uops), !loop.reasons[sets[i]]);
        if (uops == 0)
            continue;
        buffer_separate(&text, " ");
        buffer_format(&text, "%s*%s", isnan(uops) ? "?" : arena_format(&arena, "%g", uops),
                      port_map_label(&arena, &map, sets[i]));
    }
    if (differences)
        buffer_format(&text, "; %s", differences);
    return buffer_finish(&text, &arena);
}

static const char *on_skylake(const char *source) {
    return modelled("skylake", &SKYLAKE_PORTS, 64, source);
}

static void each_uop_is_counted_once_under_its_narrowest_set(void **state) {
    (void)state;
    assert_string_equal(
        on_skylake("add %rax,%rbx\nshl $3,%rcx\nadd %rax,%rbx\nvpaddd %ymm0,%ymm1,%ymm2\nnop\n"),
        "1*p06 1*p015 2*p0156");
    assert_string_equal(modelled("skylake", &SKYLAKE_PORTS, 32, "imul (%esi),%eax\n"), "1*p1 1*p23");
}

static void two_ports_are_told_from_two_uops_on_a_set_of_both(void **state) {
    (void)state;
    assert_string_equal(on_skylake("mul %rbx\n"), "1*p1 1*p5");
    assert_string_equal(on_skylake("bextr %rax,%rbx,%rcx\n"), "1*p06 1*p15");
    assert_string_equal(on_skylake("vpmulld %ymm0,%ymm1,%ymm2\n"), "2*p01");
}

static void a_store_counts_once_and_a_divider_not_at_all(void **state) {
    (void)state;
    assert_string_equal(on_skylake("mov %rax,(%rsi)\nadd %rax,8(%rsi)\nvdivps %ymm0,%ymm1,%ymm2\n"),
                        "1*p0 1*p0156 2*p4 1*p23");
}

static const char *on_zen_3(int bits, const char *source) {
    PortMasks masks = {{[UNIT_ALU] = 0xf, [UNIT_BRANCH] = 0x11, [UNIT_LOAD] = 0xe0}};
    if (!text_equal(modelled("zen3", &masks, 64, "add (%rsi),%rax\n"), "1*ALU0123 1*AGU012")) {
        print_message("skipped: this llvm-mca has no model of Zen 3\n");
        skip();
    }
    return modelled("zen3", &masks, bits, source);
}

static void arithmetic_keeps_its_port_where_the_core_splits_it_from_the_branch(void **state) {
    (void)state;
    for (int bits = 32; bits <= 64; bits += 32)
        assert_string_equal(on_zen_3(bits, "cmp %eax,%ebx\nje target\ndec %ecx\njne target\n"),
                            "2*ALU0+BRU 1*ALU0123");
}

static void a_vector_load_counts_where_the_model_gives_it_no_address_unit(void **state) {
    (void)state;
    assert_string_equal(on_zen_3(64, "vaddps (%rsi),%ymm0,%ymm1\n"), "1*AGU012");
}

static void a_fused_pair_is_one_uop_even_across_the_end_of_the_path(void **state) {
    (void)state;
    assert_string_equal(on_skylake("jne target\ncmp (%rsi),%rax\nje target\ndec %rcx\n"), "2*p06 1*p23");
}

static void only_some_pairs_fuse(void **state) {
    (void)state;
    skip_unless_x86();
    const char *mnemonics = "cmp test add dec";
    assert_true(arch_fuses(mnemonics, "test   %eax,%eax", "js target"));
    assert_true(arch_fuses(mnemonics, "cmp    %eax,(%rsi)", "jb target"));
    assert_false(arch_fuses(mnemonics, "cmp    %eax,%ebx", "js target"));
    assert_false(arch_fuses(mnemonics, "dec    %eax", "jb target"));
    assert_false(arch_fuses(mnemonics, "add    %eax,(%rsi)", "jne target"));
    assert_false(arch_fuses(mnemonics, "cmp    (%rip),%eax", "jne target"));
    assert_false(arch_fuses(mnemonics, "xor    %eax,%ebx", "jne target"));
    assert_false(arch_fuses(mnemonics, "add    %eax,%ebx", "jmp target"));
}

static void the_uops_of_a_kind_with_no_figure_go_to_the_next_set(void **state) {
    (void)state;
    PortMasks masks = {{[UNIT_ALU] = 0x63}};
    assert_string_equal(modelled("skylake", &masks, 64, "imul %rax,%rbx\nshl $3,%rcx\nmov (%rsi),%rax\n"),
                        "2*p0156");
}

static void a_model_with_other_ports_says_so(void **state) {
    (void)state;
    PortMasks masks = {{[UNIT_ALU] = 0xf, [UNIT_SHIFT] = 0x3, [UNIT_BRANCH] = 0x1, [UNIT_STORE] = 0x30}};
    assert_string_equal(modelled("skylake", &masks, 64, "shl $3,%rcx\n"),
                        "?*branch 1*p06; branch (2 ports, not 1), store (1 port, not 2)");
}

static void an_instruction_that_is_refused_leaves_no_value(void **state) {
    (void)state;
    assert_string_equal(modelled("skylake", &(PortMasks){{[UNIT_ALU] = 0x63}}, 64, "inc %rax\nnosuch %rax\n"),
                        "?*p0156");
}

static void every_port_has_a_metric_of_its_own(void **state) {
    (void)state;
    assert_string_equal(model_metric(&arena, "LNLPPort00", false), "port_0");
    assert_string_equal(model_metric(&arena, "LNLPVPort00", false), "port_V0");
    assert_string_equal(model_metric(&arena, "SBPort23", false), "port_2_3");
    assert_string_equal(model_metric(&arena, "SPRPort10", false), "port_10");
    assert_string_equal(model_metric(&arena, "SPRPort10", true), "port_11");
    assert_string_equal(model_metric(&arena, "Zn3ALU0", false), "port_Zn3ALU0");
    assert_null(model_metric(&arena, "SKLFPDivider", false));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_uop_is_counted_once_under_its_narrowest_set),
        cmocka_unit_test(two_ports_are_told_from_two_uops_on_a_set_of_both),
        cmocka_unit_test(a_store_counts_once_and_a_divider_not_at_all),
        cmocka_unit_test(arithmetic_keeps_its_port_where_the_core_splits_it_from_the_branch),
        cmocka_unit_test(a_vector_load_counts_where_the_model_gives_it_no_address_unit),
        cmocka_unit_test(a_fused_pair_is_one_uop_even_across_the_end_of_the_path),
        cmocka_unit_test(only_some_pairs_fuse),
        cmocka_unit_test(the_uops_of_a_kind_with_no_figure_go_to_the_next_set),
        cmocka_unit_test(a_model_with_other_ports_says_so),
        cmocka_unit_test(an_instruction_that_is_refused_leaves_no_value),
        cmocka_unit_test(every_port_has_a_metric_of_its_own),
    };
    catalog = tables_load(&arena);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
