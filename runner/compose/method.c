// What a report says about how its numbers were measured, and on what machine.
//
// The controls are kernels whose cycles are known (lua/controls.lua). The gate is a loop of NOPs whose time
// shows whether another thread shares the core. The primer is a loop that keeps the front end at full speed
// between samples. A pilot is a first, short measurement that chooses a point's iterations.
#include "compose/method.h"

#include "analysis/controls.h"
#include "base/text.h"
#include "document/wording.h"
#include "sampling/gate.h"
#include "store/file_names.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    uint64_t kept, dropped[DROP_COUNT];
    size_t counted;          // points whose cycles were counted
    double max_disagreement; // relative, between calibrated and counted cycles, among `ok` points
} SampleCounts;

static SampleCounts count_samples(const RunResults *results) {
    SampleCounts counts = {.max_disagreement = NAN};
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++) {
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++) {
            for (const Point *point = notebook->measurements[i]->points;
                 point < notebook->measurements[i]->points + notebook->measurements[i]->point_count;
                 point++) {
                const Estimate *counted = point_estimate(point, "cycles", ORIGIN_COUNTED),
                               *calibrated = point_estimate(point, "cycles", ORIGIN_CALIBRATED);
                counts.kept += point->sample_count;
                for (Drop reason = 0; reason < DROP_COUNT; reason++)
                    counts.dropped[reason] += point->dropped[reason];
                counts.counted += counted && isfinite(counted->value);
                if (counted && counted->status == STATUS_OK && calibrated->status == STATUS_OK)
                    counts.max_disagreement =
                        fmax(counts.max_disagreement, fabs(calibrated->value / counted->value - 1));
            }
        }
    }
    return counts;
}

const char *method_describe_trust(RunResults *results) {
    Arena *arena = &results->arena;
    const StoredRun *run = &results->run;
    SampleCounts counts = count_samples(results);
    size_t statuses[STATUS_COUNT] = {0}, points = 0, quiet_controls = 0;
    results_count_statuses(results, statuses);
    for (Status status = 0; status < STATUS_COUNT; status++)
        points += statuses[status];
    for (size_t i = 0; i <= CONTROLS_END; i++)
        quiet_controls += run->controls[i].points[0].status <= STATUS_UNSTABLE;
    Buffer text = {0};
    if (counts.counted && isnan(counts.max_disagreement))
        sentence_add(&text, "Cycles are counted by the PMU; no point was steady enough to check them against "
                            "calibrated cycles");
    else if (counts.counted)
        sentence_add(&text,
                     "Cycles are counted by the PMU; calibrated cycles, kept as a check, differ from them by "
                     "at most %.2g%%",
                     100 * counts.max_disagreement);
    else
        sentence_add(&text, "Cycles are not counted here but calibrated, against a chain of known latency "
                            "timed beside every sample");
    if (quiet_controls && run->earlier_count)
        sentence_add(&text,
                     "This run's controls put its calibration's error at %.2g%% or less, and every interval "
                     "includes the error of its own run",
                     100 * run->quality.calibration_error);
    else if (quiet_controls)
        sentence_add(
            &text,
            "The controls put the calibration's error at %.2g%% or less, and every interval includes that",
            100 * run->quality.calibration_error);
    else
        sentence_add(&text, "%s controls never had a quiet core, so %s calibration is unchecked",
                     run->earlier_count ? "This run's" : "The", run->earlier_count ? "its" : "the");
    const Measurement *registers = &run->controls[CONTROLS_REGISTERS];
    bool unchecked = false;
    for (size_t i = 0; i < registers->point_count; i++)
        unchecked |= registers->points[i].status >= STATUS_NOISY;
    if (quiet_controls && unchecked)
        sentence_add(&text,
                     "Not all controls of vector registers could be timed, so their state is unchecked");
    if (points)
        sentence_add(&text, "Of %s: %s", wording_count(arena, points, "point"),
                     wording_breakdown(arena, statuses, status_names, STATUS_COUNT));
    if (strcasecmp(properties_get(&run->folder.info, "quick"), "true") == 0)
        sentence_add(&text, "This is a quick run, with fewer repetitions and perhaps thinner sweeps");
    return buffer_finish(&text, arena);
}

static void add_calibrated_cycles(TableBuilder *table, const Point *point) {
    const Estimate *cycles = point_estimate(point, "cycles", ORIGIN_CALIBRATED);
    table_add_cell(table,
                   wording_estimate(table->arena, cycles->status, cycles->value, cycles->low, cycles->high))
        ->tone = cycles->status == STATUS_OK ? TONE_PLAIN : TONE_WARNING;
}

// What to call a kernel of the measurement "controls" in lua/controls.lua.
static const char *control_label(Arena *arena, const char *kernel) {
    if (text_starts(kernel, "40"))
        return kernel;
    return arena_format(arena, "chain of %s", text_equal(kernel, "add") ? "add" : "multiplies (imul, mul)");
}

static void add_controls(DocumentBuilder *builder, const Measurement *controls,
                         const Calibration *calibration, const char *caption) {
    Arena *arena = builder->arena;
    TableBuilder table = table_start(arena, "control|>expected|>at the start|>at the end");
    for (size_t i = 0; i < controls[CONTROLS_START].point_count && i < controls[CONTROLS_END].point_count;
         i++) {
        const char *kernel = controls[CONTROLS_START].points[i].kernel;
        double expected = controls_expected(kernel, calibration);
        table_add_cell(&table, control_label(arena, kernel));
        table_add_cell(&table,
                       text_ends(kernel, "again") ? "as above" : wording_value(arena, expected, NAN, NAN));
        for (size_t set = 0; set <= CONTROLS_END; set++)
            add_calibrated_cycles(&table, &controls[set].points[i]);
    }
    const Measurement *registers = &controls[CONTROLS_REGISTERS];
    for (size_t i = 0; i < registers->point_count; i++) {
        bool is_second_of_pair = i % 2;
        table_add_cell(&table, is_second_of_pair
                                   ? "the same, after writing its source"
                                   : arena_format(arena, "chain of %s", registers->points[i].kernel));
        table_add_cell(&table, is_second_of_pair ? "as above" : NULL);
        add_calibrated_cycles(&table, &registers->points[i]);
        table_add_cell(&table, NULL);
    }
    builder_add_table(builder, &table, caption);
}

static void add_sample_counts(DocumentBuilder *builder, const RunResults *results) {
    static const char *const reasons[DROP_COUNT] = {"the kernel was still settling, or it was a pilot's",
                                                    "the front end was not yet at full speed",
                                                    "the gate was not at its quiet level",
                                                    "the two calibrations disagreed",
                                                    "the worker was preempted",
                                                    "the counters were multiplexed"};
    Arena *arena = builder->arena;
    const Properties *info = &results->run.folder.info;
    SampleCounts counts = count_samples(results);
    TableBuilder table = table_start(arena, "fate|>samples");
    table_add_cell(&table, "kept");
    table_add_cell(&table, arena_format(arena, "%" PRIu64, counts.kept));
    for (Drop reason = 0; reason < DROP_COUNT; reason++) {
        table_add_cell(&table, arena_format(arena, "dropped: %s", reasons[reason]));
        table_add_cell(&table, arena_format(arena, "%" PRIu64, counts.dropped[reason]));
    }
    builder_add_table(builder, &table, "What became of the samples")->note = arena_format(
        arena, "%s took %s s. Waiting for a quiet core took %s s, of the %s s allowed.",
        results->run.earlier_count ? "The table includes the reused samples. In this run, measuring"
                                   : "Measuring",
        properties_get(info, "measuring_seconds"), properties_get(info, "waiting_seconds"),
        properties_get(info, "patience_seconds"));
}

static const char *describe_estimates(Arena *arena, const StoredRun *run) {
    return arena_format(
        arena,
        "A point is one kernel at one combination of a sweep's axes. Each repetition visits the points in a "
        "new order, from a fresh process pinned to one core. A visit repeats the kernel until its speed has "
        "settled and keeps a few samples; only the fixed cost of reading the clock or the counters is "
        "subtracted. The estimator is the %s. Every ± and every error bar is a 95%% interval. A point is "
        "unstable if its repetitions disagree by over 2%% or fall into several modes, and then %s. A claim's "
        "interval comes from evaluating it again on resampled repetitions.",
        properties_get(&run->folder.info, "estimator"),
        run->quality.calibration.format_1 ? "its whole range is shown and counts in claims"
                                          : "its value is the mean that a program would pay");
}

// The report says that this core slows its front end only if this run's survey of the core saw that happen.
static const char *describe_primer(Arena *arena, const Properties *info) {
    if (!text_equal(properties_get(info, "primer"), "used"))
        return "";
    if (strcasecmp(properties_get(info, "primer_helps"), "true") != 0)
        return " A busy loop ran between samples, in case this core slows its front end when little is asked "
               "of it.";
    return arena_format(
        arena,
        " This core slows its front end when little is asked of it, so a primer held it at full speed "
        "between samples: %s. A branchy loop left to itself for many milliseconds can run slower than shown.",
        properties_get(info, "primer_evidence"));
}

static const char *describe_gate(Arena *arena, const StoredRun *run) {
    const Properties *info = &run->folder.info;
    const Calibration *calibration = &run->quality.calibration;
    const char *level = calibration->gate_floor_cycles > 0
                            ? arena_format(arena, "%.2f a cycle, from %s", gate_quiet_rate(calibration),
                                           properties_get(info, "gate_floor_source"))
                            : "none was found here";
    return arena_format(
        arena,
        "Before and after each sample, a dependent chain of %" PRIu64
        " cycles gives the cycle time, and a loop of NOPs, the gate, shows whether another thread shares the "
        "core. A "
        "sample counts if the two chains agree within %g%% and both NOP loops are within %g%% of their quiet "
        "level: %s. A point that found no such quiet in time is noisy, and decides no claim.%s",
        calibration->calibration_cycles, 100 * CALIBRATION_TOLERANCE, 100 * GATE_JUDGING_TOLERANCE, level,
        describe_primer(arena, info));
}

static const char *describe_ungated(Arena *arena, const StoredRun *run) {
    size_t count = 0;
    for (const StoredNotebook *at = run->notebooks; at < run->notebooks + run->notebook_count; at++)
        for (size_t i = 0; i < at->measurement_count; i++)
            count += measurement_count_ungated(&at->measurements[i]);
    return count ? arena_format(arena,
                                " For %s a busy core was seen to make no difference, and the run stopped "
                                "waiting; %s has the evidence.",
                                wording_count(arena, count, "point"),
                                stored_short_name(arena, "*", FILE_UNGATED))
                 : "";
}

static const char *describe_jobs(Arena *arena, const Properties *info) {
    const char *jobs = properties_get(info, INFO_JOBS), *finding = properties_get(info, INFO_JOBS_CONTROLS);
    if (!*jobs)
        return "";
    if (text_equal(jobs, "1"))
        return arena_format(arena, " The run measured on one core at a time, because %s.", finding);
    return arena_format(
        arena, " Kernels that need no shared cache, memory or threads were measured on %s cores at once: %s.",
        jobs, finding);
}

void method_add_chapter(DocumentBuilder *builder, RunResults *results) {
    Arena *arena = builder->arena;
    const StoredRun *run = &results->run;
    builder_add(builder, BLOCK_CHAPTER, "Method");
    builder_add(
        builder, BLOCK_PARAGRAPH,
        arena_format(
            arena,
            "%s\n\n%s%s%s\n\nCounted figures come from Linux's counters, traced ones from stepping through "
            "untimed "
            "calls, calibrated ones from time over the "
            "measured cycle time, timed ones from the clock alone, probed ones from the time that a loop "
            "adds to a run of instructions that saturate one set of ports, and modelled ones from llvm-mca, "
            "which runs nothing. Published figures are their authors'.",
            describe_estimates(arena, run), describe_gate(arena, run), describe_ungated(arena, run),
            describe_jobs(arena, &run->folder.info)));
    add_controls(builder, run->controls, &run->quality.calibration, "The controls, in calibrated cycles");
    for (size_t i = 0; i < run->earlier_count; i++)
        add_controls(builder, run->earlier[i].controls, &run->earlier[i].quality.calibration,
                     arena_format(arena, "The controls of earlier run %zu, in calibrated cycles", i + 1));
    add_sample_counts(builder, results);
}

void method_add_machine(DocumentBuilder *builder, const RunResults *results) {
    static const char shown[] = "cpu uarch cpu_id microcode hypervisor cpus smt governor store_bypass "
                                "huge_pages os mitigations flags pmu date command seed version";
    const Properties *info = &results->run.folder.info;
    TableBuilder table = table_start(builder->arena, "|");
    for (const Property *property = info->list; property < info->list + info->count; property++) {
        const char *name = property->key;
        if (text_starts(name, "tool:"))
            name += strlen("tool:");
        else if (text_equal(name, "version"))
            name = "cyclebook";
        else if (!text_among(name, shown))
            continue;
        table_add_cell(&table, name);
        table_add_cell(&table, property->value);
    }
    builder_add(builder, BLOCK_CHAPTER, "The machine");
    builder_add_table(builder, &table, NULL);
}
