// Compares the instructions that execution can reach with the lines that they came from.
#include "code/reach.h"

#include "base/text.h"
#include "code/constants.h"
#include "code/flow.h"
#include "code/link.h"
#include "code/locate.h"
#include "code/origin.h"

#include <string.h>

#define NEVER_RUNS                                                                                      \
    "this would never run: execution starts at the first instruction, and nothing jumps here or calls " \
    "this; put the function to measure first, and move the others to `helpers` or delete them"

typedef struct {
    Arena scratch;
    Program *program;
    size_t thread;
    const Listing *listing;
    Paths flow;
    InstructionLines lines; // found only when they are needed, since that runs the assembler again
    Error *error;
} ReachChecker;

static const char *line_of(ReachChecker *checker, const Instruction *instruction) {
    if (!checker->lines.written &&
        !locate_instructions(&checker->scratch, checker->program, checker->thread, &checker->lines))
        checker->lines.assembly = (ParsedAssembly){.kernel = checker->program->kernel};
    return checker->lines.written[instruction - checker->listing->instructions];
}

static bool refuse(ReachChecker *checker, const Instruction *instruction, const char *message) {
    const char *written = line_of(checker, instruction);
    return REFUSE_LINE(&checker->lines.assembly, *written ? written : instruction->text, checker->error, "%s",
                       message);
}

static bool is_function(const ReachChecker *checker) {
    return checker->flow.returns[PART_LOOP] && checker->program->kernel->form == FORM_LOOP;
}

static bool check_ends(ReachChecker *checker) {
    for (Part part = PART_SETUP; part < PART_COUNT; part++)
        if (checker->flow.returns[part] && !(part == PART_LOOP && is_function(checker)))
            return refuse(
                checker, checker->flow.returns[part],
                arena_format(&checker->scratch,
                             "this `ret` has no caller, because `%s` is not called; delete it, or move the "
                             "function to `helpers` and call it, or give a whole function as `loop`",
                             part == PART_LOOP ? "body" : part_names[part]));
    return !checker->flow.runs_off ||
           refuse(
               checker, checker->flow.runs_off,
               "this is the last instruction of a section of its own, and nothing follows it; jump back, or "
               "delete the line that starts the section");
}

// Most data has zeros, and no one writes the instruction that they decode to by way of .long or .zero.
static bool check_data(ReachChecker *checker) {
    for (size_t i = 0; i < checker->listing->count; i++) {
        const Instruction *at = &checker->listing->instructions[i];
        bool zeros = at->size >= 2 && !at->bytes[at->size - 1] && !at->bytes[at->size - 2] &&
                     (at->size == 2 || text_starts(at->text, "udf"));
        if (zeros && checker->flow.in_path[i] && at->part != PART_HELPERS && at->part != PART_COUNT &&
            statement_line_has_data(line_of(checker, at), checker->program->kernel->syntax, false))
            return refuse(checker, at, DATA_IN_PATH);
    }
    return true;
}

static bool may_be_lost(const ReachChecker *checker, size_t index) {
    const Instruction *at = &checker->listing->instructions[index];
    return !checker->flow.reached[index] && at->part != PART_HELPERS && !flow_is_filler(at);
}

// Data is not meant to run, and the helpers may have more functions than one kernel calls.
static bool is_lost(ReachChecker *checker, size_t index) {
    const char *written =
        may_be_lost(checker, index) ? line_of(checker, &checker->listing->instructions[index]) : "";
    return *written && !statement_line_has_data(written, checker->program->kernel->syntax, true) &&
           origin_part(&checker->lines.assembly, written) != PART_HELPERS;
}

// A listing cannot have lines taken out at will, and a JIT puts stubs after each function.
static bool check_lost_code(ReachChecker *checker) {
    const Instruction *instructions = checker->listing->instructions;
    size_t after_loop = checker->listing->count;
    while (after_loop &&
           !(instructions[after_loop - 1].part == PART_LOOP && checker->flow.reached[after_loop - 1]))
        after_loop--;
    for (size_t i = after_loop;
         checker->program->kernel->syntax != SYNTAX_LISTING && i < checker->listing->count; i++)
        if ((is_function(checker) || instructions[i].part == PART_COUNT) && is_lost(checker, i))
            return refuse(checker, &instructions[i], NEVER_RUNS);
    return true;
}

// Tables and pointers hide where execution goes, but a function whose name nothing uses is still never
// called.
static bool check_unused_function(ReachChecker *checker) {
    if (!is_function(checker) || checker->program->kernel->syntax == SYNTAX_LISTING)
        return true;
    const ParsedAssembly *assembly = &checker->lines.assembly;
    const Instruction *instructions = checker->listing->instructions;
    for (size_t i = 0; !checker->lines.written && i < checker->listing->count; i++)
        if (!checker->flow.in_path[i] && instructions[i].part != PART_HELPERS &&
            !flow_is_filler(&instructions[i]))
            line_of(checker, &instructions[i]);
    for (size_t i = 0; assembly->unused_function && i < checker->listing->count; i++)
        if (checker->flow.in_path[i] && line_of(checker, &instructions[i]) == assembly->unused_function)
            return true;
    return !assembly->unused_function ||
           REFUSE_LINE(assembly, assembly->unused_function, checker->error, NEVER_RUNS);
}

// Bytes that stop in the middle of an instruction take the rest of it from the code that closes a body.
static bool check_closing(ReachChecker *checker) {
    const Instruction *instructions = checker->listing->instructions;
    size_t end = checker->listing->count;
    while (instructions[end - 1].part != PART_LOOP)
        end--;
    if (checker->program->kernel->form != FORM_BODY || checker->flow.partial || end < 3 ||
        !checker->flow.in_path[end - 1] ||
        arch_registers_named(instructions[end - 2].text) >> checker->program->counters[checker->thread] & 1)
        return true;
    while (end > 1 && !*line_of(checker, &instructions[end - 1]))
        end--;
    return refuse(
        checker, &instructions[end - 1],
        "these bytes end in the middle of an instruction; complete it, or move them to `helpers` or "
        "`data` if they are data");
}

static void warn_of_lost_code(Arena *arena, ReachChecker *checker, Map *warned) {
    const Kernel *kernel = checker->program->kernel;
    size_t first = 0;
    while (first < checker->listing->count && !may_be_lost(checker, first))
        first++;
    if (first == checker->listing->count)
        return;
    // The label has the kernel's name, and then its axes as `axis=value`.
    void **seen = map_slot(arena, warned,
                           hash_number(hash_bytes(HASH_START, kernel->label, strcspn(kernel->label, "=")),
                                       (uint64_t)kernel->line));
    if (*seen)
        return;
    *seen = checker->program;
    while (first < checker->listing->count && !is_lost(checker, first))
        first++;
    if (first < checker->listing->count) {
        Error *error = checker->error;
        refuse(checker, &checker->listing->instructions[first],
               "no jump or call leads to this line, so it takes room but never runs");
        checker->program->warning = arena_text(arena, error->message);
    }
}

bool reach_check(Arena *arena, Program *program, size_t thread, bool has_values, Map *warned, Error *error) {
    Image *image = &program->images[thread];
    ReachChecker checker = {.program = program, .thread = thread, .listing = &image->listing, .error = error};
    checker.flow = flow_follow(&checker.scratch, image);
    bool sound = (!has_values || check_data(&checker)) && check_ends(&checker) && check_closing(&checker) &&
                 check_unused_function(&checker) && (checker.flow.partial || check_lost_code(&checker));
    if (sound && !checker.flow.partial)
        warn_of_lost_code(arena, &checker, warned);
    if (sound && is_function(&checker))
        link_call_loop(image);
    arena_free(&checker.scratch);
    return sound;
}
