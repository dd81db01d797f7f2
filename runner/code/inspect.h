// Checks of a kernel against the disassembly of its linked bytes.
#pragma once

#include "code/image.h"

// Refuses code that is not what the script says: moved by padding, pasted at another length, or jumping
// between its parts. `pads` tells that the source has alignment directives.
bool inspect_assembly(const Kernel *kernel, size_t thread, const Image *image, bool pads, Error *error);
// The registers that the kernel's own instructions use.
RegisterSet inspect_registers(const Kernel *kernel, const Image *image);
// Marks as hot only the longest of the innermost loops of C's `kernel` or, if it has none, of the other
// functions but `setup`.
void inspect_mark_hot_loop(Image *image);
// How the loop's bytes miss what `expect` says of them, or NULL.
const char *inspect_expected_bytes(Arena *arena, const Kernel *kernel, const Image *image);
