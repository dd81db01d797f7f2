// `cyclebook check` builds notebooks and lists their code, without measuring.
#include "base/text.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "document/wording.h"
#include "ports/probe.h"
#include "run/run.h"
#include "scheduler/cost.h"

#include <inttypes.h>

static const double FIXED_SECONDS = 0.3; // of a run, for the estimate of its time
enum { MAX_LINES = 200, BYTES_COLUMN = 3 * 11 };

static void print_listing(Arena *arena, const Point *point) {
    terminal_print("\n%s:", point->label);
    const Listing *listing = &point->listing;
    for (size_t i = 0; i < listing->count && i < MAX_LINES; i++) {
        const Instruction *instruction = &listing->instructions[i];
        if (instruction->part < PART_COUNT &&
            (i ? instruction[-1].part != instruction->part : instruction->part != PART_LOOP))
            terminal_print("  %s", part_names[instruction->part]);
        terminal_print("  %c %08" PRIx64 "  %-*s %s", instruction->hot ? '|' : ' ', instruction->address,
                       BYTES_COLUMN - 1, listing_hex(arena, instruction), instruction->text);
    }
    if (listing->count > MAX_LINES)
        terminal_print("    ... and %zu more instructions", listing->count - MAX_LINES);
}

// Lists each kernel at its first point. Returns the estimated seconds.
static double print_measurement(Study *study, const PmuCheck *pmu, const NotebookPlan *plan,
                                MeasurementPlan *planned, bool quick, bool *failed) {
    Measurement *measurement = &planned->measurement;
    Passes passes = passes_plan(&study->arena, &study->host, pmu, &planned->events, measurement);
    terminal_print("%s/%s: %s, %s", plan->name, measurement->name,
                   wording_count(&study->arena, measurement->point_count, "point"),
                   wording_count(&study->arena, passes.count, "pass"));
    for (size_t i = 0; i < measurement->counter_count; i++)
        if (measurement->counters[i].unavailable &&
            (!i ||
             !text_equal(measurement->counters[i].unavailable, measurement->counters[i - 1].unavailable)))
            terminal_print("  %s is unavailable: %s", measurement->counters[i].name,
                           measurement->counters[i].unavailable);
    const char *listed = NULL;
    for (size_t i = 0; i < measurement->point_count; i++) {
        const Point *point = &measurement->points[i];
        if (point->listing.count && point->kernel != listed) {
            print_listing(&study->arena, point);
            listed = point->kernel;
        }
        if (point->status >= STATUS_SKIPPED && (!i || !text_equal(point->note, point[-1].note)))
            terminal_print("  %s will be %s: %s", point->label, status_names[point->status], point->note);
        *failed |= point->status == STATUS_FAILED;
    }
    double work = cost_of_points(planned->programs, measurement, planned->spec.repetitions, quick) *
                  (double)passes.count;
    if (planned->spec.ports)
        work += TRIAL_WORK * PROBE_LOOP_TRIALS * (double)probe_loop_count(planned->programs, measurement);
    terminal_print("%s", "");
    return work * TYPICAL_POINT_SECONDS;
}

static int check(Study *study, const Arguments *arguments, Error *error) {
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!study_add(study, arguments->operands[i], NULL, error))
            return COMMAND_FAILED;
    PmuCheck pmu;
    pmu_check(&study->arena, &study->catalog, &study->host, 0, &pmu);
    bool quick = arguments->given[OPTION_QUICK], failed = false;
    double seconds = FIXED_SECONDS;
    for (const NotebookPlan *plan = study->notebooks; plan < study->notebooks + study->notebook_count; plan++)
        for (size_t i = 0; i < plan->measurement_count; i++)
            seconds += print_measurement(study, &pmu, plan, &plan->measurements[i], quick, &failed);
    terminal_print("%s: an estimated %.1f s of measuring if the kernels are short, and at most %.0f s of "
                   "waiting for a quiet core",
                   wording_count(&study->arena, study->point_count, "point"), seconds,
                   run_default_patience(study->point_count, quick));
    return failed ? EXIT_TROUBLE : EXIT_DONE;
}

static int perform(Arguments *arguments, Error *error) {
    Study study;
    int status = study_open(&study, -1, arguments->given[OPTION_QUICK], &terminal_warnings, error)
                     ? check(&study, arguments, error)
                     : COMMAND_FAILED;
    study_close(&study);
    return status;
}

const Command check_command = {
    .name = "check",
    .operands = "SCRIPT|DIR...",
    .summary = "Build notebooks, list their code and estimate the time; measure nothing",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .examples = "  cyclebook check sums.lua\n",
    .perform = perform,
};
