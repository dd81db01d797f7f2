// x86-64: the port probe's blockers, and moving the instructions between which they go.
#include "arch/blockers.h"

#include "arch/decode.h"
#include "base/arena.h"

#include <string.h>

#define VECTOR(name, operands, wide_operands) .text = name " " operands, .wide_text = name " " wide_operands
#define TWO_SOURCES(name, more) VECTOR(name, "xmm%V, xmm%W, xmm%W" more, "zmm%V, zmm%W, zmm%W" more)
#define ONE_SOURCE(name, more) VECTOR(name, "xmm%V, xmm%W" more, "zmm%V, zmm%W" more)
#define MIXED(uops) .use = BLOCKER_SUBSTITUTE, .extra_uops = (uops)-1

const BlockerForm arch_blocker_forms[] = {
    // Which length of NOP fills every slot differs between cores, and some cores fuse NOPs.
    {UNIT_SLOTS, .text = ".byte 0x0f, 0x1f, 0x00"},
    {UNIT_SLOTS, .text = ".byte 0x0f, 0x1f, 0x44, 0x00, 0x00"},
    {UNIT_SLOTS, .text = ".byte 0x90"},
    {UNIT_SLOTS, .text = "vxorps xmm%V, xmm%V, xmm%V"},
    {UNIT_SLOTS, .text = "xor %d, %d"},
    {UNIT_SLOTS, .text = "jmp 1f; 1:", .use = BLOCKER_JUMP},
    {UNIT_ALU, .text = "mov %d, 1"},
    {UNIT_ALU, .text = "test %s, %s"},
    // A late result, such as a multiply's, takes its port's result bus from a µop of one cycle. The port then
    // loses that cycle, unless it has a µop to run that needs another bus or is as late.
    {UNIT_ALU, TWO_SOURCES("vpaddd", "; mov %d, 1"), MIXED(2)},
    {UNIT_ALU, .text = "imul %d, %s, 3; mov %d, 1; mov %d, 1; mov %d, 1", MIXED(4)},
    {UNIT_MUL, .text = "imul %d, %s, 3"},
    {UNIT_MUL, .text = "pdep %d, %s, %s", .use = BLOCKER_SUBSTITUTE},
    {UNIT_SHIFT, .text = "rorx %d, %s, 3"},
    {UNIT_SHIFT, .text = "bt %s, 3"},
    {UNIT_SHIFT, .text = "vrcpps xmm%V, xmm%W; rorx %d, %s, 3; rorx %d, %s, 3; rorx %d, %s, 3", MIXED(4)},
    {UNIT_SHIFT, .text = "imul %d, %s, 3; rorx %d, %s, 3", MIXED(2)},
    // The branch is never taken. Short ones are too dense for Intel's µop cache, unless a NOP parts them.
    {UNIT_BRANCH, .text = "cmp %S, %S; jne 1f; 1:"},
    {UNIT_BRANCH, .text = "cmp %S, %S; jne 1f; 1: .byte 0x0f, 0x1f, 0x00"},
    {UNIT_BRANCH, .text = "cmp %S, %S; {disp32} jne 1f; 1:"},
    {UNIT_LOAD, .text = "mov %D, [%A]"},
    // Stores reach their full rate only in a series to one cache line, which a kernel's own would interrupt.
    {UNIT_STORE, .text = "mov [%A + 0x100], %S", .use = BLOCKER_WIDTH},
    {UNIT_STORE, .text = "mov [%A + 0x100], %S; mov [%A + 0x140], %S", .extra_uops = 1},
    {UNIT_FADD, TWO_SOURCES("vaddps", "")},
    {UNIT_FMUL, TWO_SOURCES("vmulps", "")},
    {UNIT_SHUFFLE, TWO_SOURCES("vshufps", ", 0")},
    {UNIT_VALU, TWO_SOURCES("vpaddd", "")},
    {UNIT_VSHIFT, ONE_SOURCE("vpslld", ", 3")},
    {UNIT_VMUL, TWO_SOURCES("vpmullw", "")},
    {UNIT_ALIGN, TWO_SOURCES("vpalignr", ", 3")},
    {UNIT_EXTRACT, .text = "vmovd %d, xmm%W"},
    // On Zen, vector stores use the same port, and take no result bus from the ALUs.
    {UNIT_EXTRACT, .text = "vmovd [%A + 0x100], xmm%W", .use = BLOCKER_SUBSTITUTE},
    {UNIT_BITS, .text = "andn %d, %s, %s"},
};

_Static_assert(COUNT_OF(arch_blocker_forms) <= MAX_BLOCKER_FORMS, "too many forms");
const size_t arch_blocker_form_count = COUNT_OF(arch_blocker_forms);
const char arch_blocker_setup[] = "";
const char arch_blocker_loop[] = "1: sub rdi, 1\ntest rdi, rdi\njnz 1b";

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, SHORT_BRANCH = 0x70, ESCAPE = 0x0f, BRANCH = 0x80 };

// Writes the distance to `target` after the first `length` bytes.
static size_t end_with_distance(uint8_t *code, size_t length, uint64_t address, uint64_t target) {
    uint32_t distance = (uint32_t)(target - (address + length + sizeof distance));
    memcpy(code + length, &distance, sizeof distance);
    return length + sizeof distance;
}

size_t arch_write_jump(uint8_t *code, uint64_t address, uint64_t target) {
    code[0] = JUMP;
    return end_with_distance(code, 1, address, target);
}

// Each takes its form with a distance of 32 bits, and loses the prefixes that are only hints or padding.
static size_t write_transfer(uint8_t *code, uint64_t address, const MovedInstruction *moved) {
    static const uint8_t hints[] = {0x2e, 0x3e, 0xf2};
    const uint8_t *opcode = moved->bytes;
    while (memchr(hints, *opcode, sizeof hints))
        opcode++;
    if (*opcode == CALL || *opcode == JUMP || *opcode == SHORT_JUMP) {
        code[0] = *opcode == CALL ? CALL : JUMP;
        return end_with_distance(code, 1, address, moved->target);
    }
    if (*opcode != ESCAPE && (*opcode & 0xf0) != SHORT_BRANCH)
        return 0;
    code[0] = ESCAPE;
    code[1] = BRANCH | (opcode[*opcode == ESCAPE] & 0x0f);
    return end_with_distance(code, 2, address, moved->target);
}

size_t arch_write_moved(uint8_t *code, uint64_t address, const MovedInstruction *moved) {
    if (moved->target)
        return write_transfer(code, address, moved);
    unsigned relative_at = arch_effects(moved->bytes, moved->size, moved->bits).relative_at;
    memcpy(code, moved->bytes, moved->size);
    if (!relative_at)
        return moved->size;
    int32_t distance;
    memcpy(&distance, code + relative_at, sizeof distance);
    int64_t moved_distance = distance + (int64_t)(moved->address - address);
    memcpy(code + relative_at, &moved_distance, sizeof distance);
    return moved_distance == (int32_t)moved_distance ? moved->size : 0;
}
