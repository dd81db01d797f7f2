// A loop of one instruction while it is being written: which register each operand has, and the text so far.
#pragma once

#include "instruction/form.h"
#include "records/generated.h"

typedef struct {
    Arena *arena;
    const InstructionForm *form;
    uint32_t taken[REGISTER_KIND_COUNT];
    int indexes[MAX_OPERANDS]; // each operand's register in the copy that is written next
    Buffer setup, code, note;
    LoopWriter writer; // adds to `code`
    unsigned copies;
} LoopDraft;

// Gives each operand a register, which is the one that was written if that can be. `reserved` is a set of
// general registers to stay out of. Returns false if there are too few.
bool draft_start(LoopDraft *draft, Arena *arena, const InstructionForm *form, RegisterSet reserved);
// Takes one more register that the operand could have. Returns -1 if there is none.
int draft_take(LoopDraft *draft, int operand);
// The operand in its present register.
Operand draft_operand(const LoopDraft *draft, int operand);
// Has the setup give the operand's start value to the register of that index.
void draft_prepare(LoopDraft *draft, int operand, int index);
// Adds the instruction with its operands in their present registers.
void draft_add_copy(LoopDraft *draft);
// How many copies a loop needs so that no chain runs through the memory that they change; else 1.
unsigned draft_copies_for_memory(const InstructionForm *form);
// Adds a remark to the loop's note.
void draft_remark(LoopDraft *draft, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Moves the text into `loop`, and adds the remarks that apply to every loop of this instruction.
void draft_finish(LoopDraft *draft, GeneratedLoop *loop);
