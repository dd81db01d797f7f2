// AArch64: the port probe's blockers.
#include "arch/blockers.h"

#include "base/arena.h"

const BlockerForm arch_blocker_forms[] = {
    {UNIT_SLOTS, "nop", NULL},
    {UNIT_ALU, "add %D, %S, 1", NULL},
    {UNIT_MUL, "mul %d, %s, %s", NULL},
    {UNIT_SHIFT, "add %D, %S, %S, lsr 7", NULL},
    {UNIT_BRANCH, "cbnz xzr, 1f; 1:", NULL},
    {UNIT_LOAD, "ldr %D, [%P, 0x7800]", NULL},
    {UNIT_STORE, "str %S, [%P, 0x7900]", NULL},
    {UNIT_FADD, "fadd d%V, d%W, d%W", NULL},
    {UNIT_FMUL, "fmul d%V, d%W, d%W", NULL},
    {UNIT_SHUFFLE, "zip1 v%V.4s, v%W.4s, v%W.4s", NULL},
    {UNIT_VALU, "add v%V.4s, v%W.4s, v%W.4s", NULL},
    {UNIT_VSHIFT, "shl v%V.4s, v%W.4s, 3", NULL},
    {UNIT_VMUL, "mul v%V.2s, v%W.2s, v%W.2s", NULL},
    {UNIT_ALIGN, "ext v%V.16b, v%W.16b, v%W.16b, 3", NULL},
    {UNIT_EXTRACT, "fmov %d, s%W", NULL},
    {UNIT_BITS, "crc32w %d, %s, %s", NULL},
};

const size_t arch_blocker_form_count = COUNT_OF(arch_blocker_forms);
