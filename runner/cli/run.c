// `cyclebook run` measures notebooks, and writes their report.
#include "base/text.h"
#include "cli/measure.h"
#include "cli/reporting.h"
#include "run/inputs.h"
#include "store/file_names.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

// The script in a run's folder is built from the inputs that the run has kept.
static bool restore_inputs(Arena *arena, const char *script, const char *directory, const SourceTree **tree,
                           Error *error) {
    const char *real = realpath(script, NEW(arena, char, PATH_MAX)), *parts[2];
    Folder *folder = NEW(arena, Folder, 1);
    if (!real || !text_match(arena, real, "^(.*)/([^/]+/[^/]+)$", parts, 2))
        return true;
    const char *notebook = stored_notebook_of_script(arena, parts[1]);
    return !notebook || !folder_holds_run(arena, parts[0]) ||
           (folder_open(arena, parts[0], folder, error) &&
            inputs_restore(folder, notebook, directory, tree, error));
}

static int run_in(const char *scratch, Arguments *arguments, Error *error) {
    Arena *arena = &arguments->arena;
    RunRequest request = measure_request(arguments, "run");
    const char *folder;
    request.trees = NEW(arena, const SourceTree *, request.script_count);
    for (size_t i = 0; i < request.script_count; i++)
        if (!restore_inputs(arena, request.scripts[i], arena_format(arena, "%s/%zu", scratch, i),
                            &request.trees[i], error))
            return COMMAND_FAILED;
    if (!measure_scripts(arena, &request, &folder, error))
        return COMMAND_FAILED;
    // The scripts are the user's own, so their report is drawn whatever it costs.
    return reporting_finish_run(folder, arguments->given[OPTION_STRICT], INFINITY, error);
}

static int perform(Arguments *arguments, Error *error) {
    const char *scratch = scratch_create(&arguments->arena, error);
    if (!scratch)
        return COMMAND_FAILED;
    int status = run_in(scratch, arguments, error);
    scratch_remove(scratch);
    return status;
}

const Command run_command = {
    .name = "run",
    .operands = "SCRIPT|DIR...",
    .summary = "Measure notebooks, which executes their native code, and write the report",
    .output = "the run's folder (default: results/DATE-TIME-CPU)",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .examples = "  cyclebook run sums.lua\n"
                "  cyclebook run experiments --quick -o /tmp/first\n"
                "  cyclebook run experiments --only d_stack/sums,calls\n"
                "  cyclebook run experiments --reuse results/latest\n"
                "  taskset -c 4-7 cyclebook run sums.lua --patience 300 --strict\n",
    .perform = perform,
};
