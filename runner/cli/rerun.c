// `cyclebook rerun` measures a stored run's scripts again, with the user's consent, and compares the two
// runs.
#include "base/path.h"
#include "cli/consent.h"
#include "cli/measure.h"
#include "cli/reporting.h"
#include "cli/watchdog.h"
#include "run/inputs.h"
#include "store/file_names.h"
#include "store/unpack.h"

static int rerun_in(const char *scratch, Arguments *arguments, Error *error) {
    Arena *arena = &arguments->arena;
    char *runs[2] = {arguments->operands[0], NULL}, **scripts = NULL;
    const char *measured;
    Folder folder;
    Consent consent = {.arena = arena};
    RunRequest request = measure_request(arguments, "rerun");
    double budget = options_number(arguments, OPTION_BUDGET, 1);
    watchdog_impose_budget(budget);
    if (!file_is_directory(runs[0])) {
        runs[0] = arena_format(arena, "%s/original", scratch);
        if (!unpack_report(arena, arguments->operands[0], runs[0], error))
            return COMMAND_FAILED;
    }
    if (!folder_open(arena, runs[0], &folder, error) ||
        !unpack_scripts(&folder, arena_format(arena, "%s/scripts", scratch), &scripts, &request.script_count,
                        error) ||
        !measure_recall_options(&folder, &request.options, error))
        return COMMAND_FAILED;
    request.options.repeated = &folder;
    request.scripts = scripts;
    request.trees = NEW(arena, const SourceTree *, request.script_count);
    for (size_t i = 0; i < request.script_count; i++)
        if (!inputs_restore(&folder, path_name(arena, scripts[i], ".lua"),
                            arena_format(arena, "%s/inputs/%zu", scratch, i), &request.trees[i], error))
            return COMMAND_FAILED;
    request.screen = (KernelScreen){consent_covers, &consent};
    if (!consent_show(&consent, &request, error))
        return COMMAND_FAILED;
    watchdog_lift_budget();
    if ((!arguments->given[OPTION_YES] && !consent_ask(error)) ||
        !measure_scripts(arena, &request, &measured, error))
        return COMMAND_FAILED;
    int status = reporting_finish_run(measured, false, budget, error);
    if (status == COMMAND_FAILED)
        return COMMAND_FAILED;
    runs[1] = arena_text(arena, measured);
    Destination comparison = {.path = arena_format(arena, "%s/" COMPARISON_FILE, measured)};
    int compared = reporting_redraw(arguments, runs, COUNT_OF(runs), comparison, error);
    return compared == COMMAND_FAILED ? COMMAND_FAILED : status | compared;
}

static int perform(Arguments *arguments, Error *error) {
    const char *scratch = scratch_create(&arguments->arena, error);
    if (!scratch)
        return COMMAND_FAILED;
    int status = rerun_in(scratch, arguments, error);
    scratch_remove(scratch);
    return status;
}

const Command rerun_command = {
    .name = "rerun",
    .operands = "RUN|REPORT.pdf",
    .summary = "Repeat a run here, from its folder or its PDF, and compare the two",
    .output = "the new run's folder (default: results/DATE-TIME-CPU)",
    .min_operands = 1,
    .max_operands = 1,
    .examples = "  cyclebook rerun report.pdf\n"
                "  cyclebook rerun results/before --yes --strict\n",
    .perform = perform,
};
