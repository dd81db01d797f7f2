// Fills in the blockers' registers, and assembles them.
#include "ports/blockers.h"

#include "base/text.h"
#include "code/build.h"
#include "code/layout.h"

#include <inttypes.h>
#include <string.h>

// The blockers' page is this far above the stack pointer, where no program's frames are.
enum { PAGE_DISTANCE = 0x8800 };

const char *blockers_text(Arena *arena, const char *text, const BlockerRegisters *registers) {
    Buffer source = {0};
    bool complete = true;
    for (const char *at = text; *at; at++) {
        if (*at != '%') {
            buffer_add(&source, *at == ';' ? "\n" : at, 1);
            continue;
        }
        char letter = *++at;
        int index = strchr("Dd", letter)   ? registers->destination
                    : strchr("Ss", letter) ? registers->source
                    : letter == 'V'        ? registers->vector_destination
                                           : registers->vector_source;
        if (letter == 'A')
            buffer_format(&source, "0x%" PRIx64, layout_stack_pointer(layout_base(0, 1), 0) + PAGE_DISTANCE);
        else if (index < 0)
            complete = false;
        else if (strchr("VW", letter))
            buffer_format(&source, "%d", index);
        else
            buffer_text(&source, arch_register_name(index, strchr("ds", letter) ? 32 : registers->bits));
    }
    const char *filled = buffer_finish(&source, arena);
    return complete ? filled : NULL;
}

Kernel blockers_empty_kernel(int bits) {
    static const ScriptFile file = {"the port probe", ""};
    return (Kernel){.label = "an empty loop",
                    .layout = NO_LAYOUT,
                    .file = &file,
                    .bits = bits,
                    .unroll = 1,
                    .threads = 1,
                    .per = 1,
                    .parts[PART_LOOP] = ""};
}

static BlockerCode code_of(const Image *image) {
    BlockerCode code = {0};
    for (const Segment *at = image->segments; at < image->segments + image->segment_count; at++)
        if (at->part == PART_SETUP)
            code = (BlockerCode){at->bytes, .size = at->own_size};
    for (size_t i = 0; i < image->listing.count; i++) {
        const Instruction *at = &image->listing.instructions[i];
        code.sets_flags |=
            at->part == PART_SETUP && arch_effects(at->bytes, at->size, image->bits).changes_flags;
    }
    return code;
}

// Each text becomes the setup of a kernel, so that one run of the assembler takes them all.
const Blockers *blockers_assemble(Arena *arena, Map *known, const BlockerRegisters *registers, Error *error) {
    uint64_t key = hash_bytes(HASH_START, registers, sizeof *registers);
    if (map_get(known, key))
        return map_get(known, key);
    size_t count = arch_blocker_form_count + 1;
    Kernel *kernels = NEW(arena, Kernel, count);
    Program *programs = NEW(arena, Program, count);
    BlockerCode *codes = NEW(arena, BlockerCode, count);
    for (size_t i = 0; i < count; i++) {
        const BlockerForm *form = i ? &arch_blocker_forms[i - 1] : &(BlockerForm){.text = arch_blocker_setup};
        const char *text = registers->map == MAP_WIDE && form->wide_text ? form->wide_text : form->text;
        kernels[i] = blockers_empty_kernel(registers->bits);
        kernels[i].parts[PART_SETUP] = blockers_text(arena, text, registers);
    }
    if (!build_programs(arena, kernels, count, programs, error))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        codes[i] = code_of(programs[i].images);
        if (!kernels[i].parts[PART_SETUP] || !kernels->parts[PART_SETUP])
            codes[i].obstacle = "the loop leaves no register free";
    }
    return *map_slot(arena, known, key) = arena_copy(arena, &(Blockers){*codes, codes + 1}, sizeof(Blockers));
}
