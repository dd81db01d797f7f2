// The instructions with which the port probe occupies execution ports. Each subfolder has its own list.
#pragma once

#include <stddef.h>
#include <stdint.h>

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

typedef enum {
    BLOCKER_DEFINING,   // the first of a kind's that runs at a whole rate shows what the kind's ports are
    BLOCKER_SUBSTITUTE, // it is used only where it turns out to occupy those same ports
    BLOCKER_WIDTH,      // it shows how many ports there are, but reaches that speed only when undisturbed
    BLOCKER_JUMP,       // a taken jump, which burdens the front end
} BlockerUse;

enum { MAX_BLOCKER_FORMS = 48 };

// One way to write a blocker. It is in the assembler's default syntax for kernels, with `;` between
// instructions. D stands for a general register that the kernel does not use, S for one that it does not
// write, d and s for their low 32 bits, V and W for unused vector registers, and A for the address of a page
// that is free; each has a % before it. A blocker writes D, V, the flags and that page, and nothing else.
typedef struct {
    UnitKind kind;
    const char *text;
    const char *wide_text; // the same for 512-bit vectors, if that differs
    unsigned extra_uops;   // beyond the first, if the text has several for those ports
    BlockerUse use;
} BlockerForm;

// A kind's first form is its most typical, and it needs no other kind's ports. The others stand in for it on
// cores that lack it or cannot run it fast enough, and in loops whose flags it would disturb.
extern const BlockerForm arch_blocker_forms[];
extern const size_t arch_blocker_form_count;
// Runs once before a loop with blockers, and writes S only. "" if they need nothing.
extern const char arch_blocker_setup[];
// A `loop` that counts down with one µop for an ALU and one for a branch, however the core fuses them.
extern const char arch_blocker_loop[];

// Blockers go into a copy of the kernel's code. These write instructions of that copy to `code`, which will
// run at `address`, and return their length: at most ARCH_MOVED_BYTES, and the same at any address.
enum { ARCH_MOVED_BYTES = 16 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint64_t address; // where it was
    uint64_t target;  // where it is to go, if it is a direct branch, jump or call; else 0
    int bits;
} MovedInstruction;

// Returns 0 if the instruction cannot be moved there.
size_t arch_write_moved(uint8_t *code, uint64_t address, const MovedInstruction *moved);
size_t arch_write_jump(uint8_t *code, uint64_t address, uint64_t target);
