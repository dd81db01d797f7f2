// What the decoder says that instructions read and write, above all where the library needs correcting.
#include "arch/decode.h"
#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    const char *text, *bytes;
    uint32_t general_read, general_written, vectors_read, vectors_written, flags_read, flags_written;
    unsigned loads, stores, relative_at;
} Case;

enum { A = 1, C = 2, D = 4, B = 8, SP = 16, SI = 64, DI = 128, CARRY = 1, ZERO = 0x40, STATUS = 0x8d5 };
#define NZCV 0xf0000000U

static const Case x86_cases[] = {
    {"mul rbx", "\x48\xf7\xe3", A | B, A | D, .flags_written = STATUS},
    {"adc eax, ebx", "\x11\xd8", A | B, A, .flags_read = CARRY, .flags_written = STATUS},
    {"inc eax", "\xff\xc0", A, A, .flags_written = STATUS & ~CARRY},
    {"shl eax, cl", "\xd3\xe0", .general_read = A | C, .general_written = A},
    {"cmovz eax, ebx", "\x0f\x44\xc3", A | B, A, .flags_read = ZERO},
    {"mov ah, bl", "\x88\xdc", .general_read = A | B, .general_written = A},
    {"bsf eax, ebx", "\x0f\xbc\xc3", A | B, A, .flags_written = STATUS},
    {"push rax", "\x50", A | SP, SP, .stores = 1},
    {"add [rsi], eax", "\x01\x06", A | SI, .flags_written = STATUS, .loads = 1, .stores = 1},
    {"rep movsb", "\xf3\xa4", C | SI | DI, C | SI | DI, .loads = 1, .stores = 1},
    {"nop [rsi]", "\x0f\x1f\x06", .loads = 0},
    {"lea rax, [rip + 0x1010101]", "\x48\x8d\x05\x01\x01\x01\x01", 0, A, .relative_at = 3},
    {"sqrtsd xmm0, xmm1", "\xf2\x0f\x51\xc1", .vectors_read = 3, .vectors_written = 1},
    {"blendvps xmm1, xmm2", "\x66\x0f\x38\x14\xca", .vectors_read = 7, .vectors_written = 2},
    {"vaddps zmm0, zmm1, zmm2", "\x62\xf1\x74\x48\x58\xc2", .vectors_read = 6, .vectors_written = 1},
    {"vaddps zmm0{k1}, zmm1, zmm2", "\x62\xf1\x74\x49\x58\xc2", .vectors_read = 7, .vectors_written = 1},
};

static const Case arm_cases[] = {
    {"cmp x8, x1", "\x1f\x01\x01\xeb", 0x102, .flags_written = NZCV},
    {"adc x1, x8, x2", "\x01\x01\x02\x9a", 0x104, 2, .flags_read = NZCV},
    {"lsl x0, x1, 3", "\x20\xf0\x7d\xd3", .general_read = 2, .general_written = 1},
    {"movk x0, 9", "\x20\x01\x80\xf2", .general_read = 1, .general_written = 1},
    {"str x0, [x1], 24", "\x20\x84\x01\xf8", 3, 2, .stores = 1},
    {"ldp x0, x1, [x2]", "\x40\x04\x40\xa9", 4, 3, .loads = 1},
    {"fmla v0.4s, v1.4s, v2.4s", "\x20\xcc\x22\x4e", .vectors_read = 7, .vectors_written = 1},
    {"tbl v0.16b, {v1.16b, v2.16b}, v3.16b", "\x20\x20\x03\x4e", .vectors_read = 14, .vectors_written = 1},
    {"xtn2 v0.16b, v1.8h", "\x20\x28\x21\x4e", .vectors_read = 3, .vectors_written = 1},
    {"mov v1.s[1], w0", "\x01\x1c\x0c\x4e", 1, .vectors_read = 2, .vectors_written = 2},
};

static void effects_are_those_of_the_manuals(void **state) {
    bool x86 = text_equal(arch.name, "x86_64");
    const Case *cases = x86 ? x86_cases : arm_cases;
    (void)state;
    for (const Case *at = cases; at < cases + (x86 ? COUNT_OF(x86_cases) : COUNT_OF(arm_cases)); at++) {
        InstructionEffects found = arch_effects((const uint8_t *)at->bytes, strlen(at->bytes), 64);
        if (!found.known || found.general_read != at->general_read ||
            found.general_written != at->general_written || found.vectors_read != at->vectors_read ||
            found.vectors_written != at->vectors_written || found.flags_read != at->flags_read ||
            found.flags_written != at->flags_written || found.loads != at->loads ||
            found.stores != at->stores || found.relative_at != at->relative_at)
            fail_msg("%s", at->text);
    }
}

static void an_unknown_instruction_reads_everything_and_overwrites_nothing(void **state) {
    InstructionEffects found = arch_effects((const uint8_t *)"\xff\xff\xff\xff", 4, 64);
    (void)state;
    assert_false(found.known);
    assert_int_equal(found.general_read & found.vectors_read & found.flags_read, UINT32_MAX);
    assert_int_equal(found.general_written | found.vectors_written | found.flags_written, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(effects_are_those_of_the_manuals),
        cmocka_unit_test(an_unknown_instruction_reads_everything_and_overwrites_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
