// Which neighbouring instructions a core may run as one µop.
#pragma once

#include <stdbool.h>

// Whether `first` is one of the space-separated `mnemonics`, in a form that fuses with `second`, a
// conditional branch. Both are written as llvm-mca reads them.
bool arch_fuses(const char *mnemonics, const char *first, const char *second);
