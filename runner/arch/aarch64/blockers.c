// AArch64: the port probe's blockers, and moving the instructions between which they go.
#include "arch/blockers.h"

#include "arch/arch.h"
#include "base/arena.h"

#include <elf.h>
#include <string.h>

const BlockerForm arch_blocker_forms[] = {
    // Some cores fuse or drop NOPs.
    {UNIT_SLOTS, .text = "nop"},
    {UNIT_SLOTS, .text = "mov %D, 0"},
    {UNIT_SLOTS, .text = "b 1f; 1:", .use = BLOCKER_JUMP},
    {UNIT_ALU, .text = "add %D, %S, 1"},
    {UNIT_MUL, .text = "mul %d, %s, %s"},
    {UNIT_SHIFT, .text = "add %D, %S, %S, lsr 7"},
    {UNIT_BRANCH, .text = "cbz %S, 1f; 1:"}, // never taken
    {UNIT_LOAD, .text = "ldr %D, [%S]"},
    {UNIT_STORE, .text = "str %S, [%S, 0x100]", .use = BLOCKER_WIDTH},
    {UNIT_STORE, .text = "str %S, [%S, 0x100]; str %S, [%S, 0x140]", .extra_uops = 1},
    {UNIT_FADD, .text = "fadd d%V, d%W, d%W"},
    {UNIT_FMUL, .text = "fmul d%V, d%W, d%W"},
    {UNIT_SHUFFLE, .text = "zip1 v%V.4s, v%W.4s, v%W.4s"},
    {UNIT_VALU, .text = "add v%V.4s, v%W.4s, v%W.4s"},
    {UNIT_VSHIFT, .text = "shl v%V.4s, v%W.4s, 3"},
    {UNIT_VMUL, .text = "mul v%V.2s, v%W.2s, v%W.2s"},
    {UNIT_ALIGN, .text = "ext v%V.16b, v%W.16b, v%W.16b, 3"},
    {UNIT_EXTRACT, .text = "fmov %d, s%W"},
    {UNIT_BITS, .text = "crc32w %d, %s, %s"},
};

_Static_assert(COUNT_OF(arch_blocker_forms) <= MAX_BLOCKER_FORMS, "too many forms");
const size_t arch_blocker_form_count = COUNT_OF(arch_blocker_forms);
const char arch_blocker_setup[] = "movz %S, (%A >> 16), lsl 16; movk %S, (%A & 0xffff)";
const char arch_blocker_loop[] = "1: sub x0, x0, 1\ncbnz x0, 1b";

size_t arch_write_jump(uint8_t *code, uint64_t address, uint64_t target) {
    const uint32_t jump = 0x14000000;
    memcpy(code, &jump, sizeof jump);
    arch_relocate(code, R_AARCH64_JUMP26, false, address, target);
    return sizeof jump;
}

static int64_t signed_field(uint32_t word, unsigned at, unsigned bits) {
    int64_t field = word >> at & ((1U << bits) - 1);
    return field >> (bits - 1) ? field - ((int64_t)1 << bits) : field;
}

// The address that an adr, an adrp or a load of a literal refers to.
static uint64_t referred_address(uint32_t word, uint32_t relocation, uint64_t address) {
    int64_t distance = 4 * signed_field(word, 5, 19);
    if (relocation != R_AARCH64_LD_PREL_LO19)
        distance += word >> 29 & 3;
    return address + (uint64_t)(relocation == R_AARCH64_ADR_PREL_PG_HI21 ? distance * 4096 : distance);
}

size_t arch_write_moved(uint8_t *code, uint64_t address, const MovedInstruction *moved) {
    static const struct {
        uint32_t mask, pattern, relocation;
    } relative[] = {
        {0x7c000000, 0x14000000, R_AARCH64_JUMP26},           // b, bl
        {0xff000000, 0x54000000, R_AARCH64_CONDBR19},         // b.cond
        {0x7e000000, 0x34000000, R_AARCH64_CONDBR19},         // cbz, cbnz
        {0x7e000000, 0x36000000, R_AARCH64_TSTBR14},          // tbz, tbnz
        {0x3b000000, 0x18000000, R_AARCH64_LD_PREL_LO19},     // ldr of a literal
        {0x9f000000, 0x10000000, R_AARCH64_ADR_PREL_LO21},    // adr
        {0x9f000000, 0x90000000, R_AARCH64_ADR_PREL_PG_HI21}, // adrp
    };
    uint32_t word;
    memcpy(&word, moved->bytes, sizeof word);
    memcpy(code, &word, sizeof word);
    for (size_t i = 0; i < COUNT_OF(relative); i++) {
        if ((word & relative[i].mask) != relative[i].pattern)
            continue;
        uint32_t relocation = relative[i].relocation;
        uint64_t target = moved->target ? moved->target : referred_address(word, relocation, moved->address);
        return arch_relocate(code, relocation, false, address, target) ? sizeof word : 0;
    }
    return sizeof word;
}
