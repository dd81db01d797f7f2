// One instruction as its operands, with a text in which each can be renamed.
#pragma once

#include "arch/chains.h"
#include "records/kernel.h"

enum { MAX_OPERANDS = MAX_REGISTER_OPERANDS + 2, NO_OPERAND = -1 };

// A stretch of the disassembly: the name of an operand's register, or the text between two such names.
typedef struct {
    const char *text;
    int operand; // or NO_OPERAND
} TextPiece;

typedef struct {
    ListedInstruction listed;
    const char *unsupported; // why no loop is written for it, or NULL; it then has no operands
    Operand operands[MAX_OPERANDS];
    int operand_count;
    TextPiece *pieces;
    size_t piece_count;
    const char *values; // says what the operands hold, if the time may depend on that; else NULL
} InstructionForm;

// The operand of that kind, or NO_OPERAND.
int form_find(const InstructionForm *form, int kind);
// Whether it is the mask of a gather or scatter, which the instruction clears.
bool form_clears_mask(const InstructionForm *form, const Operand *operand);
// The instruction with each operand in the register of that index, and its address moved by `displacement`.
const char *form_write(Arena *arena, const InstructionForm *form, const int *indexes, unsigned displacement);
