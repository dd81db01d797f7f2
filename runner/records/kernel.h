// A kernel at one point of a sweep, with every function and ${axis} of the script resolved.
#pragma once

#include "arch/arch.h"
#include "base/error.h"
#include "records/kernel_fields.h"
#include "records/source_tree.h"

// Which of the fields `body`, `loop` and `c` holds the code.
typedef enum { FORM_BODY, FORM_LOOP, FORM_C } Form;
// The parts of a kernel's code. Only the loop is timed.
typedef enum { PART_HELPERS, PART_SETUP, PART_LOOP, PART_TEARDOWN, PART_COUNT } Part;
typedef enum { FILL_ZERO, FILL_RANDOM, FILL_BYTES, FILL_CHASE } Fill;

enum {
    MAX_BUFFERS = 64, // lua/limits.lua enforces this limit and the next
    MAX_THREADS = 64,
    MAX_ITERATIONS = 1 << 29,
    MAX_CODE_BYTES = 16 << 20,
    MAX_CODE_INSTRUCTIONS = 4 << 20,
    MAX_SOURCE_LINES = 2 << 20
};

extern const char *const part_names[PART_COUNT];

// One buffer of the field `data`.
typedef struct {
    const char *name;
    uint64_t size, align, offset;
    Fill fill;
    const char *pattern; // what FILL_BYTES repeats
    size_t pattern_bytes;
    uint64_t stride; // the bytes between the pointers of FILL_CHASE
    bool huge;
    bool shifts;        // a layout may move it, because the script gives it no `align` or `offset`
    const char *cursor; // a register that starts at the symbol and keeps its value between samples
} Data;

// One value that the field `expect` requires after a call.
typedef struct {
    const char *name; // a register, or a global of a C kernel
    uint64_t value;
} Expected;

// A Lua file of the notebook, kept so that messages can point at its lines.
typedef struct {
    const char *path, *text;
} ScriptFile;

typedef struct {
    const char *label; // the name and the axes, for messages
    const ScriptFile *file;
    const SourceTree *tree; // where its paths lead; NULL for the current directory
    int line;
    const char *skipped; // why this host cannot run it, or NULL
    const char
        *if_illegal; // NULL, or why it is skipped, and does not fail, if the CPU refuses an instruction

    Form form;
    const char *parts[PART_COUNT]; // the source text, or NULL; the whole of a C source is PART_LOOP
    // The plain fields can be used one by one, as kernel->unroll, or together, as kernel->fields.
    union {
        struct {
            KERNEL_FIELDS(KERNEL_FIELD_MEMBER)
        };
        KernelFields fields;
    };
    Data *data;
    size_t data_count;

    // The field `expect`.
    Expected *expected;
    size_t expected_count;
    uint64_t expected_iterations; // of the call after which the values are checked
    uint64_t expected_length;     // of the loop in bytes, or 0 for any length
    const char *expected_bytes;   // of the loop in hex, or NULL for any bytes
} Kernel;

// Changes whenever anything that can affect a result does. Run folders store it as `plan_hash`, so a given
// kernel must keep its hash in every later version.
uint64_t kernel_hash(const Kernel *kernel);
// The part's text, with the thread's number in place of ${thread}.
const char *kernel_part(Arena *arena, const Kernel *kernel, Part part, size_t thread);
// The index of the register that is the buffer's cursor, or -1.
int kernel_cursor(const Kernel *kernel, size_t buffer);
// Puts the script's file and line before the error's message, and marks the error as bad input. The line is
// the one that holds `excerpt`, or the kernel's first line if `excerpt` is NULL or is not found.
void kernel_blame(const Kernel *kernel, const char *excerpt, Error *error);
// The same, for a caller that knows the line. 0 stands for the kernel's first line.
void kernel_blame_at(const Kernel *kernel, int line, const char *excerpt, Error *error);
// The line of the script that holds `excerpt`, or 0.
int kernel_find_line(const Kernel *kernel, const char *excerpt);

// Like REFUSE, with the message passed through kernel_blame.
#define REFUSE_KERNEL(kernel, excerpt, error, ...) \
    (error_describe((error), true, __VA_ARGS__), kernel_blame((kernel), (excerpt), (error)), error_result())
