// A kernel's loop as the probe sees it: the instructions on its traced path, how often each runs, and where
// blockers can go between them. A trip is one pass through the loop's machine code.
#pragma once

#include "arch/decode.h"
#include "code/program.h"
#include "records/port_map.h"

typedef struct {
    const Instruction *instruction;
    InstructionEffects effects;
    double executions;   // in a trip
    uint32_t live_flags; // before it
    bool is_site;        // blockers may go before it, if they leave the live flags alone
} LoopInstruction;

// The registers that blockers use; -1 where there is none.
typedef struct {
    int bits;
    int destination, source, vector_destination, vector_source;
    MapKind map;
} BlockerRegisters;

// What sets the flags for a loop's last branch back.
typedef enum { CLOSING_ARITHMETIC, CLOSING_OTHER, CLOSING_COUNT } LoopClosing;

typedef struct {
    const char *label;
    const Program *program;
    LoopInstruction *list; // all that the timed code can reach, in order of address
    size_t count;
    BlockerRegisters registers;
    double counts; // how many units of the kernel's count a trip covers
    // These are for a trip. The accesses are INFINITY if the instructions do not tell.
    double cycles, instructions, branches, calls, loads, stores;
    double updates;  // instructions that both load and store
    double extracts; // instructions that read a vector, and write a general register, the flags or memory
    // The conditional branches that directly follow a compare, or another instruction that sets their flags.
    double compare_branches, arithmetic_branches;
    LoopClosing closing;
    bool is_regular; // every trip runs the same instructions, so its branches are easy to predict
} ProbedLoop;

// Fills in the loop from a point that was measured with this program. Returns why blockers cannot go into it,
// or NULL.
const char *loop_read(Arena *arena, const Program *program, const Point *point, ProbedLoop *loop);
// Each instruction of the loop once.
Path loop_whole_path(Arena *arena, const Program *program);
// The path of a body that has no branch of its own, which need not be traced. It is empty for other kernels.
Path loop_straight_path(Arena *arena, const Program *program);
// The index in loop->list of the instruction at the address, or loop->count.
size_t loop_index_of(const ProbedLoop *loop, uint64_t address);
