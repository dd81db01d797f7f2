// x86-64: the port probe's blockers.
#include "arch/blockers.h"

#include "base/arena.h"

const BlockerForm arch_blocker_forms[] = {
    {UNIT_SLOTS, "nop dword ptr [%P]", NULL},
    {UNIT_ALU, "mov %d, 1", NULL},
    {UNIT_MUL, "imul %d, %s, 3", NULL},
    {UNIT_SHIFT, "rorx %d, %s, 3", NULL},
    {UNIT_BRANCH, "cmp %S, %S; {disp32} jne 1f; 1:", NULL},
    {UNIT_LOAD, "mov %D, [%P + 0x8800]", NULL},
    {UNIT_STORE, "mov [%P + 0x8900], %S", NULL},
    {UNIT_FADD, "vaddps xmm%V, xmm%W, xmm%W", "vaddps zmm%V, zmm%W, zmm%W"},
    {UNIT_FMUL, "vmulps xmm%V, xmm%W, xmm%W", "vmulps zmm%V, zmm%W, zmm%W"},
    {UNIT_SHUFFLE, "vshufps xmm%V, xmm%W, xmm%W, 0", "vshufps zmm%V, zmm%W, zmm%W, 0"},
    {UNIT_VALU, "vpaddd xmm%V, xmm%W, xmm%W", "vpaddd zmm%V, zmm%W, zmm%W"},
    {UNIT_VSHIFT, "vpslld xmm%V, xmm%W, 3", "vpslld zmm%V, zmm%W, 3"},
    {UNIT_VMUL, "vpmullw xmm%V, xmm%W, xmm%W", "vpmullw zmm%V, zmm%W, zmm%W"},
    {UNIT_ALIGN, "vpalignr xmm%V, xmm%W, xmm%W, 3", "vpalignr zmm%V, zmm%W, zmm%W, 3"},
    {UNIT_EXTRACT, "vmovd %d, xmm%W", NULL},
    {UNIT_BITS, "blsr %d, %s", NULL},
};

const size_t arch_blocker_form_count = COUNT_OF(arch_blocker_forms);
