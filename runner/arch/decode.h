// What an instruction reads and writes, from its bytes. The decoder is Zydis on x86 and Capstone on AArch64.
#pragma once

#include "arch/arch.h"

#include <stddef.h>

// ---- Operand by operand

// REGISTER_OTHER is any register of the x87 unit, of the system, or of an extension that has its own.
typedef enum {
    REGISTER_GENERAL,
    REGISTER_VECTOR,
    REGISTER_MASK,
    REGISTER_MMX,
    REGISTER_OTHER,
    REGISTER_KIND_COUNT
} RegisterKind;

typedef enum { ROLE_VALUE, ROLE_BASE, ROLE_INDEX } RegisterRole; // the last two are parts of an address

// One use of a register. The flags, the instruction pointer and Arm's zero register are never listed.
typedef struct {
    RegisterKind kind;
    RegisterRole role;
    int index;
    unsigned bytes;      // of the register as it is named: 4 for eax, 32 for ymm0
    unsigned float_bits; // the width of its floating-point elements, or 0 if it has none
    bool high_byte;      // x86's ah, bh, ch or dh
    bool read, written;  // a register that keeps some of its old bits counts as read too
    bool merged;         // that is the only reason why it is read
    bool fixed;          // the instruction can use no other register in its place
    char name[8];
} RegisterOperand;

enum { MAX_REGISTER_OPERANDS = 24 };

typedef struct {
    bool known; // if not, nothing else is filled in
    RegisterOperand registers[MAX_REGISTER_OPERANDS];
    size_t register_count;
    // These are as in InstructionEffects.
    uint32_t flags_read, flags_written;
    bool changes_flags, many_accesses;
    unsigned loads, stores, relative_at;
    uint32_t flags_defined; // those that it may compute from its inputs
    bool privileged;        // only the operating system may run it
    const char *extension;  // the decoder's name for its part of the instruction set, or NULL
    // The memory operand, also of an instruction that only computes its address:
    bool has_address;
    unsigned memory_bytes, memory_float_bits, scale;
    int64_t displacement;
} DecodedInstruction;

// `size` must be the instruction's length. If the decoder finds another, the instruction is not known.
DecodedInstruction arch_decode(const uint8_t *bytes, size_t size, int bits);

// ---- As sets

typedef struct {
    // If the decoder does not know the instruction, it is taken to read every register and flag, and to
    // overwrite none.
    bool known;
    // A register that is written only in part or only sometimes is in both sets. A system call reads the
    // registers that Linux takes its arguments from.
    RegisterSet general_read, general_written;
    uint32_t vectors_read, vectors_written;
    // The status flags, at their bits in RFLAGS or NZCV. A flag is written if it is surely overwritten or
    // left undefined, so not by a shift by cl.
    uint32_t flags_read, flags_written;
    bool changes_flags; // it may change a status flag
    unsigned loads,
        stores;         // memory operands, implicit ones included; none for lea or nop, a load for a prefetch
    bool many_accesses; // an operand stands for several accesses, as in a gather, `rep movsb` or xsave
    unsigned relative_at; // on x86, the offset of the 32-bit displacement of an address from rip; else 0
} InstructionEffects;

InstructionEffects arch_effects(const uint8_t *bytes, size_t size, int bits);
// The general registers that an instruction names or uses implicitly. `text` is its disassembly.
RegisterSet arch_registers_used(const uint8_t *bytes, size_t size, int bits, const char *text);

// The general registers that an instruction which the decoder does not know may use without naming them.
extern const RegisterSet arch_unnamed_registers;
