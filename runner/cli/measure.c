// Measures scripts into a run folder.
#include "cli/measure.h"

#include "base/text.h"
#include "cli/progress.h"
#include "cli/selection_lines.h"
#include "cli/terminal.h"
#include "cli/watchdog.h"
#include "report/report.h"
#include "run/run.h"
#include "run/run_folder.h"
#include "store/file_names.h"

#include <string.h>
#include <sys/random.h>

enum { DEFAULT_TIMEOUT_SECONDS = 10, SEED_RANGE = 1000000000 };

static uint32_t new_seed(void) {
    uint32_t seed = 0;
    return getrandom(&seed, sizeof seed, 0) < 0 ? 1 : seed % SEED_RANGE;
}

// Only the last part of each path is kept, because the rest can hold a user's name.
static const char *path_for_the_record(Arena *arena, const char *whole) {
    char *path = arena_text(arena, whole);
    while (text_ends(path, "/") && path[1])
        path[strlen(path) - 1] = '\0';
    return text_shell_quoted(arena, basename(path));
}

static const char *command_for_the_record(Arguments *arguments, const char *command_name) {
    Buffer command = {0};
    buffer_format(&command, "cyclebook %s", command_name);
    for (size_t i = 0; i < arguments->operand_count; i++)
        buffer_format(&command, " %s", path_for_the_record(&arguments->arena, arguments->operands[i]));
    buffer_text(&command, options_for_the_record(arguments));
    if (arguments->given[OPTION_REUSE])
        buffer_format(&command, " --reuse %s",
                      path_for_the_record(&arguments->arena, arguments->given[OPTION_REUSE]));
    return buffer_finish(&command, &arguments->arena);
}

RunRequest measure_request(Arguments *arguments, const char *command_name) {
    const char *const *given = arguments->given;
    RunOptions options = {
        .folder = given[OPTION_RESUME] && !given[OPTION_OUTPUT] ? LATEST_RUN : given[OPTION_OUTPUT],
        .resume = given[OPTION_RESUME],
        .quick = given[OPTION_QUICK],
        .cpu = (int)options_number(arguments, OPTION_CPU, -1),
        .jobs = (size_t)options_number(arguments, OPTION_JOBS, 1),
        .seed = (uint64_t)options_number(arguments, OPTION_SEED, new_seed()),
        .repetitions = (size_t)options_number(arguments, OPTION_REPETITIONS, 0),
        .patience_seconds = options_number(arguments, OPTION_PATIENCE, -1),
        .timeout_seconds = options_number(arguments, OPTION_TIMEOUT, DEFAULT_TIMEOUT_SECONDS),
        .only = given[OPTION_ONLY],
        .reuse = given[OPTION_REUSE],
        .paper = given[OPTION_PAPER] ? given[OPTION_PAPER] : "a4",
        .command = command_for_the_record(arguments, command_name),
    };
    return (RunRequest){.scripts = arguments->operands,
                        .script_count = arguments->operand_count,
                        .options = options,
                        .seed_given = given[OPTION_SEED]};
}

static bool measure_study(Arena *arena, Study *study, RunRequest *request, const char **path, Error *error) {
    Selection selection;
    if (!selection_open(&selection, study, &request->options, request->seed_given, error))
        return false;
    study->screen = request->screen;
    for (size_t i = 0; i < request->script_count; i++)
        if (request->text
                ? !study_add_text(study, request->scripts[i], request->text, error)
                : !study_add(study, request->scripts[i], request->trees ? request->trees[i] : NULL, error))
            return false;
    study->screen = (KernelScreen){0}; // the controls, which are built later, are cyclebook's own
    Folder folder;
    Progress progress;
    if (!selection_finish(&selection, error) ||
        !run_folder_open(arena, study, &request->options, &folder, error) ||
        (!request->silent && !selection_store(&selection, &folder, error)))
        return false;
    *path = folder.path;
    if (!request->silent)
        selection_lines_print(&selection, *path);
    const char *advice =
        request->silent
            ? ""
            : arena_format(arena,
                           "; the finished measurements are kept. To complete the run, repeat the "
                           "command with `-o %s --resume`",
                           text_shell_quoted(arena, *path));
    // With a moment's grace the supervisor ends its worker, and whatever the kernel has started.
    watchdog_allow_grace(advice);
    Observer observer = progress_start(&progress, request->silent);
    bool measured = run_execute(study, &request->options, &observer, &folder, error);
    terminal_clear_status();
    if (!measured && !request->silent)
        error_describe(error, false, "%s%s", error->message, advice);
    return measured;
}

// An empty value is an option that was not given, and reads as 0.
static bool recall_number(const Folder *folder, const char *key, Option option, double *number,
                          Error *error) {
    const char *value = properties_get(&folder->info, key);
    *number = 0;
    return !*value || options_check(option, value, number, error) ||
           WITHIN(error, "%s, key `%s`: ", folder_path(folder, INFO_FILE), key);
}

bool measure_recall_options(const Folder *folder, RunOptions *options, Error *error) {
    const char *quick = properties_get(&folder->info, "quick");
    double seed, repetitions;
    if (!recall_number(folder, "seed", OPTION_SEED, &seed, error) ||
        !recall_number(folder, "repetitions", OPTION_REPETITIONS, &repetitions, error))
        return false;
    options->seed = (uint64_t)seed;
    options->repetitions = (size_t)repetitions;
    options->quick = strcasecmp(quick, "true") == 0;
    return options->quick || strcasecmp(quick, "false") == 0 ||
           REFUSE(error, "%s, key `quick`: it must be true or false, not \"%s\"",
                  folder_path(folder, INFO_FILE), quick);
}

// A resumed run keeps the options that shaped its measurements. Asking for others is an error.
static bool keep_options(Arena *arena, RunRequest *request, Error *error) {
    Folder folder;
    const RunOptions asked = request->options, *kept = &request->options;
    if (text_equal(asked.folder, LATEST_RUN) && !file_exists(asked.folder))
        return REFUSE(error, "there is no run to resume in %s; name its folder with -o", asked.folder);
    if (folder_holds_run(arena, asked.folder) && (!folder_open(arena, asked.folder, &folder, error) ||
                                                  !measure_recall_options(&folder, &request->options, error)))
        return false;
    const char *changed = NULL;
    if (asked.repetitions && asked.repetitions != kept->repetitions)
        changed = "repetitions";
    else if (request->seed_given && asked.seed != kept->seed)
        changed = "seed";
    else if (asked.quick && !kept->quick)
        changed = "quick";
    return !changed || REFUSE(error, "cannot resume %s: --%s is not as the run began; leave it out",
                              asked.folder, changed);
}

bool measure_scripts(Arena *arena, RunRequest *request, const char **folder, Error *error) {
    if (!request->silent && !report_font_folder())
        return FAIL(error, "the report needs the Liberation fonts; install fonts-liberation");
    if (request->options.resume && !keep_options(arena, request, error))
        return false;
    Study study;
    bool measured =
        study_open(&study, request->options.cpu, request->options.quick, &terminal_warnings, error) &&
        measure_study(arena, &study, request, folder, error);
    study_close(&study);
    return measured;
}
