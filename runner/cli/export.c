// `cyclebook export` writes one point of a run as a C program.
#include "base/hash.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "cli/watchdog.h"
#include "document/wording.h"
#include "export/standalone.h"
#include "instruction/expand.h"
#include "run/inputs.h"

#include <stdlib.h>
#include <string.h>

// The measurement is named alone, or as NOTEBOOK/MEASUREMENT.
static bool find_measurement(RunResults *results, const char *name, NotebookResults **found, size_t *index,
                             Error *error) {
    Suggestion suggestion = {.word = name};
    size_t matches = 0;
    for (NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++) {
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++) {
            const char *full =
                arena_format(&results->arena, "%s/%s", notebook->name, notebook->measurements[i]->name);
            suggestion_consider(&suggestion, full);
            if (!text_equal(name, notebook->measurements[i]->name))
                suggestion_consider(&suggestion, notebook->measurements[i]->name);
            if ((text_equal(name, full) || text_equal(name, notebook->measurements[i]->name)) && !matches++) {
                *found = notebook;
                *index = i;
            }
        }
    }
    return matches == 1 ||
           REFUSE(error, "the run has %s measurement \"%s\"%s", matches ? "more than one" : "no", name,
                  suggestion_text(&results->arena, &suggestion, "", "", "; name it as NOTEBOOK/MEASUREMENT"));
}

// A run folder keeps listings and not programs, so the point is built again, and its bytes are checked
// against the stored hash.
static bool export_point(RunResults *results, const Arguments *arguments, const char *scratch, Buffer *source,
                         Error *error) {
    Arena *arena = &results->arena;
    const Properties *info = &results->run.folder.info;
    NotebookResults *notebook = NULL;
    size_t index = 0;
    int64_t number;
    if (!find_measurement(results, arguments->operands[1], &notebook, &index, error))
        return false;
    const Measurement *stored = notebook->measurements[index];
    if (!text_to_integer(arguments->operands[2], &number) || number < 0 ||
        (size_t)number >= stored->point_count)
        return REFUSE(error, "POINT is a number from the `point` column, 0 to %zu, not \"%s\"",
                      stored->point_count - 1, arguments->operands[2]);
    if (!text_equal(properties_get(info, "arch"), arch.name))
        return FAIL(error, "the run is from %s, so export it on such a machine",
                    properties_get(info, "arch"));
    const Point *point = &stored->points[number];
    Measurement planned;
    Kernel *kernels;
    Program program;
    if (!notebook_plan(&notebook->evaluated, index, arena, &planned, &kernels, error))
        return false;
    if (planned.point_count != stored->point_count)
        return FAIL(error, "the stored script does not give the stored points");
    watchdog_lift_budget(); // the tools have limits of their own
    if (!inputs_restore(&results->run.folder, notebook->name, scratch, &kernels[number].tree, error) ||
        !expand_instructions(arena, &kernels[number], &planned.points[number], 1,
                             properties_get(info, "flags"), error) ||
        !build_programs(arena, &kernels[number], 1, &program, error))
        return false;
    if (program.needs_link)
        return REFUSE(error,
                      "%s is a program of its own, and cannot be exported; `cyclebook rerun` repeats it",
                      point->label);
    if (!program.images)
        return FAIL(error, "%s has no code: %s", point->label, program.skipped);
    bool is_same = text_equal(hash_name(arena, program.images->code_hash), point->code_hash);
    if (!is_same)
        warnings_add(&terminal_warnings,
                     "this machine's compiler or assembler gives other bytes than those that were measured");
    const Estimate *ns = point_estimate(point, "ns", ORIGIN_TIMED);
    const char *timing =
        is_same ? arena_format(arena, "On %s its ns per iteration were: %s.", wording_machine(arena, info),
                               wording_estimate(arena, ns->status, ns->value, ns->low, ns->high))
                : "These are not the bytes that were measured, so the run's timing does not apply.";
    const char *origin = arena_format(arena, "%s/%s, point %s, exported by cyclebook.\n%s", notebook->name,
                                      stored->name, point->label, timing);
    return standalone_write(source, &program, point, strtoull(properties_get(info, "seed"), NULL, 10), origin,
                            error);
}

static int perform(Arguments *arguments, Error *error) {
    const char *output = arguments->given[OPTION_OUTPUT];
    RunResults results;
    Buffer source = {0};
    watchdog_impose_budget(options_number(arguments, OPTION_BUDGET, 1));
    const char *scratch = scratch_create(&arguments->arena, error);
    if (!scratch)
        return COMMAND_FAILED;
    bool done = results_open(&results, arguments->operands[0], NULL, &terminal_warnings, error) &&
                export_point(&results, arguments, scratch, &source, error);
    scratch_remove(scratch);
    if (done)
        terminal_make_harmless(source.bytes); // its comments quote the folder
    if (done && output)
        done = file_write_named(output, source.bytes, strlen(source.bytes), error);
    else if (done)
        fputs(source.bytes, stdout);
    buffer_free(&source);
    results_close(&results);
    return done ? EXIT_DONE : COMMAND_FAILED;
}

const Command export_command = {
    .name = "export",
    .operands = "RUN MEASUREMENT POINT",
    .summary = "Write one point as a C program that stands alone; this runs the script's compiler",
    .output = "the C file (default: standard output)",
    .min_operands = 3,
    .max_operands = 3,
    .examples = "  cyclebook export results/latest sums 12 -o point.c && cc point.c && ./a.out\n",
    .perform = perform,
};
