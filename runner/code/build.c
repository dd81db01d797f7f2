// Takes kernels through translation, linking, disassembly and inspection.
#include "code/build.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"
#include "code/disassemble.h"
#include "code/inspect.h"
#include "code/layout.h"
#include "code/link.h"
#include "code/reach.h"
#include "code/translate.h"

#include <inttypes.h>

// Kernels are built this many at a time. Their object files are freed after each round, which bounds memory.
enum { ROUND_KERNELS = 4096 };

// One thread of one program.
typedef struct {
    Program *program;
    size_t thread;
    TranslationUnit *unit;
} ThreadCopy;

typedef struct {
    Arena *arena;        // for the programs
    Arena objects;       // for what only this round needs
    const char *scratch; // a temporary folder
    Map tools;           // by a tool's name: "" if it is installed, else a message
    Map warned;          // see reach_check
    Error *error;
} Builder;

static const char *missing_tool(Builder *builder, const Kernel *kernel) {
    const char *tool = translate_tool(&builder->objects, kernel);
    void **known = map_slot(builder->arena, &builder->tools, hash_text(HASH_START, tool));
    if (!*known)
        *known = process_find(&builder->objects, tool)
                     ? ""
                     : arena_format(builder->arena, "%s is not installed", tool);
    return *(char *)*known ? *known : NULL;
}

static const char *why_skipped(Builder *builder, const Kernel *kernel) {
    if (kernel->skipped)
        return kernel->skipped;
    if (kernel->offset % arch.instruction_alignment)
        return arena_format(builder->arena,
                            "no %s instruction can start at offset %" PRIu64
                            ", which is not a multiple of %u",
                            arch.name, kernel->offset, arch.instruction_alignment);
    if (kernel->stack_offset % arch.stack_alignment)
        return arena_format(builder->arena,
                            "the %s stack pointer must be a multiple of %u, and `stack_offset` is %" PRIu64,
                            arch.name, arch.stack_alignment, kernel->stack_offset);
    return missing_tool(builder, kernel);
}

static bool add_checks(Builder *builder, Program *program, const uint64_t *globals) {
    const Kernel *kernel = program->kernel;
    program->checks = NEW(builder->arena, Check, kernel->expected_count);
    for (size_t i = 0; i < kernel->expected_count; i++) {
        const Expected *expected = &kernel->expected[i];
        Register named = {.index = -1, .bytes = sizeof(uint64_t)};
        if (kernel->form != FORM_C && !arch_find_register(expected->name, kernel->bits, &named))
            return REFUSE_KERNEL(kernel, NULL, builder->error,
                                 "`expect` names `%s`, which is not `iterations`, `bytes` or a general "
                                 "register of %d-bit code",
                                 expected->name, kernel->bits);
        uint64_t mask = UINT64_MAX >> (64 - 8 * named.bytes);
        if (expected->value > mask && expected->value < ~(mask >> 1)) // negative values are two's complement
            return REFUSE_KERNEL(kernel, NULL, builder->error, "`expect`: %" PRId64 " does not fit in %s",
                                 (int64_t)expected->value, expected->name);
        program->checks[i] = (Check){named.index, globals[i], named.shift_bits, mask, expected->value & mask};
    }
    return true;
}

// Each instruction of a listing takes a microsecond and a hundred bytes, so the limit is checked beforehand.
static bool check_length(Builder *builder, const Kernel *kernel, const Image *image) {
    uint64_t count = 0;
    if (image->code_end - image->base > MAX_CODE_INSTRUCTIONS &&
        !disassemble_estimate(image, builder->scratch, &count, builder->error))
        return false;
    return count <= MAX_CODE_INSTRUCTIONS ||
           REFUSE_KERNEL(
               kernel, NULL, builder->error,
               "its code has about %.1f million instructions, which passes the limit of %d; use fewer "
               "and longer ones, such as nop(15), and put large buffers in `data`",
               (double)count / 1e6, MAX_CODE_INSTRUCTIONS);
}

// Links each copy and disassembles it. Identical images are disassembled only once.
static bool link_and_list(Builder *builder, const ThreadCopy *copies, size_t count) {
    Arena *objects = &builder->objects;
    Image **distinct = NEW(objects, Image *, count);
    Listing *listings = NEW(objects, Listing, count);
    Map seen = {0};
    size_t distinct_count = 0;
    for (const ThreadCopy *copy = copies; copy < copies + count; copy++) {
        Program *program = copy->program;
        Image *image = &program->images[copy->thread];
        uint64_t *globals = NEW(objects, uint64_t, program->kernel->expected_count);
        program->counters[copy->thread] = copy->unit->counter;
        if (!link_image(builder->arena, program->kernel, copy->thread, &copy->unit->object, program->data,
                        image, globals, builder->error) ||
            !check_length(builder, program->kernel, image) ||
            (copy->thread == 0 && !add_checks(builder, program, globals)))
            return false;
        void **listing = map_slot(objects, &seen, image->full_hash);
        if (!*listing) {
            *listing = &listings[distinct_count];
            distinct[distinct_count++] = image;
        }
    }
    if (!disassemble_images(builder->arena, distinct, distinct_count, false, builder->scratch, listings,
                            builder->error))
        return false;
    for (const ThreadCopy *copy = copies; copy < copies + count; copy++) {
        Image *image = &copy->program->images[copy->thread];
        image->listing = *(Listing *)map_get(&seen, image->full_hash);
    }
    return true;
}

// Notes the headers of each compiled copy, and hands over those whose code turns out to need the system's
// linker. Returns how many copies are left.
static size_t take_out_linked(Builder *builder, ThreadCopy *copies, size_t count) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        Program *program = copies[i].program;
        TranslationUnit *unit = copies[i].unit;
        for (; unit->headers.count; unit->headers.count--) // one program of those that share them is enough
            words_add(builder->arena, &program->inputs,
                      arena_text(builder->arena, unit->headers.list[unit->headers.count - 1]));
        if (program->kernel->form == FORM_C && link_needs_system(&unit->object)) {
            program->needs_link = true;
            program->images = NULL;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!copies[i].program->needs_link)
            copies[left++] = copies[i];
    return left;
}

// A body's loop needs a counter register that the body does not use. The first choice is made from the text,
// but macros, .byte and implicit operands hide uses that only the decoder shows. Such copies are built again
// with another register.
static bool build_copies(Builder *builder, ThreadCopy *copies, size_t count) {
    while (count) {
        TranslationUnit **units = NULL;
        size_t unit_count = 0, again = 0;
        Map listed = {0};
        for (size_t i = 0; i < count; i++) {
            void **slot = map_slot(&builder->objects, &listed, (uintptr_t)copies[i].unit);
            if (!*slot)
                *slot = *PUSH(&builder->objects, units, unit_count) = copies[i].unit;
        }
        if (!translate_units(&builder->objects, units, unit_count, builder->scratch, builder->error))
            return false;
        count = take_out_linked(builder, copies, count);
        if (!link_and_list(builder, copies, count))
            return false;
        for (size_t i = 0; i < count; i++) {
            const Kernel *kernel = copies[i].program->kernel;
            Image *image = &copies[i].program->images[copies[i].thread];
            TranslationUnit *unit = copies[i].unit;
            RegisterSet used = kernel->form == FORM_BODY ? inspect_registers(kernel, image) : 0;
            if (used >> unit->counter & 1) {
                unit->avoided |= used;
                copies[again++] = copies[i];
            } else if (kernel->form == FORM_C) {
                inspect_mark_hot_loop(image);
            } else if (!inspect_assembly(kernel, copies[i].thread, image, unit->pads, builder->error) ||
                       !reach_check(builder->arena, copies[i].program, copies[i].thread, unit->has_values,
                                    &builder->warned, builder->error)) {
                return false;
            }
        }
        count = again;
    }
    return true;
}

static bool build_round(Builder *builder, const Kernel *kernels, size_t count, Program *programs) {
    ThreadCopy *copies = NULL;
    size_t copy_count = 0;
    Map units = {0};
    for (size_t i = 0; i < count; i++) {
        const Kernel *kernel = &kernels[i];
        Program *program = &programs[i];
        *program = (Program){.kernel = kernel, .skipped = why_skipped(builder, kernel)};
        program->needs_link = !program->skipped && compile_is_linked(kernel);
        if (program->skipped || program->needs_link)
            continue;
        program->images = NEW(builder->arena, Image, kernel->threads);
        program->counters = NEW(builder->arena, int, kernel->threads);
        program->data = layout_place_data(builder->arena, kernel);
        for (size_t thread = 0; thread < kernel->threads; thread++) {
            void **unit = map_slot(&builder->objects, &units, translate_key(kernel, thread));
            if (!*unit)
                *unit = arena_copy(&builder->objects, &(TranslationUnit){.kernel = kernel, .thread = thread},
                                   sizeof(TranslationUnit));
            *PUSH(&builder->objects, copies, copy_count) = (ThreadCopy){program, thread, *unit};
        }
    }
    if (!build_copies(builder, copies, copy_count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (programs[i].images)
            programs[i].failed = inspect_expected_bytes(builder->arena, &kernels[i], &programs[i].images[0]);
    return true;
}

bool build_programs(Arena *arena, const Kernel *kernels, size_t count, Program *programs, Error *error) {
    Builder builder = {.arena = arena, .error = error};
    if (!process_find(arena, "as") || !process_find(arena, "objdump"))
        return FAIL(error, "building kernels needs `as` and `objdump`; install binutils");
    if (!(builder.scratch = scratch_create(arena, error)))
        return false;
    bool built = true;
    for (size_t first = 0; built && first < count; first += ROUND_KERNELS) {
        built = build_round(&builder, kernels + first,
                            count - first < ROUND_KERNELS ? count - first : ROUND_KERNELS, programs + first);
        arena_free(&builder.objects);
    }
    scratch_remove(builder.scratch);
    return built;
}
