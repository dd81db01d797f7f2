// Writes the report of one run, or the comparison of several.
#include "cli/reporting.h"

#include "base/budget.h"
#include "base/text.h"
#include "cli/fail_on.h"
#include "cli/instruction_print.h"
#include "cli/outcome.h"
#include "cli/terminal.h"
#include "cli/watchdog.h"
#include "compare/document.h"
#include "compare/speeds_csv.h"
#include "compose/compose.h"
#include "document/publish.h"
#include "results/instructions_csv.h"
#include "store/claims_file.h"
#include "store/file_names.h"

// Opening more runs than this takes long enough that the user is told why.
enum { MAX_OPENED_SILENTLY = 5 };
enum { PRINT_DOTS_PER_INCH = 300 };

// A report needs only the estimates.
static bool open_run(RunResults *results, const char *folder, const char *script, Error *error) {
    bool opened = results_open(results, folder, script, &terminal_warnings, error);
    stored_run_free_samples(&results->run);
    return opened;
}

// Markdown gets the brief report, and cannot carry attachments.
static Document compose_for(RunResults *results, const char *output) {
    bool markdown = publish_is_markdown(output);
    budget_doing("computing the prose and figures of %s", results->run.folder.path);
    Document document = compose_report(results, markdown);
    if (!markdown)
        compose_attachments(results, &document);
    return document;
}

static void warn_of_cost(void) {
    double needed = budget_factor_needed();
    if (needed > 1)
        terminal_say(
            "cyclebook: this report was costly to draw; to draw it again, give `report` --budget %.0f",
            2 * needed);
}

bool reporting_write_run(RunResults *results, const char *folder, double budget, Error *error) {
    watchdog_impose_budget(budget);
    if (!open_run(results, folder, NULL, error) || !results_store(results, error) ||
        !instructions_csv_store(results, error))
        return false;
    const char *path = folder_path(&results->run.folder, REPORT_FILE);
    Document document = compose_for(results, path);
    if (!publish_document(&document, (Destination){.path = path}, &terminal_warnings, error))
        return false;
    warn_of_cost();
    return true;
}

static int sum_up_run(RunResults *results, const char *path, bool strict) {
    instruction_print_tables(results);
    return outcome_print_run(results, path, strict);
}

int reporting_finish_run(const char *folder, bool strict, double budget, Error *error) {
    RunResults results;
    int status = COMMAND_FAILED;
    if (reporting_write_run(&results, folder, budget, error))
        status = sum_up_run(&results, folder_path(&results.run.folder, REPORT_FILE), strict);
    results_close(&results);
    return status;
}

static FigureFormat figure_format(const Arguments *arguments) {
    const char *given = arguments->given[OPTION_FIGURE_FORMAT];
    return (FigureFormat){given ? given : "pdf", PRINT_DOTS_PER_INCH};
}

static bool check_figure_options(Arguments *arguments, Error *error) {
    if (arguments->given[OPTION_FIGURE_FORMAT] && !arguments->given[OPTION_FIGURES])
        return REFUSE(error, "--figure-format needs --figures DIR, the folder for the figures");
    return figure_file_check_tool(&arguments->arena, figure_format(arguments), error);
}

// The output may name the folder's own report by any path.
static bool keep_claims_in_step(RunResults *results, const char *output, Error *error) {
    const Folder *folder = &results->run.folder;
    return !file_is_same(output, folder_path(folder, REPORT_FILE)) ||
           (claims_file_write(folder, results_claims_csv(results), error) &&
            instructions_csv_store(results, error));
}

// Writes the document, on the paper and with the separate figures that the options ask for. `only_run` is
// NULL for a comparison.
static bool publish(const Arguments *arguments, Document document, RunResults *only_run, Destination output,
                    Error *error) {
    const char *const *given = arguments->given;
    if (given[OPTION_PAPER])
        document.paper = compose_paper(given[OPTION_PAPER]);
    return publish_document(&document, output, &terminal_warnings, error) &&
           (!only_run || keep_claims_in_step(only_run, output.path, error)) &&
           (!given[OPTION_FIGURES] || publish_figures(&document, given[OPTION_FIGURES],
                                                      figure_format(arguments), &terminal_warnings, error));
}

static int redraw_run(const Arguments *arguments, RunResults *run, Destination output, Error *error) {
    if (!publish(arguments, compose_for(run, output.path), run, output, error))
        return COMMAND_FAILED;
    return sum_up_run(run, output.path, arguments->given[OPTION_STRICT]);
}

static int compare_runs(const Arguments *arguments, RunResults *runs, size_t count, unsigned fail_on,
                        Destination output, Error *error) {
    budget_doing("comparing the runs");
    ChangeRule rule = {arguments->given[OPTION_THRESHOLD],
                       options_number(arguments, OPTION_THRESHOLD, 0) / 100};
    ComparisonOutcome outcome = {.comparison = comparison_match(runs, count),
                                 .fail_on = fail_on,
                                 .strict = arguments->given[OPTION_STRICT]};
    outcome.changes = changes_find(&outcome.comparison, rule);
    Speeds speeds;
    bool as_csv = text_ends(output.path, ".csv"), written;
    if (fail_on || as_csv) {
        if (!speeds_find(&outcome.comparison, rule, &speeds, error))
            return COMMAND_FAILED;
        outcome.speeds = &speeds;
    }
    if (as_csv) {
        Contents csv = speeds_csv(&outcome.comparison, &speeds);
        written = file_write_named(output.path, csv.bytes, csv.length, error);
    } else {
        written = publish(arguments, document_compare(&outcome.comparison, &outcome.changes, outcome.speeds),
                          NULL, output, error);
    }
    return written ? outcome_print_comparison(&outcome, output.path) : COMMAND_FAILED;
}

int reporting_redraw(Arguments *arguments, char *const *runs, size_t count, Destination output,
                     Error *error) {
    const char *kinds = arguments->given[OPTION_FAIL_ON];
    unsigned fail_on = 0;
    if (!check_figure_options(arguments, error) ||
        (kinds && !fail_on_parse(&arguments->arena, kinds, &fail_on, error)))
        return COMMAND_FAILED;
    RunResults *results = NEW(&arguments->arena, RunResults, count);
    size_t opened = 0;
    bool readable = true;
    watchdog_impose_budget(options_number(arguments, OPTION_BUDGET, 1));
    if (count > MAX_OPENED_SILENTLY)
        terminal_say("judging the claims of %zu runs from their samples", count);
    for (; readable && opened < count; opened++)
        readable = open_run(&results[opened], runs[opened], arguments->given[OPTION_SCRIPT], error);
    int status = COMMAND_FAILED;
    if (readable)
        status = count == 1 ? redraw_run(arguments, results, output, error)
                            : compare_runs(arguments, results, count, fail_on, output, error);
    while (opened)
        results_close(&results[--opened]);
    return status;
}
