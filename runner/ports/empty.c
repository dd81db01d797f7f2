// Assembles the empty loops, and the blockers for them.
#include "ports/empty.h"

#include "code/build.h"

bool empty_build(Arena *arena, MapKind which, EmptyLoop loops[CLOSING_COUNT], Error *error) {
    Kernel *kernels = NEW(arena, Kernel, CLOSING_COUNT);
    Program *programs = NEW(arena, Program, CLOSING_COUNT);
    kernels[CLOSING_ARITHMETIC] = kernels[CLOSING_OTHER] = blockers_empty_kernel(64);
    kernels[CLOSING_OTHER].form = FORM_LOOP;
    kernels[CLOSING_OTHER].parts[PART_LOOP] = arch_blocker_loop;
    if (!build_programs(arena, kernels, CLOSING_COUNT, programs, error))
        return false;
    Map assembled = {0};
    for (LoopClosing closing = 0; closing < CLOSING_COUNT; closing++) {
        ProbedLoop *loop = NEW(arena, ProbedLoop, 1);
        const Program *program = &programs[closing];
        const char *obstacle =
            loop_read(arena, program, &(Point){.path = loop_whole_path(arena, program)}, loop);
        if (obstacle)
            return FAIL(error, "the port probe cannot read its own loop: %s", obstacle);
        loop->registers.map = which;
        loops[closing] = (EmptyLoop){loop, blockers_assemble(arena, &assembled, &loop->registers, error)};
        if (!loops[closing].blockers)
            return false;
    }
    return true;
}
