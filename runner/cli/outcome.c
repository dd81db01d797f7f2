// Sums up a run or a comparison on the terminal.
#include "cli/outcome.h"

#include "base/text.h"
#include "cli/fail_on.h"
#include "cli/options.h"
#include "cli/port_lines.h"
#include "cli/terminal.h"
#include "compare/cautions.h"
#include "document/advice.h"
#include "document/wording.h"

#include <math.h>

enum { MAX_LISTED_POINTS = 24, MAX_LISTED_CHANGES = 20 };

static void print_points(RunResults *results) {
    Arena *arena = &results->arena;
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++) {
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++) {
            for (const Point *point = notebook->measurements[i]->points;
                 point < notebook->measurements[i]->points + notebook->measurements[i]->point_count;
                 point++) {
                if (point_is_left_out(point))
                    continue;
                const Estimate *cycles = point_estimate(point, "cycles", ORIGIN_COUNT);
                const char *remark = point->generated && isfinite(cycles->value)
                                         ? generated_remark(arena, point->generated)
                                         : NULL;
                terminal_print(
                    "%s %s: %s%s%s", notebook->measurements[i]->name, point->label,
                    wording_estimate(arena, cycles->status, cycles->value, cycles->low, cycles->high),
                    isfinite(cycles->value) ? arena_format(arena, " cycles, %s", origin_names[cycles->origin])
                                            : "",
                    remark ? arena_format(arena, "; %s", remark) : "");
                port_lines_print_point(results, point);
            }
        }
    }
}

static size_t count_left_out(const RunResults *results) {
    size_t count = 0;
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++)
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++)
            if (point_is_left_out(notebook->measurements[i]->points))
                count += notebook->measurements[i]->point_count;
    return count;
}

// A small run has its points printed too. What --only left out is only counted.
static void print_verdicts(RunResults *results) {
    Arena *arena = &results->arena;
    size_t statuses[STATUS_COUNT] = {0}, points = 0;
    results_count_statuses(results, statuses);
    for (Status status = 0; status < STATUS_COUNT; status++)
        points += statuses[status];
    size_t left_out = count_left_out(results), unlisted = 0;
    if (points - left_out <= MAX_LISTED_POINTS)
        print_points(results);
    for (const ClaimResult *result = results->claims; result < results->claims + results->claim_count;
         result++) {
        const Cell *claim = result->cell;
        const Outcome *outcome = &result->outcome;
        if (left_out && result->verdict == VERDICT_UNTESTABLE) {
            unlisted++;
            continue;
        }
        const char *value = wording_value(arena, outcome->value, outcome->low, outcome->high);
        const char *interval = wording_interval(arena, outcome->value, outcome->low, outcome->high);
        terminal_print("%-12s %-4s %s%s%s%s", verdict_names[result->verdict],
                       text_equal(claim->id, claim->text) ? "" : claim->id, claim->text, *value ? ": " : "",
                       value, *interval ? arena_format(arena, " (%s)", interval) : "");
    }
    if (results->claim_count)
        terminal_print("%s%s", wording_verdicts(arena, results), unlisted ? " (not listed)" : "");
    if (points)
        terminal_print("%s: %s%s", wording_count(arena, points, "point"),
                       wording_breakdown(arena, statuses, status_names, STATUS_COUNT),
                       left_out ? arena_format(arena, "; %zu " LEFT_OUT_NOTE, left_out) : "");
    port_lines_print_gaps(results);
}

static void print_advice(RunResults *results) {
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++) {
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++) {
            size_t count;
            const Advice *advice = advice_list(&results->arena, notebook->measurements[i], &count);
            for (size_t j = 0; j < count; j++)
                terminal_say("cyclebook: %s%s/%s", advice[j].is_caution ? "warning: " : "", notebook->name,
                             advice[j].text);
        }
    }
}

static int exit_status(const RunResults *results, bool strict) {
    size_t statuses[STATUS_COUNT] = {0};
    results_count_statuses(results, statuses);
    bool trouble = results->errors || statuses[STATUS_FAILED];
    for (size_t i = 0; strict && i < results->claim_count; i++)
        trouble |=
            results->claims[i].verdict != VERDICT_HOLDS && results->claims[i].verdict != VERDICT_UNTESTABLE;
    return trouble ? EXIT_TROUBLE : EXIT_DONE;
}

// The report's path is the last line of standard output. If nothing was measured, the message that says so
// comes last of all, where it cannot be missed.
int outcome_print_run(RunResults *results, const char *path, bool strict) {
    const char *untimed = results_why_untimed(results), *doubts[MAX_DOUBTS];
    size_t statuses[STATUS_COUNT] = {0}, doubt_count = results_doubts(results, doubts);
    results_count_statuses(results, statuses);
    print_verdicts(results);
    print_advice(results);
    for (size_t i = 0; i < doubt_count; i++)
        if (doubts[i] != untimed)
            terminal_say("cyclebook: %s", doubts[i]);
    if (statuses[STATUS_NOISY] && !doubt_count)
        terminal_say("cyclebook: the noisy points' notes say which check their samples failed; a longer "
                     "--patience gives them more time");
    terminal_print("report: %s", path);
    if (untimed)
        terminal_say("cyclebook: nothing was measured: %s", untimed);
    return exit_status(results, strict);
}

static void print_compared_run(Arena *arena, const ComparedRun *compared_run) {
    size_t statuses[STATUS_COUNT] = {0};
    results_count_statuses(compared_run->results, statuses);
    const char *points = wording_breakdown(arena, statuses, status_names, STATUS_COUNT);
    terminal_print("Run %s: %s%s%s%s", compared_run->label, *points ? "points " : "no points", points,
                   compared_run->results->claim_count ? "; " : "",
                   compared_run->results->claim_count ? wording_verdicts(arena, compared_run->results) : "");
}

// Returns whether every pair of runs had at least one point that could be compared.
static bool print_changes(Arena *arena, const Changes *changes) {
    bool judged = changes->pair_count > 0;
    for (size_t pair = 0; pair < changes->pair_count; pair++) {
        judged &= changes->pairs[pair].judged > 0;
        terminal_print("%s", changes_summary(arena, changes, &changes->pairs[pair]));
        for (size_t i = 0; i < changes->count && i < MAX_LISTED_CHANGES; i++)
            if (changes->list[i].pair == pair)
                terminal_print("  %s", changes_sentence(arena, changes, &changes->list[i]));
    }
    if (changes->count > MAX_LISTED_CHANGES)
        terminal_print("Those are the largest %d of %zu changes", MAX_LISTED_CHANGES, changes->count);
    if (!changes->pair_count)
        terminal_print("No two runs are from one kind of CPU, so none is judged against another");
    return judged;
}

static void print_cautions(const Comparison *comparison) {
    RunNotes cautions = {.arena = comparison->arena, .run_count = comparison->count};
    cautions_add(comparison, &cautions);
    for (size_t i = 0; i < cautions.count; i++)
        terminal_print("%s", cautions_sentence(&cautions, &cautions.list[i]));
}

// Unless --strict is given too, --fail-on alone decides the status. A point that failed is then `missing`.
int outcome_print_comparison(const ComparisonOutcome *outcome, const char *path) {
    const Comparison *comparison = &outcome->comparison;
    bool strict = outcome->strict;
    int status = strict && outcome->changes.count ? EXIT_TROUBLE : EXIT_DONE;
    for (size_t i = 0; i < comparison->count; i++) {
        print_compared_run(comparison->arena, &comparison->runs[i]);
        if (strict || !outcome->fail_on)
            status |= exit_status(comparison->runs[i].results, strict);
    }
    print_cautions(comparison);
    if ((strict || !outcome->speeds) && !print_changes(comparison->arena, &outcome->changes) && strict)
        terminal_say("cyclebook: --strict cannot find a change where nothing could be compared");
    if (outcome->speeds && !fail_on_check(comparison, outcome->speeds, outcome->fail_on))
        status = EXIT_TROUBLE;
    if (comparison->unmatched.count && !text_ends(path, ".csv"))
        terminal_print("The comparison names %s between the runs' scripts and results",
                       wording_count(comparison->arena, comparison->unmatched.count, "difference"));
    terminal_print("comparison: %s", path);
    return status;
}
