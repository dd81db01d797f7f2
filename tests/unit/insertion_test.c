// Where the probe's blockers go, and that kernels compute the same with them as without.
#include "base/text.h"
#include "code/layout.h"
#include "ports/insertion.h"
#include "worker/loader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/near.h"

enum { TRIPS = 37, CELL_BYTES = 64 };

static Arena arena;
static Map assembled;
static Data cell = {.name = "cell", .size = CELL_BYTES, .align = 4096};

static bool is_x86(void) {
    return text_equal(arch.name, "x86_64");
}

static void need_x86(void) {
    if (!is_x86()) {
        fputs("these kernels are x86 code\n", stderr);
        skip();
    }
}

typedef struct {
    ProbedLoop loop;
    const char *obstacle;
    const Blockers *blockers;
} Prepared;

// Every instruction of the loop and of its helpers is taken to run once in a trip.
static Prepared prepare(Form form, int bits, const char *setup, const char *loop, const char *helpers) {
    Kernel kernel = blockers_empty_kernel(bits);
    kernel.form = form;
    kernel.cc = "cc";
    kernel.cflags = "-O2";
    kernel.parts[PART_SETUP] = setup;
    kernel.parts[PART_LOOP] = loop;
    kernel.parts[PART_HELPERS] = helpers;
    kernel.data = &cell;
    kernel.data_count = 1;
    kernel.offset = 40;
    Program *program = NEW(&arena, Program, 1);
    Error error;
    if (!build_programs(&arena, arena_copy(&arena, &kernel, sizeof kernel), 1, program, &error))
        fail_msg("%s", error.message);
    Point point = {.listing = program->images->listing};
    for (size_t i = 0; i < point.listing.count; i++) {
        const Instruction *at = &point.listing.instructions[i];
        if (at->part != PART_SETUP)
            *PUSH(&arena, point.path.ranges, point.path.count) =
                (PathRange){at->address, at->address + at->size, 1};
    }
    Prepared prepared = {0};
    prepared.obstacle = loop_read(&arena, program, &point, &prepared.loop);
    if (!prepared.obstacle &&
        !(prepared.blockers = blockers_assemble(&arena, &assembled, &prepared.loop.registers, &error)))
        fail_msg("%s", error.message);
    return prepared;
}

static Prepared prepare_body(const char *body) {
    return prepare(FORM_BODY, 64, NULL, body, NULL);
}

static size_t first_form(UnitKind kind) {
    size_t form = 0;
    while (arch_blocker_forms[form].kind != kind)
        form++;
    return form;
}

typedef struct {
    uint64_t registers[32];
    uint8_t cell[CELL_BYTES];
} Outcome;

// Calls the program once, in this process.
static Outcome outcome_of(const Program *program) {
    Error error;
    int descriptor;
    SharedMemory *shared =
        shared_memory_create(&(JobList){program, 1, &(Passes){0}, TRACE_NOTHING, 1}, &descriptor, &error);
    assert_non_null(shared);
    Job *job = SHARED_AT(shared, Job, shared->jobs);
    if (!loader_load(shared, job))
        fail_msg("%s", job->note);
    const Image *image = program->images;
    void *context = layout_pointer(layout_context(image->base));
    arch_context_reset(context, layout_stack_pointer(image->base, 0));
    *arch_context_register(context, program->counters[0]) = TRIPS;
    if (image->entries[PART_SETUP])
        arch_context_run(context, image->entries[PART_SETUP]);
    arch_context_run(context, image->entries[PART_LOOP]);
    Outcome outcome = {0};
    for (int i = 0; i < (is_x86() ? image->bits / 4 : 29); i++)
        outcome.registers[i] = *arch_context_register(context, i) & UINT64_MAX >> (64 - image->bits);
    memcpy(outcome.cell, layout_pointer(program->data[0]), CELL_BYTES);
    loader_unload(shared, job);
    shared_memory_destroy(shared, descriptor);
    return outcome;
}

// Returns how many forms fitted.
static size_t check_every_form(Prepared prepared) {
    assert_null(prepared.obstacle);
    const BlockerRegisters *registers = &prepared.loop.registers;
    const Outcome plain = outcome_of(prepared.loop.program);
    assert_memory_not_equal(plain.cell, (uint8_t[CELL_BYTES]){0}, CELL_BYTES);
    size_t fitted = 0;
    for (size_t form = 0; form < arch_blocker_form_count; form++) {
        if (insertion_obstacle(&prepared.loop, prepared.blockers, form))
            continue;
        Program program;
        Insertion insertion = {{{form, 96}}, .placement = (unsigned)form % 3};
        assert_null(insertion_build(&arena, &prepared.loop, prepared.blockers, &insertion, &program));
        assert_near(insertion.shares->count, 96, 4);
        Outcome blocked = outcome_of(&program);
        blocked.registers[registers->destination] = plain.registers[registers->destination];
        if (*arch_blocker_setup)
            blocked.registers[registers->source] = plain.registers[registers->source];
        if (memcmp(&blocked, &plain, sizeof plain) != 0)
            fail_msg("`%s` changed the results of %s", arch_blocker_forms[form].text,
                     prepared.loop.program->kernel->parts[PART_LOOP]);
        fitted++;
    }
    return fitted;
}

static void need_every_blocker(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx") || !__builtin_cpu_supports("bmi2")) {
        fputs("this CPU lacks some of the blockers\n", stderr);
        skip();
    }
#endif
}

// The kernels have a call, an inner loop, a branch that goes both ways, flags that live across other
// instructions, addresses relative to the code, and vector work.
static void assembly_computes_the_same_with_every_blocker(void **state) {
    (void)state;
    need_every_blocker();
    static const char x86[] =
        "add dword ptr [rip + cell + 4], 7\n call f\n mov edx, 3\n 1: add rbx, rdx\n dec edx\n jnz 1b\n"
        "test bl, 4\n not r8\n jz 2f\n imul r9, rbx, 5\n 2: cmp rbx, r9\n bswap r8\n adc rsi, r8\n"
        "movq xmm15, rsi\n paddq xmm14, xmm15\n movq [rip + cell + 8], xmm14\n sub rbx, rax\n"
        "call g\n setc [rip + cell + 16]",
                      x86_helpers[] = "f: add rax, [rip + f]\n mul r11\n ret\n g: ret";
    static const char arm[] =
        "adrp x1, cell\n ldr x2, [x1]\n add x2, x2, 7\n str x2, [x1]\n bl f\n mov x3, 3\n"
        "1: add x4, x4, x3\n sub x3, x3, 1\n cbnz x3, 1b\n tbz x4, 2, 2f\n mul x5, x4, x2\n"
        "2: cmp x4, x5\n rev x6, x4\n adc x7, x7, x6\n fmov d31, x7\n add d30, d30, d31\n"
        "str d30, [x1, 8]\n adr x9, f\n ldr x10, [x9]\n add x11, x11, x10",
                      arm_helpers[] = "f: ldr x8, f\n add x12, x12, x8\n ret";
    Prepared prepared = is_x86() ? prepare(FORM_BODY, 64, "mov r11d, 3", x86, x86_helpers)
                                 : prepare(FORM_BODY, 64, NULL, arm, arm_helpers);
    assert_int_equal(check_every_form(prepared), arch_blocker_form_count);
}

static void compiled_code_computes_the_same_with_every_blocker(void **state) {
    (void)state;
    need_every_blocker();
    static const char source[] =
        "extern volatile uint64_t cell[8];\n"
        "static __attribute__((noinline)) uint64_t mix(uint64_t x) { return x * 77 ^ x >> 3; }\n"
        "void kernel(uint64_t n) { for (double d = 1; n--; d *= 1.25) {\n"
        "  if (n % 3) cell[n % 7] += mix(n); else cell[7] += (uint64_t)(int64_t)d; } }";
    assert_int_equal(check_every_form(prepare(FORM_C, 64, NULL, source, NULL)), arch_blocker_form_count);
}

static void code_of_32_bits_gets_the_blockers_that_its_registers_allow(void **state) {
    (void)state;
    need_x86();
    need_every_blocker();
    const char *one_free = "add eax, 3\n add ecx, eax\n add edx, esi\n add [cell], ecx\n add ebx, edx";
    assert_int_equal(check_every_form(prepare(FORM_BODY, 32, NULL, one_free, NULL)), arch_blocker_form_count);
    Prepared full = prepare(FORM_BODY, 32, NULL, "add eax, ebx\n add ecx, edx\n add esi, ebp", NULL);
    assert_string_equal(insertion_obstacle(&full.loop, full.blockers, first_form(UNIT_ALU)),
                        "the loop leaves no register free");
    assert_null(insertion_obstacle(&full.loop, full.blockers, first_form(UNIT_FADD)));
}

// A letter for each instruction: `-` if no blocker may go before it, `f` if only one that keeps the flags.
static const char *sites_of(const char *body) {
    Prepared prepared = prepare_body(body);
    char *letters = NEW(&arena, char, prepared.loop.count + 1);
    for (size_t i = 0; i < prepared.loop.count; i++)
        letters[i] = "-+f"[!prepared.loop.list[i].is_site ? 0 : prepared.loop.list[i].live_flags ? 2 : 1];
    return letters;
}

static void blockers_avoid_fused_pairs_and_live_flags(void **state) {
    (void)state;
    need_x86();
    assert_string_equal(sites_of("test eax, eax\n je 1f\n not ebx\n 1: neg ecx"), "+-+++-");
    assert_string_equal(sites_of("cmp eax, ebx\n not edx\n cmovl ecx, ebx\n add esi, esi"), "+ff++-");
    assert_string_equal(sites_of("cmp eax, ebx\n shl edx, cl\n sete al"), "+ff+-"); // cl may be 0
    Prepared selecting = prepare_body(".rept 6\n cmovz eax, ebx\n .endr");
    assert_true(insertion_is_uneven(&selecting.loop, selecting.blockers, first_form(UNIT_MUL)));
    assert_false(insertion_is_uneven(&selecting.loop, selecting.blockers, first_form(UNIT_ALU)));
    Prepared carried = prepare_body("adc rax, rbx");
    assert_string_equal(insertion_obstacle(&carried.loop, carried.blockers, first_form(UNIT_MUL)),
                        "the loop's flags are never free");
    assert_null(insertion_obstacle(&carried.loop, carried.blockers, first_form(UNIT_ALU)));
}

static void loops_that_a_copy_would_break_are_refused(void **state) {
    (void)state;
    need_x86();
    assert_string_equal(prepare_body("lea rax, [rip + 1f]\n jmp rax\n 1:").obstacle,
                        "it has an indirect jump");
    assert_string_equal(prepare_body("call 1f\n 1: pop rax").obstacle,
                        "it depends on the address of its own code");
    Prepared counted = prepare_body("mov ecx, 3\n 1: loop 1b");
    Program program;
    assert_string_equal(
        insertion_build(&arena, &counted.loop, counted.blockers, &(Insertion){.shares = {{0, 9}}}, &program),
        "one of its instructions cannot be moved");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assembly_computes_the_same_with_every_blocker),
        cmocka_unit_test(compiled_code_computes_the_same_with_every_blocker),
        cmocka_unit_test(code_of_32_bits_gets_the_blockers_that_its_registers_allow),
        cmocka_unit_test(blockers_avoid_fused_pairs_and_live_flags),
        cmocka_unit_test(loops_that_a_copy_would_break_are_refused),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
