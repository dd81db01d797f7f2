// Spreads blockers over a loop's path, and writes the copy of its code that has them.
#include "ports/insertion.h"

#include "base/random.h"
#include "code/layout.h"

#include <math.h>
#include <string.h>

enum { MAX_BLOCKERS = 1400 }; // so that the copy stays in the µop cache

static bool takes(const LoopInstruction *at, bool sets_flags) {
    return at->is_site && !(sets_flags && at->live_flags);
}

const char *insertion_obstacle(const ProbedLoop *loop, const Blockers *blockers, size_t form) {
    const BlockerCode *code = &blockers->forms[form];
    if (code->obstacle)
        return code->obstacle;
    for (const LoopInstruction *at = loop->list; at < loop->list + loop->count; at++)
        if (takes(at, code->sets_flags))
            return NULL;
    return "the loop's flags are never free";
}

bool insertion_is_uneven(const ProbedLoop *loop, const Blockers *blockers, size_t form) {
    enum { LONG_STRETCH = 5 }; // instructions
    size_t stretch = 0;
    for (const LoopInstruction *at = loop->list; at < loop->list + loop->count && stretch < LONG_STRETCH;
         at++)
        stretch = takes(at, blockers->forms[form].sets_flags) ? 0 : stretch + at->is_site;
    return stretch == LONG_STRETCH;
}

static double uops_of(const BlockerShare *share) {
    return 1 + arch_blocker_forms[share->form].extra_uops;
}

// How many blockers go before each instruction. A site takes those of the instructions that follow it and are
// no sites, so that blockers are about equally dense all along the path.
static size_t *spread(Arena *arena, const ProbedLoop *loop, bool sets_flags, double wanted,
                      unsigned placement) {
    double *weights = NEW(arena, double, loop->count), total = 0, placed = 0, due = 0;
    size_t *counts = NEW(arena, size_t, loop->count), site = 0;
    Random random = {placement};
    while (!takes(&loop->list[site], sets_flags))
        site++;
    for (size_t i = 0; i < loop->count; i++) {
        double weight = loop->list[i].executions * (placement ? 0.25 + random_uniform(&random) : 1);
        site = takes(&loop->list[i], sets_flags) ? i : site;
        weights[site] += weight;
        total += weight;
    }
    for (size_t i = 0; i < loop->count; i++) {
        if (!(weights[i] > 0))
            continue;
        double executions = loop->list[i].executions, own = wanted * weights[i] / total;
        due += own;
        // A site that seldom runs does not make up for the rounding at the others.
        counts[i] = (size_t)fmax(0, fmin(round((due - placed) / executions), ceil(own / executions) + 1));
        placed += (double)counts[i] * executions;
    }
    return counts;
}

typedef struct {
    const ProbedLoop *loop;
    const Blockers *blockers;
    const Insertion *wanted;
    const size_t *counts;
    uint64_t start, *addresses; // of the copy, and in it of the blockers before each instruction
    Buffer code;
    double placed[2]; // of each share, in a trip
} CopyWriter;

static uint64_t next_address(const CopyWriter *writer) {
    return writer->start + writer->code.length;
}

static uint64_t copy_of(const CopyWriter *writer, uint64_t address) {
    size_t index = loop_index_of(writer->loop, address);
    return index < writer->loop->count ? writer->addresses[index] : address;
}

static void add_blockers(CopyWriter *writer, size_t count, double executions) {
    const BlockerShare *shares = writer->wanted->shares;
    for (size_t i = 0; i < count; i++) {
        // The share that lags further behind comes next.
        size_t which = shares[1].count > 0 &&
                       (writer->placed[1] + uops_of(&shares[1]) * executions / 2) / shares[1].count <
                           (writer->placed[0] + uops_of(&shares[0]) * executions / 2) / shares[0].count;
        const BlockerCode *code = &writer->blockers->forms[shares[which].form];
        buffer_add(&writer->code, code->bytes, code->size);
        writer->placed[which] += uops_of(&shares[which]) * executions;
    }
}

// A kernel that returns is called, as its original is.
static void add_entry(CopyWriter *writer) {
    enum { LINE_BYTES = 64 };
    const Image *image = writer->loop->program->images;
    const BlockerCode *setup = &writer->blockers->setup;
    uint8_t bytes[LINE_BYTES];
    uint64_t first = copy_of(writer, image->first_byte);
    buffer_add(&writer->code, setup->bytes, setup->size);
    if (image->entries[PART_LOOP] == image->first_byte) {
        buffer_add(&writer->code, bytes, arch_write_jump(bytes, next_address(writer), first));
    } else {
        buffer_add(&writer->code, bytes, arch_write_call(bytes, next_address(writer), first, image->bits));
        buffer_add(&writer->code, bytes,
                   arch_write_leave(bytes, next_address(writer), layout_context(image->base), image->bits));
    }
    arch_write_traps(bytes, sizeof bytes);
    buffer_add(&writer->code, bytes, align_up(writer->code.length, LINE_BYTES) - writer->code.length);
}

// Writes the copy with the addresses that the pass before found. False if an instruction cannot be moved.
static bool write_copy(CopyWriter *writer) {
    const ProbedLoop *loop = writer->loop;
    uint8_t bytes[ARCH_MOVED_BYTES];
    writer->code.length = 0;
    writer->placed[0] = writer->placed[1] = 0;
    add_entry(writer);
    for (size_t i = 0; i < loop->count; i++) {
        const Instruction *at = loop->list[i].instruction;
        uint64_t end = at->address + at->size;
        writer->addresses[i] = next_address(writer);
        add_blockers(writer, writer->counts[i], loop->list[i].executions);
        MovedInstruction moved = {at->bytes, at->size, at->address,
                                  at->target ? copy_of(writer, at->target) : 0, loop->registers.bits};
        size_t size = arch_write_moved(bytes, next_address(writer), &moved);
        if (!size)
            return false;
        buffer_add(&writer->code, bytes, size);
        if (at->flow != FLOW_JUMP && at->flow != FLOW_RETURN && loop_index_of(loop, end) == loop->count)
            buffer_add(&writer->code, bytes, arch_write_jump(bytes, next_address(writer), end));
    }
    return true;
}

// The first page after all of the image's code.
static uint64_t free_page(const Image *image) {
    uint64_t end = image->base;
    for (const Segment *at = image->segments; at < image->segments + image->segment_count; at++)
        if (at->address < image->code_end && at->address + at->size > end)
            end = at->address + at->size;
    return align_up(end, SMALL_PAGE_BYTES);
}

static Program program_with(Arena *arena, const Program *original, Segment copy) {
    Program program = *original;
    Kernel *kernel = arena_copy(arena, original->kernel, sizeof *kernel);
    Image *image = arena_copy(arena, original->images, sizeof *image);
    kernel->iterations /= kernel->unroll;
    kernel->expected_iterations /= kernel->unroll;
    kernel->unroll = 1;
    kernel->per = 1;
    image->segments = NEW(arena, Segment, image->segment_count + 1);
    memcpy(image->segments, original->images->segments, image->segment_count * sizeof(Segment));
    image->segments[image->segment_count++] = copy;
    image->entries[PART_LOOP] = copy.address;
    program.kernel = kernel;
    program.images = image;
    return program;
}

const char *insertion_build(Arena *arena, const ProbedLoop *loop, const Blockers *blockers,
                            Insertion *insertion, Program *program) {
    const Image *image = loop->program->images;
    BlockerShare *shares = insertion->shares;
    bool sets_flags = false;
    double wanted = 0;
    for (const BlockerShare *share = shares; share < shares + 2; share++) {
        sets_flags |= share->count > 0 && blockers->forms[share->form].sets_flags;
        wanted += share->count / uops_of(share);
    }
    CopyWriter writer = {loop,
                         blockers,
                         insertion,
                         spread(arena, loop, sets_flags, wanted, insertion->placement),
                         free_page(image),
                         .addresses = NEW(arena, uint64_t, loop->count)};
    size_t total = 0;
    for (size_t i = 0; i < loop->count; i++) {
        total += writer.counts[i];
        writer.addresses[i] = writer.start;
    }
    if (total > MAX_BLOCKERS)
        return "a trip is too long for blockers to outlast it";
    bool moved = write_copy(&writer);
    moved = moved && write_copy(&writer);
    size_t size = writer.code.length;
    uint8_t *bytes = (uint8_t *)buffer_finish(&writer.code, arena);
    if (!moved)
        return "one of its instructions cannot be moved";
    if (writer.start + size > image->code_end)
        return "its code leaves no room for a copy";
    shares[0].count = writer.placed[0];
    shares[1].count = writer.placed[1];
    *program =
        program_with(arena, loop->program, (Segment){writer.start, size, size, bytes, .part = PART_COUNT});
    return NULL;
}
