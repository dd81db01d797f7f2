// What an instruction's operands hold, so that a chain of it neither faults nor drifts into unusual numbers.
#pragma once

#include "instruction/form.h"

// Sets each operand's `start`, and the form's `values`.
void values_choose(InstructionForm *form);
// Gives the kernel the buffers that its loop needs.
void values_add_buffers(Arena *arena, const InstructionForm *form, Kernel *kernel);
