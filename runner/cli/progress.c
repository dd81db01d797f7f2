// Shows how far a run has got.
#include "cli/progress.h"

#include "base/clock.h"
#include "cli/terminal.h"
#include "cli/watchdog.h"
#include "document/wording.h"

#include <math.h>
#include <unistd.h>

static const double REDRAW_INTERVAL_SECONDS = 0.1, LOG_INTERVAL_SECONDS = 10, ESTIMATE_AFTER_SECONDS = 1;

// Lists the first few points that failed. If none did, the first that was skipped stands for the rest.
static void print_missing_points(const Measurement *measurement, bool any_failed) {
    enum { MAX_FAILURES_SHOWN = 8 };
    Status wanted = any_failed ? STATUS_FAILED : STATUS_SKIPPED;
    size_t left = any_failed ? MAX_FAILURES_SHOWN : 1;
    for (size_t i = 0; left && i < measurement->point_count; i++) {
        const Point *point = &measurement->points[i];
        if (point->status == wanted) {
            terminal_say("  %s %s: %s", point->label, status_names[point->status], point->note);
            left--;
        }
    }
}

static void on_measurement(void *context, const char *name, const Measurement *measurement, bool ended) {
    Progress *progress = context;
    // Between the notebooks' measurements, the only work is on the controls.
    snprintf(progress->name, sizeof progress->name, "%s", ended ? "controls" : name);
    if (!ended)
        progress->measurement_start = clock_seconds();
    if (!ended || progress->silent)
        return;
    Arena arena = {0};
    size_t counts[STATUS_COUNT] = {0};
    for (size_t i = 0; i < measurement->point_count; i++)
        counts[measurement->points[i].status]++;
    progress->last_line = clock_seconds();
    terminal_say("%s: %s, %.1f s", name, wording_breakdown(&arena, counts, status_names, STATUS_COUNT),
                 progress->last_line - progress->measurement_start);
    print_missing_points(measurement, counts[STATUS_FAILED]);
    arena_free(&arena);
}

// Assumes that the run goes on at its pace so far, but waits no longer than its patience allows. So the
// estimate climbs during a long wait.
static void estimate_time_left(Progress *progress, const RunProgress *run, double now) {
    if (run->done == 0)
        progress->start = now - run->waited_seconds;
    if (run->done == 0 || now - progress->start < ESTIMATE_AFTER_SECONDS)
        return;
    double ahead = (1 - run->done) / run->done;
    progress->seconds_left = 1 + (now - progress->start - run->waited_seconds) * ahead +
                             fmin(run->waited_seconds * ahead, fmax(0, run->patience_left_seconds));
}

void progress_tell_blocked(bool blocked, bool *told) {
    if (blocked && !*told)
        terminal_say("cyclebook: waiting for a core that no other run is using");
    *told |= blocked;
}

static bool on_pulse(void *context, const RunProgress *run) {
    Progress *progress = context;
    double now = clock_seconds();
    progress_tell_blocked(run->blocked, &progress->told_blocked);
    estimate_time_left(progress, run, now);
    bool live = isatty(STDERR_FILENO);
    if (progress->silent ||
        now - progress->last_line < (live ? REDRAW_INTERVAL_SECONDS : LOG_INTERVAL_SECONDS))
        return !watchdog_signal();
    progress->last_line = now;
    char left[48] = "", line[512];
    long seconds = (long)progress->seconds_left;
    if (seconds > 0)
        snprintf(left, sizeof left, ", about %ld:%02ld left", seconds / 60, seconds % 60);
    if (run->learning)
        snprintf(line, sizeof line, "looking for this core's quiet level");
    else
        snprintf(line, sizeof line, "%3.0f%%%s, %.0f s spent waiting for quiet: %s", 100 * run->done, left,
                 run->waited_seconds, progress->name);
    if (live)
        terminal_show_status(line);
    else
        terminal_say("%s", line);
    return !watchdog_signal();
}

Observer progress_start(Progress *progress, bool silent) {
    double now = clock_seconds();
    *progress = (Progress){
        .start = now, .measurement_start = now, .last_line = now, .name = "controls", .silent = silent};
    return (Observer){on_measurement, on_pulse, progress};
}
