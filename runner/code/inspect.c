// Checks a kernel against the disassembly of its linked bytes.
#include "code/inspect.h"

#include "arch/decode.h"
#include "base/text.h"
#include "code/disassemble.h"
#include "code/parse.h"
#include "code/pasted_check.h"
#include "code/program.h"

#include <inttypes.h>
#include <string.h>

static const Instruction *first_of(const Listing *listing, Part part) {
    const Instruction *at = listing->instructions, *end = at + listing->count;
    while (at < end && at->part != part)
        at++;
    return at;
}

static bool is_padding(const Instruction *instruction) {
    return strstr(instruction->text, "nop") || text_equal(instruction->text, "xchg ax,ax") ||
           text_starts(instruction->text, "lea esi,[esi");
}

static size_t count_written_jumps(const ParsedAssembly *assembly) {
    size_t count = 0;
    for (size_t i = 0; i < assembly->parts[PART_LOOP].count; i++)
        for (const char *at = assembly->parts[PART_LOOP].lines[i].code; (at = strcasestr(at, "jmp")); at++)
            count++;
    return count * assembly->kernel->unroll;
}

static bool check_padding(const ParsedAssembly *assembly, const Listing *listing, Error *error) {
    const Kernel *kernel = assembly->kernel;
    const Instruction *first = first_of(listing, PART_LOOP), *end = listing->instructions + listing->count;
    if (kernel->form == FORM_LOOP && first < end && (is_padding(first) || first->flow == FLOW_JUMP) &&
        assembly->leading_padding && kernel->offset)
        return REFUSE_KERNEL(kernel, assembly->leading_padding, error,
                             "this padding moves the loop away from offset %" PRIu64
                             "; place it with `offset` alone",
                             kernel->offset);
    size_t jumps = 0;
    bool over_padding = false;
    for (const Instruction *at = first; at < end && at->part == PART_LOOP; at++) {
        jumps += at->flow == FLOW_JUMP;
        over_padding |=
            at->flow == FLOW_JUMP && at->target > at->address + 16 && at + 1 < end && is_padding(at + 1);
    }
    if (over_padding && jumps > count_written_jumps(assembly))
        return REFUSE_KERNEL(
            kernel, NULL, error,
            "GNU as put a jump over a long stretch of alignment padding; write pad(BYTES) in Lua to run "
            "through NOPs, or write the `jmp` yourself");
    return true;
}

// The runner takes over between the parts, to read the clock. So no part may jump into another.
static bool check_crossings(const Kernel *kernel, const Listing *listing, Error *error) {
    for (size_t i = 0; i < listing->count; i++) {
        const Instruction *from = &listing->instructions[i];
        if (!from->target || from->flow == FLOW_CALL || from->part == PART_HELPERS ||
            from->part == PART_COUNT)
            continue;
        const Instruction *to = listing_find(listing, from->target);
        if (to && to->part != from->part && to->part != PART_HELPERS && to->part != PART_COUNT)
            return REFUSE_KERNEL(
                kernel, NULL, error,
                "`%s` jumps into `%s`, but each part must end by falling through; keep the branch and "
                "its label in one part",
                part_names[from->part], part_names[to->part]);
    }
    return true;
}

bool inspect_assembly(const Kernel *kernel, size_t thread, const Image *image, bool pads, Error *error) {
    const Listing *listing = &image->listing;
    if (first_of(listing, PART_LOOP) == listing->instructions + listing->count)
        return REFUSE_KERNEL(kernel, NULL, error, "`loop` has no instructions");
    bool sound = check_crossings(kernel, listing, error);
    if (sound && (pads || kernel->syntax == SYNTAX_LISTING)) {
        Arena arena = {0};
        ParsedAssembly assembly;
        sound = parse_assembly(&arena, kernel, thread, &assembly, error) &&
                (!pads || check_padding(&assembly, listing, error)) &&
                pasted_check(&arena, &assembly, listing, error);
        arena_free(&arena);
    }
    return sound;
}

RegisterSet inspect_registers(const Kernel *kernel, const Image *image) {
    const Listing *listing = &image->listing;
    size_t loop_end = listing->count;
    while (loop_end && listing->instructions[loop_end - 1].part != PART_LOOP)
        loop_end--;
    RegisterSet used = 0;
    const char *previous = NULL; // long kernels are mostly one instruction, repeated
    for (size_t i = 0; i < listing->count; i++) {
        const char *text = listing->instructions[i].text;
        bool closes = kernel->form == FORM_BODY && i < loop_end && i + CLOSING_INSTRUCTIONS >= loop_end;
        if (!closes && !text_equal(text, previous)) {
            used |= arch_registers_used(listing->instructions[i].bytes, listing->instructions[i].size,
                                        image->bits, text);
            previous = text;
        }
    }
    return used;
}

// If the instruction at the index `last` closes an innermost loop, this is the index of the loop's first
// instruction. It is SIZE_MAX if there is no loop, or if another loop or a return is inside it.
static size_t innermost_start(const Listing *listing, size_t last) {
    const Instruction *branch = &listing->instructions[last];
    if (branch->flow == FLOW_CALL || !branch->target || branch->target > branch->address)
        return SIZE_MAX;
    for (size_t i = last;; i--) {
        const Instruction *at = &listing->instructions[i];
        bool nested = at->flow != FLOW_CALL && at->target > branch->target && at->target <= at->address;
        if (nested || at->flow == FLOW_RETURN || at->address < branch->target)
            return SIZE_MAX;
        if (at->address == branch->target)
            return i;
        if (!i)
            return SIZE_MAX;
    }
}

void inspect_mark_hot_loop(Image *image) {
    Listing *listing = &image->listing;
    size_t best_start = 0, best_length = 0;
    bool best_in_kernel = false;
    for (size_t i = 0; i < listing->count; i++) {
        uint64_t address = listing->instructions[i].address;
        size_t start = innermost_start(listing, i);
        bool in_kernel = address >= image->first_byte && address < image->kernel_end;
        if (start == SIZE_MAX || (address >= image->setup_start && address < image->setup_end))
            continue;
        if (in_kernel > best_in_kernel || (in_kernel == best_in_kernel && i + 1 - start > best_length)) {
            best_start = start;
            best_length = i + 1 - start;
            best_in_kernel = in_kernel;
        }
    }
    for (size_t i = 0; i < listing->count; i++)
        listing->instructions[i].hot = i - best_start < best_length;
}

const char *inspect_expected_bytes(Arena *arena, const Kernel *kernel, const Image *image) {
    if (!kernel->expected_length && !kernel->expected_bytes)
        return NULL;
    Buffer bytes = {0};
    for (size_t i = 0; i < image->listing.count; i++)
        for (size_t j = 0; image->listing.instructions[i].hot && j < image->listing.instructions[i].size; j++)
            buffer_format(&bytes, "%02x", image->listing.instructions[i].bytes[j]);
    const char *hex = buffer_finish(&bytes, arena);
    if (kernel->expected_length && kernel->expected_length != strlen(hex) / 2)
        return arena_format(arena, "expected a loop of %" PRIu64 " bytes, but it has %zu",
                            kernel->expected_length, strlen(hex) / 2);
    if (kernel->expected_bytes && !text_equal(kernel->expected_bytes, hex))
        return arena_format(arena, "expected the bytes %.200s, but the loop is %.200s",
                            kernel->expected_bytes, hex);
    return NULL;
}
