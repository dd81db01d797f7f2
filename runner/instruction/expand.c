// Gives kernels with `latency` or `throughput` their loops.
#include "instruction/expand.h"

#include "base/text.h"
#include "instruction/loops.h"
#include "instruction/reading.h"
#include "instruction/values.h"

static const char *lacks(Arena *arena, const char *extension) {
    return extension ? arena_format(arena, "this CPU lacks it (%s)", extension) : "this CPU lacks it";
}

static void install(Arena *arena, const InstructionForm *form, const GeneratedLoop *loop, bool whole_loop,
                    Kernel *kernel) {
    unsigned trip = loop->is_latency ? LATENCY_TRIP_COPIES : THROUGHPUT_TRIP_COPIES;
    kernel->form = whole_loop ? FORM_LOOP : FORM_BODY;
    kernel->count = whole_loop ? arena_text(arena, arch_register_name(arch_quiet_counter, 64)) : NULL;
    kernel->syntax = SYNTAX_INTEL;
    kernel->parts[PART_SETUP] = loop->setup;
    kernel->parts[PART_LOOP] = loop->code;
    kernel->per = loop->copies;
    kernel->unroll = kernel->expected_iterations = (trip + loop->copies - 1) / loop->copies;
    kernel->if_illegal = lacks(arena, form->listed.decoded.extension);
    values_add_buffers(arena, form, kernel);
}

static bool expand(Arena *arena, const InstructionForm *form, const char *cpu_flags, Kernel *kernel,
                   GeneratedLoop *loop, Error *error) {
    const char *flag = form->unsupported ? NULL : arch_needed_flag(&form->listed);
    LatencyPath path = {0};
    if ((kernel->skipped = form->unsupported))
        return true;
    if (loop->is_latency) {
        if (!paths_choose(arena, form, kernel, &path, error))
            return false;
        loop->from = path.from == NO_OPERAND ? NULL : form->operands[path.from].name;
        loop->to = path.to == NO_OPERAND ? NULL : form->operands[path.to].name;
    }
    if (flag && !text_among(flag, cpu_flags))
        kernel->skipped = lacks(arena, flag);
    else if (path.impossible)
        kernel->skipped = path.impossible;
    else if (!(loop->is_latency ? latency_write(arena, form, path, loop)
                                : throughput_write(arena, form, loop)))
        kernel->skipped = "no loop is written for it, because too few registers go with its operands";
    else
        install(arena, form, loop, loop->is_latency && latency_is_whole_loop(form, path), kernel);
    return true;
}

bool expand_instructions(Arena *arena, Kernel *kernels, Point *points, size_t count, const char *cpu_flags,
                         Error *error) {
    Kernel *written = NULL;
    size_t *indexes = NULL, written_count = 0, index_count = 0;
    for (size_t i = 0; i < count; i++) {
        const Kernel *kernel = &kernels[i];
        if (!kernel->latency && !kernel->throughput)
            continue;
        points[i].generated = NEW(arena, GeneratedLoop, 1);
        *points[i].generated =
            (GeneratedLoop){.instruction = kernel->parts[PART_LOOP], .is_latency = kernel->latency};
        if (kernel->skipped)
            continue;
        *PUSH(arena, written, written_count) = *kernel;
        *PUSH(arena, indexes, index_count) = i;
    }
    InstructionForm *forms = NEW(arena, InstructionForm, written_count);
    if (written_count && !reading_forms(arena, written, written_count, forms, error))
        return false;
    for (size_t i = 0; i < written_count; i++) {
        Kernel *kernel = &kernels[indexes[i]];
        if (!expand(arena, &forms[i], cpu_flags, kernel, points[indexes[i]].generated, error))
            return false;
        points[indexes[i]].unroll = kernel->unroll;
        points[indexes[i]].per = kernel->per;
    }
    return true;
}
