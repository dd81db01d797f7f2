// The pieces of assembly from which runner/instruction/ writes the loops that time one instruction. All text
// is in the syntax of the disassembly, which on x86 is Intel's.
#pragma once

#include "arch/decode.h"

// The kernel's buffers. A memory operand points into the first; the others hold a vector each.
#define MEMORY_BUFFER "memory"
#define ZERO_BUFFER "zeros"
#define UPPER_ONE_BUFFER "upper_one"
#define FRACTION_BUFFER "fraction"
#define NEARLY_ONE_BUFFER "nearly_one"
enum { PAGE_OF_MEMORY = 4096 }; // the first buffer has three of these, and operands point into the second

// What an operand holds when the loop starts.
typedef enum {
    HOLDS_ZERO,
    HOLDS_ONE,
    HOLDS_DIVISOR,    // 1, which a chain must not change
    HOLDS_DIVIDEND,   // the largest positive integer of its width
    HOLDS_ALL_ONES,   // a mask that selects every lane
    HOLDS_FRACTION,   // floating-point elements of about 0.718
    HOLDS_NEARLY_ONE, // floating-point elements that are the largest below 1
    HOLDS_UPPER_ONE,  // on x86, a vector of two doubles: 0, and above it 1
    HOLDS_ADDRESS,
} StartValue;

// The flags and the memory operand are given kinds after those of the registers.
enum { OPERAND_FLAGS = REGISTER_KIND_COUNT, OPERAND_MEMORY };

// All the uses of one register by an instruction, or its use of the flags or of memory.
typedef struct {
    int kind; // a RegisterKind, OPERAND_FLAGS or OPERAND_MEMORY
    RegisterRole role;
    int index;
    unsigned bytes, float_bits;
    bool high_byte, read, written, merged, fixed; // as in RegisterOperand
    bool repeated;                                // the text names it more than once
    StartValue start;
    const char *name; // such as "eax", "[rsi]", "flags" or "memory"
} Operand;

typedef struct {
    const char *text; // its disassembly
    size_t bytes;
    DecodedInstruction decoded;
} ListedInstruction;

// ---- Reading the instruction

// Whether a word of the disassembly is a register that can be renamed.
bool arch_read_register(const char *word, RegisterKind *kind, int *index);
// The same part of another register: "r9d" from "eax" and 9.
const char *arch_respell_register(Arena *arena, const char *word, int index);
// If no loop can time the instruction, because it traps or uses the stack, this says why. Otherwise it is
// NULL.
const char *arch_why_untimeable(const ListedInstruction *instruction);
// If these pieces cannot make a sound loop of it, this says why. Otherwise it is NULL.
const char *arch_why_unsupported(const ListedInstruction *instruction);
// Some CPUs take an instruction that they lack for another. This is then its flag in /proc/cpuinfo; else
// NULL.
const char *arch_needed_flag(const ListedInstruction *instruction);
// The registers of a kind that its operands can become without changing its form, as a set of indexes. With
// NULL, the registers that the loop may use at all. Some are always left for the counter and the port probe.
uint32_t arch_register_pool(const ListedInstruction *instruction, RegisterKind kind);
// What to write before each copy so that it keeps the form of its address in other registers; often "".
const char *arch_copy_prefix(const ListedInstruction *instruction);
// Whether adding "+N" before the `]` of a memory operand moves its address.
extern const bool arch_can_displace;

// ---- Writing the loop

typedef struct {
    Buffer *text;
    const ListedInstruction *instruction; // the one that is timed, whose encoding the added ones must suit
    int zero, scratch;                    // spare general registers; the first holds zero
} LoopWriter;

// Gives an operand its start value, whatever it held. With `keep_flags`, the flags are left alone.
void arch_emit_start(const LoopWriter *writer, const Operand *operand, bool keep_flags);
// Stores a load's base register at the load's address, so that the load returns its own base.
void arch_emit_self_pointer(const LoopWriter *writer, int base, unsigned bytes);

// Instructions that make one operand wait for another.
typedef struct {
    const char *name; // for people, such as "vmovq"; NULL if there are no such instructions
    // Their latency is `share` times what a kernel with `latency = reference` measures. `reference` is NULL
    // if their latency cannot be measured apart from a round trip.
    const char *reference;
    double share;
} Bridge;

// From a general register or the flags to a general register, the bridge leaves the value of `to` as it is.
// Other bridges overwrite it.
Bridge arch_emit_bridge(const LoopWriter *writer, const Operand *from, const Operand *to);
// The register that arch_emit_quiet_loop_end counts in.
extern const int arch_quiet_counter;
// Counts down and goes back to the label `1`, without changing a flag.
void arch_emit_quiet_loop_end(Buffer *text);
