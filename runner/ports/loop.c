// Follows a kernel's timed code, and finds the registers, flags and places that are free for blockers.
#include "ports/loop.h"

#include "base/text.h"
#include "code/layout.h"

#include <math.h>
#include <string.h>

enum { MAX_INSTRUCTIONS = 2000, MAX_EXECUTIONS = 8 };

static const Instruction *instruction_at(const Listing *listing, uint64_t address) {
    const Instruction *found = listing_find(listing, address);
    return found && found->address == address ? found : NULL;
}

static bool runs_on(const Instruction *instruction) {
    return instruction->flow != FLOW_JUMP && instruction->flow != FLOW_RETURN;
}

Path loop_whole_path(Arena *arena, const Program *program) {
    const Listing *listing = &program->images->listing;
    PathRange range = {.start = program->images->first_byte, .executions = 1};
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++)
        range.end = at->part == PART_LOOP ? at->address + at->size : range.end;
    return (Path){arena_copy(arena, &range, sizeof range), 1};
}

Path loop_straight_path(Arena *arena, const Program *program) {
    const Listing *listing = &program->images->listing;
    size_t transfers = 0;
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++)
        transfers += at->part == PART_LOOP && at->flow != FLOW_NEXT;
    return program->kernel->form == FORM_BODY && transfers == 1 ? loop_whole_path(arena, program) : (Path){0};
}

// Marks, by their indexes in the listing, the instructions that can be reached from the loop's first.
static bool *find_reachable(Arena *arena, const Image *image, bool through_calls) {
    const Listing *listing = &image->listing;
    bool *reached = NEW(arena, bool, listing->count);
    uint64_t *pending = NULL;
    size_t count = 0;
    *PUSH(arena, pending, count) = image->first_byte;
    for (size_t i = 0; i < count; i++) {
        const Instruction *at = instruction_at(listing, pending[i]);
        if (!at || reached[at - listing->instructions])
            continue;
        reached[at - listing->instructions] = true;
        if (at->target && (through_calls || at->flow != FLOW_CALL))
            *PUSH(arena, pending, count) = at->target;
        if (runs_on(at))
            *PUSH(arena, pending, count) = at->address + at->size;
    }
    return reached;
}

static const char *obstacle_of(const Listing *listing, const Instruction *at, InstructionEffects effects) {
    if (!effects.known)
        return "the decoder does not know one of its instructions";
    if (at->flow == FLOW_JUMP && !at->target)
        return "it has an indirect jump";
    const Instruction *target = at->target ? listing_find(listing, at->target) : NULL;
    if (target && target->address != at->target)
        return "it jumps into the middle of an instruction";
    if ((at->flow == FLOW_CALL && at->target == at->address + at->size) || strstr(at->text, "xbegin"))
        return "it depends on the address of its own code";
    return NULL;
}

size_t loop_index_of(const ProbedLoop *loop, uint64_t address) {
    size_t low = 0, high = loop->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (loop->list[middle].instruction->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < loop->count && loop->list[low].instruction->address == address ? low : loop->count;
}

static uint32_t live_at(const ProbedLoop *loop, uint64_t address, uint32_t elsewhere) {
    size_t index = loop_index_of(loop, address);
    return index < loop->count ? loop->list[index].live_flags : elsewhere;
}

// A return may go to the instruction after any call. A function that is not in the list may read any flag
// that the whole listing reads.
static void find_live_flags(ProbedLoop *loop, uint32_t ever_read) {
    uint32_t after_calls = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (LoopInstruction *at = loop->list + loop->count; at-- > loop->list;) {
            const Instruction *instruction = at->instruction;
            uint32_t next =
                runs_on(instruction) ? live_at(loop, instruction->address + instruction->size, 0) : 0;
            uint32_t live = instruction->flow == FLOW_RETURN ? after_calls : next;
            if (instruction->target || instruction->flow == FLOW_CALL)
                live |= live_at(loop, instruction->target, ever_read);
            live = at->effects.flags_read | (live & ~at->effects.flags_written);
            uint32_t after = after_calls | (instruction->flow == FLOW_CALL ? next : 0);
            changed |= live != at->live_flags || after != after_calls;
            at->live_flags = live;
            after_calls = after;
        }
    }
}

static int free_vector(uint32_t used, int bits) {
    int index = bits == 32 ? 7 : text_equal(arch.name, "x86_64") ? 15 : 31;
    while (index >= 0 && used >> index & 1)
        index--;
    return index;
}

// A general register that only the setup uses is free. A vector register is not, since the setup may leave a
// value in it that is slow to compute with. Returns the flags that any instruction reads.
static uint32_t choose_registers(const Program *program, BlockerRegisters *registers) {
    const Kernel *kernel = program->kernel;
    const Image *image = program->images;
    RegisterSet general = 1U << program->counters[0] | 1U << arch.stack_register, written = general;
    uint32_t vectors = 0, flags = 0;
    for (size_t i = 0; i < image->listing.count; i++) {
        const Instruction *at = &image->listing.instructions[i];
        InstructionEffects effects = arch_effects(at->bytes, at->size, image->bits);
        if (!effects.known) // it is data, or on no path that was traced
            continue;
        vectors |= effects.vectors_read | effects.vectors_written;
        flags |= effects.flags_read;
        if (at->part != PART_SETUP && (at->address < image->setup_start || at->address >= image->setup_end)) {
            general |= effects.general_read | effects.general_written;
            written |= effects.general_written;
        }
    }
    for (size_t i = 0; i < kernel->expected_count; i++)
        general |= program->checks[i].index < 0 ? 0 : 1U << program->checks[i].index;
    for (size_t i = 0; i < kernel->data_count; i++)
        general |= kernel_cursor(kernel, i) < 0 ? 0 : 1U << kernel_cursor(kernel, i);
    int destination = arch_free_register(general, image->bits);
    RegisterSet taken = destination < 0 ? 0 : 1U << destination;
    int source = arch_free_register(general | taken, image->bits);
    if (source < 0 && !*arch_blocker_setup)
        source = arch_free_register(written | taken, image->bits);
    if (source < 0 && !*arch_blocker_setup)
        source = arch.stack_register;
    int vector = free_vector(vectors, image->bits);
    *registers = (BlockerRegisters){image->bits,
                                    destination,
                                    source,
                                    vector,
                                    vector < 0 ? -1 : free_vector(vectors | 1U << vector, image->bits),
                                    .map = MAP_USUAL};
    return flags;
}

// Counts what runs for a unit of the count, and returns how often the most frequent instruction does.
static double count_path(const Listing *listing, const Path *path, int bits, ProbedLoop *loop,
                         const char **obstacle, bool *calls_indirectly) {
    double most = 0;
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++) {
        double executions = path_executions(path, at->address);
        if (!(executions > 0))
            continue;
        InstructionEffects effects = arch_effects(at->bytes, at->size, bits);
        *obstacle = *obstacle ? *obstacle : obstacle_of(listing, at, effects);
        *calls_indirectly |= at->flow == FLOW_CALL && !at->target;
        most = fmax(most, executions);
        loop->instructions += executions;
        loop->branches += at->flow == FLOW_NEXT ? 0 : executions;
        loop->calls += at->flow == FLOW_CALL ? executions : 0;
        loop->updates += effects.loads && effects.stores ? executions : 0;
        loop->extracts +=
            effects.vectors_read && (effects.general_written || effects.changes_flags || effects.stores)
                ? executions
                : 0;
        loop->loads += effects.many_accesses ? INFINITY : executions * effects.loads;
        loop->stores += effects.many_accesses ? INFINITY : executions * effects.stores;
    }
    return most;
}

static void count_branch(ProbedLoop *loop, const LoopInstruction *at) {
    const Instruction *branch = at->instruction;
    const LoopInstruction *before = at > loop->list ? at - 1 : NULL;
    if (branch->flow != FLOW_BRANCH || !(at->executions > 0))
        return;
    bool follows = before && before->executions == at->executions && !before->effects.stores &&
                   before->effects.flags_written & at->effects.flags_read;
    bool is_arithmetic = follows && before->effects.general_written;
    if (follows)
        *(is_arithmetic ? &loop->arithmetic_branches : &loop->compare_branches) += at->executions;
    if (branch->target <= branch->address)
        loop->closing = is_arithmetic ? CLOSING_ARITHMETIC : CLOSING_OTHER;
}

// Blockers never go between an instruction and a branch, which the core may fuse, nor after SVE's prefix.
static bool is_site(const ProbedLoop *loop, const LoopInstruction *at) {
    const Instruction *own = at->instruction, *before = at > loop->list ? at[-1].instruction : NULL;
    bool follows = before && before->address + before->size == own->address && before->flow == FLOW_NEXT;
    return at->executions > 0 &&
           !(follows && (own->flow == FLOW_BRANCH || text_starts(before->text, "movprfx")));
}

const char *loop_read(Arena *arena, const Program *program, const Point *point, ProbedLoop *loop) {
    const Image *image = program->images;
    const Listing *listing = &image->listing;
    const Kernel *kernel = program->kernel;
    Path path = point->path.count ? point->path : loop_straight_path(arena, program);
    *loop = (ProbedLoop){.label = kernel->label, .program = program, .closing = CLOSING_OTHER};
    if (!path.count)
        return "its path could not be traced";
    if (point->sequence.leaves_listing)
        return "it calls a library";
    const char *obstacle = NULL;
    bool calls_indirectly = false;
    double most = count_path(listing, &path, image->bits, loop, &obstacle, &calls_indirectly);
    if (obstacle)
        return obstacle;
    // An indirect call runs the original of its function, so then no function gets a copy with blockers.
    const bool *reached = find_reachable(arena, image, !calls_indirectly);
    loop->counts = most >= 1 && most <= MAX_EXECUTIONS ? 1 : 1 / most;
    for (size_t i = 0; i < listing->count && loop->count <= MAX_INSTRUCTIONS; i++) {
        const Instruction *at = &listing->instructions[i];
        if (!reached[i])
            continue;
        LoopInstruction *added = PUSH(arena, loop->list, loop->count);
        *added = (LoopInstruction){at, arch_effects(at->bytes, at->size, image->bits),
                                   .executions = path_executions(&path, at->address) * loop->counts};
        added->is_site = is_site(loop, added);
    }
    if (loop->count > MAX_INSTRUCTIONS)
        return "its code is too long";
    loop->is_regular = true;
    for (const PathRange *range = path.ranges; range < path.ranges + path.count; range++)
        loop->is_regular &= fabs(remainder(range->executions * loop->counts, 1)) < 1e-9;
    for (const LoopInstruction *at = loop->list; at < loop->list + loop->count; at++)
        count_branch(loop, at);
    double *totals[] = {&loop->instructions, &loop->branches, &loop->calls,   &loop->loads,
                        &loop->stores,       &loop->updates,  &loop->extracts};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        *totals[i] *= loop->counts;
    find_live_flags(loop, choose_registers(program, &loop->registers));
    return NULL;
}
