// All that is specific to an instruction set. Each subfolder implements the whole of this header.
// A kernel is the user's code that is measured, a tick is the unit of the hardware's clock, and a trip is one
// pass through a loop. `bits` is a kernel's mode: 64, or 32 for 32-bit x86 code.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

// The reference loops, whose instructions are known. Timed beside a kernel, they tell how long a cycle is and
// whether another hardware thread shares the core. The gate is the loop of NOPs that is used to detect such a
// thread. The primer is run between samples on cores that throttle their front end after light work.
typedef enum {
    REFERENCE_MULTIPLY,                 // a dependent chain; its latency is found by experiment
    REFERENCE_ADD,                      // a dependent chain of one cycle each
    REFERENCE_NOPS,                     // the first of three loops of NOPs, one of which becomes the gate
    REFERENCE_ALU = REFERENCE_NOPS + 3, // independent adds
    REFERENCE_TIGHT,                    // one cycle a trip, unless the front end is throttled
    REFERENCE_PRIMER,                   // as much work as fits in a cycle, with a taken branch
    REFERENCE_COUNT
} Reference;

typedef struct {
    const char *name;
    // The work in one trip: the multiplies or adds, or the issue slots of a loop of NOPs. It is 1 for the
    // tight loop and the primer.
    unsigned trip_units;
    uint64_t (*time)(uint64_t trips); // see arch_time_reference
} ReferenceLoop;

typedef struct {
    const char *name;        // as `host.arch` spells it
    uint16_t elf_machine;    // of 64-bit code
    uint16_t elf_machine_32; // 0 if there is no 32-bit mode
    const char *comment;     // starts a comment in GNU as
    const char *c_flags;     // compiler flags that keep a C kernel from needing more than the C library
    const char *llvm_triple; // for llvm-mca
    const char *far_address; // for messages: the instructions that can load any address
    unsigned instruction_alignment, stack_alignment;        // in bytes; with less, the processor faults
    unsigned known_trip_instructions, known_trip_port_uops; // of one trip of arch_known_loop
    bool trap_is_past; // SIGTRAP reports the address after its instruction
    // Indexes of general registers:
    int default_count_register; // passes the iterations to a kernel that has its own loop and names no
                                // `count`
    int stack_register;
    int argument_register; // passes the first argument to a C function
    ReferenceLoop references[REFERENCE_COUNT];
} Arch;

extern const Arch arch;

// ---- The processor

#define HYPERVISOR_HIDDEN "not exposed"

typedef struct {
    char vendor[16]; // CPUID's vendor; on Arm the implementer, such as "0x41"
    unsigned family, model, stepping;
    unsigned core_type;  // differs between the kinds of core of a hybrid CPU; 0 if the CPU does not say
    char hypervisor[16]; // empty if there is none; HYPERVISOR_HIDDEN where a program cannot tell
} CpuIdentity;

// Describes the CPU that the caller is running on.
void arch_identify(CpuIdentity *identity);

// ---- The clock, and loops of known cost

uint64_t arch_ticks(void);
// Runs a reference loop, and returns the ticks that it took, including those of reading the clock. With no
// trips, it returns only the cost of reading the clock.
uint64_t arch_time_reference(Reference loop, uint64_t trips);
// A loop with known counts, against which the counters are checked. It keeps every integer and memory port
// busy.
void arch_known_loop(uint64_t trips);
// Takes more different branches than any core remembers, so that the branch predictor forgets those of
// earlier kernels.
void arch_evict_branches(void);
// Evicts the bytes from every cache.
void arch_flush(const void *start, size_t bytes);
// Tells the core that the caller is spinning in a wait.
void arch_pause(void);

// ---- A kernel's context
// The context keeps a kernel's registers between its parts, such as its setup and its loop. It is a range of
// pages at a fixed low address, and starts with the code that switches to those registers and back.

enum { ARCH_CONTEXT_BYTES = 0x20000 };

// The x86 registers that are made ready only for the kernels that use them.
typedef struct {
    bool avx512; // the masks, or vector registers 16 to 31
    bool mmx;    // false if the kernel also has x87 instructions, since the two share their registers
} ExtraRegisters;

// `context` is ARCH_CONTEXT_BYTES of writable memory; its first page or pages become executable.
bool arch_context_create(void *context, int bits, ExtraRegisters extra);
// Zeroes every register but the stack pointer, as if a program had written the zeros, and restores the
// default floating-point modes.
void arch_context_reset(void *context, uint64_t stack_pointer);
uint64_t *arch_context_register(void *context, int index);
// Returns where the context stores the kernel's entry address. Calling the start of the context as a function
// runs the kernel from that address.
uint32_t *arch_context_entry(void *context);
// Runs the kernel from `entry` until it reaches code from arch_write_leave, and returns the ticks that it
// took.
uint64_t arch_context_run(void *context, uint64_t entry);
// The address of the instruction that a signal interrupted, from the third argument of the signal's handler.
uint64_t arch_signal_address(const void *signal_context);
// Whether that address seems to have come from a return. On x86 this reads the interrupted code's stack.
bool arch_signal_follows_return(const void *signal_context);

// ---- Machine code that the linker adds
// The first three functions write a stub of at most ARCH_STUB_BYTES to `code`, and return its length.
// `address` is where the stub will be when it runs.

enum { ARCH_STUB_BYTES = 32 };

// The stub leaves the kernel: it jumps to the context's code that stops the clock and saves the registers.
size_t arch_write_leave(uint8_t *code, uint64_t address, uint64_t context, int bits);
// The stub calls a C function with the argument register as its argument.
size_t arch_write_call(uint8_t *code, uint64_t address, uint64_t function, int bits);
// The stub jumps to the address stored at `slot`.
size_t arch_write_import(uint8_t *code, uint64_t address, uint64_t slot);
// Fills room that is never meant to run with instructions that trap.
void arch_write_traps(uint8_t *code, size_t bytes);
// Fills room with the shortest NOPs and a return, so that it can be called at any instruction's address.
void arch_write_nops(uint8_t *code, size_t bytes);

typedef enum { RELOCATION_UNKNOWN, RELOCATION_DIRECT, RELOCATION_CALL, RELOCATION_TABLE } RelocationKind;

// `type` is an ELF relocation's type. The value for a RELOCATION_TABLE is not the symbol's address, but the
// address of a slot that holds it.
RelocationKind arch_relocation_kind(uint32_t type, bool elf32);
size_t arch_relocation_bytes(uint32_t type, bool elf32);
// Patches the bytes at `code`, which will run at `address`. Returns false if the value does not fit.
bool arch_relocate(uint8_t *code, uint32_t type, bool elf32, uint64_t address, uint64_t value);

// ---- Assembly text

// SYNTAX_LISTING is pasted disassembly, with its addresses.
typedef enum { SYNTAX_INTEL, SYNTAX_ATT, SYNTAX_NASM, SYNTAX_LISTING } Syntax;

// A general register, or a part of one.
typedef struct {
    int index;
    unsigned bytes;
    unsigned shift_bits; // where the part starts: 8 for x86's ah, bh, ch and dh, and otherwise 0
} Register;

typedef uint32_t RegisterSet; // bit i stands for the general register of index i

bool arch_find_register(const char *name, int bits, Register *found);
const char *arch_register_name(int index, int bits);
// The general registers that a line of source or disassembly names. arch/decode.h has those that it uses.
RegisterSet arch_registers_named(const char *instruction);
// Chooses an unused register for the loop's counter. Returns -1 if there is none.
int arch_free_register(RegisterSet used, int bits);
// Whether the assembler would take the name for a register or an operator.
bool arch_is_reserved(const char *name);
// Adds the directives that select the syntax and the instruction set.
void arch_emit_mode(Buffer *source, Syntax syntax, int bits);
// Adds the instructions that decrement register `counter`, and branch to `label` unless it is then zero.
void arch_emit_loop_end(Buffer *source, Syntax syntax, int bits, int counter, const char *label);
// If a statement would not assemble to what it seems to say, returns the reason and a remedy; otherwise NULL.
// `symbols` holds the names of the kernel's data, separated by spaces.
const char *arch_misreading(const char *statement, Syntax syntax, int bits, const char *symbols);

// ---- Disassembly

// Where execution goes after an instruction. A branch is conditional, and FLOW_SYSTEM is a system call.
typedef enum { FLOW_NEXT, FLOW_BRANCH, FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_SYSTEM } ControlFlow;

// objdump's option for disassembly that people read or, with `for_model`, that llvm-mca reads.
const char *arch_disassembler_options(bool for_model);
// `target` is set for direct branches, jumps and calls, and is 0 otherwise.
ControlFlow arch_flow(const char *instruction, uint64_t *target);
// Adds a disassembled instruction to llvm-mca's input. Forms that llvm-mca would refuse are rewritten, and
// addresses, which it ignores, are dropped.
void arch_emit_for_model(Buffer *source, const char *instruction);

// What a disassembled instruction could be in a loop that does no work. LOOP_CONSTANT moves or stores a value
// that need not change from one trip to the next.
typedef enum { LOOP_WORK, LOOP_COUNTER, LOOP_COMPARE, LOOP_BRANCH, LOOP_CONSTANT, LOOP_ROLE_COUNT } LoopRole;

// Never gives LOOP_BRANCH, which the instruction's flow shows.
LoopRole arch_loop_role(const char *instruction);

// ---- Stepping

// What stepping needs to know of an instruction. It comes from the bytes, because a library has no listing.
typedef struct {
    ControlFlow flow;
    unsigned bytes; // 0 if it takes a disassembler to tell
    bool decides;   // where it goes depends on flags, a register or memory; false for a return
    bool repeats;   // it is a string instruction with `rep`
    bool atomic;    // it starts a sequence that a step would abort
    bool unusual;   // objdump may not list it as exactly one instruction
} DecodedFlow;

DecodedFlow arch_decode_flow(const uint8_t *code, int bits);

// Is given the address of the next instruction. If the last one was a conditional branch, `taken` says which
// way it went. Returns 0 to execute one instruction, a later address to run straight on to, or STEPPING_ENDS.
typedef uint64_t StepVisitor(void *context, uint64_t address, bool taken);
#define STEPPING_ENDS UINT64_MAX

// Like arch_context_run, but stops wherever `visit` asks. It ends the calling process, which should be a copy
// made for the purpose, when `visit` says so or when stepping fails.
_Noreturn void arch_context_step(void *context, uint64_t entry, int bits, StepVisitor *visit,
                                 void *visit_context);
