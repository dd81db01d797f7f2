// Turns the text of single instructions into their forms.
#pragma once

#include "instruction/form.h"

// Each kernel's loop is the text of one instruction. This assembles and decodes them all, and refuses text
// that is not one instruction, or is one that cannot be repeated.
bool reading_forms(Arena *arena, const Kernel *kernels, size_t count, InstructionForm *forms, Error *error);
