// A kernel that is ready to run: its linked bytes, and what to check after a call.
#pragma once

#include "code/compile.h"
#include "code/image.h"

enum { CLOSING_INSTRUCTIONS = 2 }; // the decrement and the branch that the runner adds to a body

// One value of the field `expect`. After a call, (the register or global >> shift_bits) & mask must equal
// `value`.
typedef struct {
    int index;        // of a register; -1 for a global
    uint64_t address; // of a global
    unsigned shift_bits;
    uint64_t mask, value;
} Check;

typedef struct {
    const Kernel *kernel;
    const char *skipped, *failed;  // why it will not run, or NULL; a skipped program has no images
    const char *warning;           // about lines that can never run, or NULL
    Image *images;                 // one for each thread
    int *counters;                 // for each thread, the register that counts the loop's trips
    const uint64_t *data;          // the address of each buffer
    Check *checks;                 // one for each of kernel->expected
    Words inputs;                  // the user's files that it was built from
    bool needs_link;               // it takes the system's linker and loader
    struct Executable *executable; // once linking/ has made it
} Program;
