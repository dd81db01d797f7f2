// cyclebook doctor
#include "base/process.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "measure/campaign.h"
#include "ports/model.h"
#include "report/report.h"
#include "study/wording.h"

#include <math.h>

static const double SURVEY_SECONDS = 2;

static void print_cpu(Study *study) {
    static const char *const keys[] = {"cpu_id",   "microcode",    "cpus",      "smt",
                                       "governor", "store_bypass", "huge_pages"};
    terminal_print("CPU: %s", wording_machine(&study->arena, &study->host.facts));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        terminal_print("  %-14s%s", keys[i], facts_get(&study->host.facts, keys[i]));
    if (!study->host.row)
        terminal_print("  This CPU is not in cyclebook's table: the gate learns its floor by a survey, and "
                       "only generic and raw events work.");
}

// One line for what works, and one for each reason why the rest does not.
static void print_group(Study *study, const PmuCheck *pmu, const char *title, const char *names) {
    Arena *arena = &study->arena;
    Events events = {0};
    Measurement measurement = {0};
    Error ignored;
    size_t count;
    for (const char **name = text_words(arena, arena_format(arena, "cycles %s", names), &count); *name;
         name++)
        events_add(arena, &study->catalog, &study->host, *name, &events, &ignored);
    passes_plan(arena, &study->host, pmu, &events, &measurement);
    Facts by_reason = {0};
    for (const Counter *counter = measurement.counters;
         counter < measurement.counters + measurement.counter_count; counter++) {
        const char *reason = !counter->unavailable ? "counted"
                             : counter->unavailable == pmu->hardware
                                 ? "unavailable, as above"
                                 : arena_format(arena, "unavailable: %s", counter->unavailable);
        if (!text_equal(counter->name, "cycles"))
            facts_set(arena, &by_reason, reason,
                      arena_format(arena, "%s %s", facts_get(&by_reason, reason), counter->name));
    }
    for (size_t i = 0; i < by_reason.count; i++)
        terminal_print("  %-9s%s: %s", i ? "" : title, by_reason.list[i].value, by_reason.list[i].key);
}

static void print_counters(Study *study) {
    PmuCheck pmu;
    pmu_check(&study->arena, &study->catalog, &study->host, &pmu);
    terminal_print("\nCounters: %s", pmu.summary);
    terminal_print("  %-10s%s", "cycles",
                   pmu.hardware || pmu.cycles ? "calibrated from time"
                                              : "counted, and calibrated as a check");
    print_group(study, &pmu, "generic", "instructions branches branch_misses page_faults");
    size_t count;
    for (const char **group = text_words(&study->arena, EVENT_GROUPS, &count); *group; group++)
        print_group(study, &pmu, *group, *group);
}

static bool keep_going(void *context, const Board *board) {
    (void)context, (void)board;
    return true;
}

static bool print_quiet(Study *study, double survey_seconds, Error *error) {
    const Cores *cores = &study->host.cores;
    Campaign campaign = {.supervision = {1, keep_going, NULL}};
    double quiet, least = 1, seconds = fmax(survey_seconds / (double)cores->count, 0.02);
    bool floor_known = study->host.row && !study->host.row->width_least;
    campaign_start(&campaign, &study->host, 0);
    terminal_print("\nQuiet cores (the share of %.2g s for which nothing else ran on the core):", seconds);
    if (!campaign_survey(&campaign, cores, floor_known ? fmin(seconds, 0.1) : fmax(seconds, survey_seconds),
                         &quiet, error))
        return false;
    for (size_t i = 0; i < cores->count; i++) {
        Cores one = {{cores->list[i]}, 1};
        if (!campaign_survey(&campaign, &one, seconds, &quiet, error))
            return false;
        terminal_print("  cpu %-10d%.0f%%", cores->list[i].cpu, 100 * quiet);
        least = fmin(least, quiet);
    }
    if (least < 0.2)
        terminal_print("  Runs wait for quiet spells. If points come out noisy, raise the limit: cyclebook "
                       "run --patience 600");
    return true;
}

static void print_tools(Arena *arena) {
    const char *mca = model_find_tool(arena);
    const struct {
        const char *program, *use, *package;
    } tools[] = {{"as", "every kernel", "binutils"},
                 {"objdump", "every listing", "binutils"},
                 {"cc", "C kernels", "gcc"},
                 {mca ? mca : "llvm-mca", "modelled ports", "llvm"},
                 {"nasm", "syntax = \"nasm\"", "nasm"},
                 {"pdfdetach", "rerunning a PDF", "poppler-utils"}};
    const char *install = process_find(arena, "dnf")      ? "dnf install"
                          : process_find(arena, "pacman") ? "pacman -S"
                                                          : "apt-get install";
    terminal_print("\nTools:");
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const char *version = process_version(arena, tools[i].program);
        if (process_find(arena, tools[i].program))
            terminal_print("  %-14s%s", tools[i].program, version ? version : "found");
        else
            terminal_print("  %-14smissing, and needed for %s: sudo %s %s", tools[i].program, tools[i].use,
                           install, tools[i].package);
    }
    terminal_print(
        "  %-14s%s", "fonts",
        report_font_folder()
            ? report_font_folder()
            : arena_format(arena, "missing, and needed for PDF: sudo %s fonts-liberation", install));
}

static int perform(Arguments *arguments, Error *error) {
    Study study;
    bool done =
        study_open(&study, (int)options_number(arguments, OPTION_CPU, -1), false, &terminal_warnings, error);
    if (done) {
        print_cpu(&study);
        print_counters(&study);
        done = print_quiet(&study, options_number(arguments, OPTION_PATIENCE, SURVEY_SECONDS), error);
        print_tools(&study.arena);
    }
    study_close(&study);
    return done ? EXIT_DONE : -1;
}

const Command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Say what this machine can measure, what it cannot, and how to fix that",
    .options = "cpu patience",
    .examples = "  cyclebook doctor\n  cyclebook doctor --patience 30     watch the cores for that long\n",
    .perform = perform,
};
