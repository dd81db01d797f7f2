// What a report says about its own making: trust, method, controls, glossary and environment.
#include "study/compose.h"

#include "base/text.h"
#include "measure/gate.h"
#include "notebook/tables.h"
#include "study/wording.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    uint64_t kept, dropped[DROP_COUNT];
    size_t counted;         // points whose cycles were counted
    double worst_agreement; // of calibrated with counted cycles, among `ok` points
} Census;

static Census take_census(const Review *review) {
    Census census = {.worst_agreement = NAN};
    for (const Book *book = review->books; book < review->books + review->book_count; book++) {
        for (size_t i = 0; i < book->notebook.measurement_count; i++) {
            for (const Point *point = book->results[i]->points;
                 point < book->results[i]->points + book->results[i]->point_count; point++) {
                const Estimate *counted = point_estimate(point, "cycles", ORIGIN_COUNTED),
                               *calibrated = point_estimate(point, "cycles", ORIGIN_CALIBRATED);
                census.kept += point->sample_count;
                for (Drop reason = 0; reason < DROP_COUNT; reason++)
                    census.dropped[reason] += point->dropped[reason];
                census.counted += counted && isfinite(counted->value);
                if (counted && counted->status == STATUS_OK && calibrated->status == STATUS_OK)
                    census.worst_agreement =
                        fmax(census.worst_agreement, fabs(calibrated->value / counted->value - 1));
            }
        }
    }
    return census;
}

const char *compose_trust(Review *review) {
    Arena *arena = &review->arena;
    const Run *run = &review->run;
    Census census = take_census(review);
    size_t statuses[STATUS_COUNT] = {0}, points = 0, quiet_controls = 0;
    review_count_statuses(review, statuses);
    for (Status status = 0; status < STATUS_COUNT; status++)
        points += statuses[status];
    for (size_t i = 0; i < CONTROLS_COUNT; i++)
        quiet_controls += run->controls[i].points[0].status <= STATUS_UNSTABLE;
    Buffer text = {0};
    if (census.counted && isnan(census.worst_agreement))
        sentence_add(&text, "Cycles are counted by the PMU; no point was steady enough to check them against "
                            "calibrated cycles");
    else if (census.counted)
        sentence_add(&text,
                     "Cycles are counted by the PMU; calibrated cycles, kept as a check, differ from them by "
                     "at most %.2g%%",
                     100 * census.worst_agreement);
    else
        sentence_add(&text, "Cycles are not counted here but calibrated, against a chain of known latency "
                            "timed beside every sample");
    if (quiet_controls)
        sentence_add(
            &text,
            "The controls put the calibration's error at %.2g%% or less, and every interval includes that",
            100 * run->grounds.calibration_error);
    else
        sentence_add(&text, "The controls never had a quiet core, so the calibration is unchecked");
    if (points)
        sentence_add(&text, "Of %s: %s", wording_count(arena, points, "point"),
                     wording_tally(arena, statuses, status_names, STATUS_COUNT));
    if (strcasecmp(facts_get(&run->folder.facts, "quick"), "true") == 0)
        sentence_add(&text, "This is a quick run, with fewer repetitions and perhaps thinner sweeps");
    return buffer_finish(&text, arena);
}

static void add_controls(Pages *pages, const Run *run) {
    Arena *arena = pages->arena;
    Grid grid = grid_start(arena, "control|>expected|>at the start|>at the end");
    for (size_t i = 0;
         i < run->controls[CONTROLS_START].point_count && i < run->controls[CONTROLS_END].point_count; i++) {
        const char *kernel = run->controls[CONTROLS_START].points[i].kernel;
        double expected = controls_expected(kernel, facts_get(&run->folder.facts, "arch"));
        grid_cell(&grid, text_starts(kernel, "40")
                             ? kernel
                             : arena_format(arena, "chain of %s",
                                            text_equal(kernel, "add") ? "add" : "multiplies (imul, mul)"));
        grid_cell(&grid, text_ends(kernel, "again") ? "as above" : wording_value(arena, expected, NAN, NAN));
        for (size_t set = 0; set < CONTROLS_COUNT; set++) {
            const Estimate *cycles =
                point_estimate(&run->controls[set].points[i], "cycles", ORIGIN_CALIBRATED);
            grid_cell(&grid,
                      wording_estimate(arena, cycles->status, cycles->value, cycles->low, cycles->high))
                ->tone = cycles->status == STATUS_OK ? TONE_PLAIN : TONE_CAUTION;
        }
    }
    pages_add_grid(pages, &grid, "The controls, in calibrated cycles");
}

static void add_census(Pages *pages, const Review *review) {
    static const char *const reasons[DROP_COUNT] = {"the kernel was still settling, or it was a pilot's",
                                                    "the front end was not yet at full speed",
                                                    "the core was shared",
                                                    "the two calibrations disagreed",
                                                    "the worker was preempted",
                                                    "the counters were multiplexed"};
    Arena *arena = pages->arena;
    const Facts *facts = &review->run.folder.facts;
    Census census = take_census(review);
    Grid grid = grid_start(arena, "fate|>samples");
    grid_cell(&grid, "kept");
    grid_cell(&grid, arena_format(arena, "%" PRIu64, census.kept));
    for (Drop reason = 0; reason < DROP_COUNT; reason++) {
        grid_cell(&grid, arena_format(arena, "dropped: %s", reasons[reason]));
        grid_cell(&grid, arena_format(arena, "%" PRIu64, census.dropped[reason]));
    }
    pages_add_grid(pages, &grid, "What became of the samples")->detail =
        arena_format(arena, "Measuring took %s s. Waiting for a quiet core took %s s, of the %s s allowed.",
                     facts_get(facts, "measuring_seconds"), facts_get(facts, "waiting_seconds"),
                     facts_get(facts, "patience_seconds"));
}

void compose_method(Pages *pages, Review *review) {
    Arena *arena = pages->arena;
    const Run *run = &review->run;
    const Facts *facts = &run->folder.facts;
    const Scale *scale = &run->grounds.scale;
    pages_add(pages, BLOCK_CHAPTER, "Method");
    pages_add(
        pages, BLOCK_PARAGRAPH,
        arena_format(
            arena,
            "A point is one kernel at one combination of a sweep's axes. Each repetition visits the "
            "points in a new order, from a fresh "
            "process pinned to one core. A visit repeats the kernel until its speed has settled and "
            "keeps a few samples; only the fixed "
            "cost of reading the clock or the counters is subtracted. The estimator is the %s. Every ± "
            "and every error bar is a 95%% "
            "interval. A point is unstable if its repetitions disagree by over 2%% or fall into "
            "several modes, and then its whole range "
            "is shown and counts in claims. A claim's interval comes from evaluating it again on "
            "resampled repetitions.\n\n"
            "Before and after each sample, a dependent chain of %" PRIu64
            " cycles gives the cycle time, and a loop of NOPs shows whether "
            "another thread shares the core. A sample counts if the two chains agree within %g%% and "
            "both NOP loops are within %g%% of "
            "their floor: %.2f a cycle, from %s. A point that found no such quiet in time is noisy, "
            "and decides no claim.%s\n\n"
            "Counted figures come from the kernel's counters, calibrated ones from time over the "
            "measured cycle time, timed ones from the "
            "clock alone, probed ones from the time that a loop adds to a run of instructions that saturate "
            "one kind of unit, and modelled ones from llvm-mca, which runs nothing. Published figures are "
            "their authors'. The counters here: %s.",
            facts_get(facts, "estimator"), scale->calibration_cycles, 100 * CALIBRATION_TOLERANCE,
            100 * GATE_JUDGING_TOLERANCE, (double)scale->gate_slots / scale->gate_floor_cycles,
            facts_get(facts, "gate_floor_source"),
            text_equal(facts_get(facts, "primer"), "used")
                ? " This core slows its front end when little is asked of it, so a tight loop held it "
                  "at full speed between samples. A "
                  "branchy loop left to itself for many milliseconds can run a tenth slower than shown."
                : "",
            facts_get(facts, "pmu")));
    add_controls(pages, run);
    add_census(pages, review);
}

static bool mentions(const char *text, const char *term) {
    bool capitals = isupper((unsigned char)*term);
    for (const char *at = text; at && (at = capitals ? strstr(at, term) : strcasestr(at, term)); at++)
        if (at == text || !isalpha((unsigned char)at[-1]))
            return true;
    return false;
}

void compose_terms(Pages *pages, const char *text) {
    Facts glossary = tables_glossary(pages->arena);
    Buffer note = {0};
    for (const Fact *entry = glossary.list; entry < glossary.list + glossary.count; entry++) {
        if (mentions(text, entry->key)) {
            buffer_separate(&note, "\n");
            buffer_format(&note, "%s: %s", entry->key, entry->value);
        }
    }
    if (note.length)
        pages_add(pages, BLOCK_NOTE, buffer_finish(&note, pages->arena));
}

void compose_glossary(Pages *pages) {
    Facts glossary = tables_glossary(pages->arena);
    Grid grid = grid_start(pages->arena, "|");
    for (const Fact *entry = glossary.list; entry < glossary.list + glossary.count; entry++) {
        bool used = false;
        for (size_t i = 0; !used && i < pages->count; i++)
            used =
                mentions(pages->blocks[i].text, entry->key) || mentions(pages->blocks[i].detail, entry->key);
        if (used) {
            grid_cell(&grid, entry->key);
            grid_cell(&grid, entry->value);
        }
    }
    if (grid.cell_count) {
        pages_add(pages, BLOCK_CHAPTER, "Glossary");
        pages_add_grid(pages, &grid, NULL);
    }
}

void compose_environment(Pages *pages, const Review *review) {
    static const char shown[] = "cpu uarch cpu_id microcode hypervisor cpus smt governor store_bypass "
                                "huge_pages os mitigations flags pmu date command seed version";
    const Facts *facts = &review->run.folder.facts;
    Grid grid = grid_start(pages->arena, "|");
    for (const Fact *fact = facts->list; fact < facts->list + facts->count; fact++) {
        if (text_among(fact->key, shown) || text_starts(fact->key, "tool:")) {
            grid_cell(&grid, text_equal(fact->key, "version")  ? "cyclebook"
                             : text_starts(fact->key, "tool:") ? fact->key + strlen("tool:")
                                                               : fact->key);
            grid_cell(&grid, fact->value);
        }
    }
    pages_add(pages, BLOCK_CHAPTER, "The machine");
    pages_add_grid(pages, &grid, NULL);
}
