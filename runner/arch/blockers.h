// The instructions with which the port probe occupies execution ports. Each subfolder has its own list.
#pragma once

#include <stddef.h>

// Kinds of instruction, each of which needs one µop on some set of ports. Which of them share ports is found
// by experiment. Scripts know them by unit_names, and stored runs list them in this order.
typedef enum {
    UNIT_SLOTS, // the front end's issue slots
    UNIT_ALU,
    UNIT_MUL,
    UNIT_SHIFT,
    UNIT_BRANCH,
    UNIT_LOAD,
    UNIT_STORE,
    UNIT_FADD,
    UNIT_FMUL,
    UNIT_SHUFFLE,
    UNIT_VALU,    // vector integer adds and logic
    UNIT_VSHIFT,  // vector shifts
    UNIT_VMUL,    // vector integer multiplies
    UNIT_ALIGN,   // vector moves of bytes, which some cores have fewer ports for than for shuffles
    UNIT_EXTRACT, // moves from a vector to a general register
    UNIT_BITS,    // bit-field instructions
    UNIT_COUNT
} UnitKind;

// One way to write a blocker. It is in the assembler's default syntax for kernels, with `;` between
// instructions. D and S stand for general registers that the kernel does not use, with d and s for their low
// 32 bits, V and W for such vector registers, and P for the stack pointer; each has a % before it. A blocker
// writes D, V, the flags and a few bytes far above the stack pointer, and nothing else.
typedef struct {
    UnitKind kind;
    const char *text;
    const char *wide_text; // the same for 512-bit vectors, if that differs; "" if there is no such form
} BlockerForm;

// A kind's first form is its most typical, and it needs no other kind's ports.
extern const BlockerForm arch_blocker_forms[];
extern const size_t arch_blocker_form_count;
