// Runs llvm-mca and reads its text report.
#include "ports/mca.h"

#include "arch/arch.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define REGION_HEADING "] Code Region"

enum { SIMULATED_INSTRUCTIONS = 20000, MAX_ITERATIONS_SIMULATED = 500, MIN_ITERATIONS_SIMULATED = 10 };

static double number_after(const char *report, const char *label) {
    const char *found = strstr(report, label);
    return found ? strtod(found + strlen(label), NULL) : 0;
}

// Each line under "Resources:" names one column of a table. The columns' values are two lines below "Resource
// pressure per iteration:". A unit with several copies has a column for each.
static bool read_units(Arena *arena, char *report, bool sums_copies, McaRegion *region) {
    char *legend = strstr(report, "Resources:\n"),
         *table = strstr(report, "Resource pressure per iteration:\n");
    if (!legend || !table)
        return false;
    strsep(&legend, "\n");
    strsep(&table, "\n");
    strsep(&table, "\n");
    for (const char *line; table && (line = strsep(&legend, "\n")) && strstr(line, "- ");) {
        const char *name = strstr(line, "- ") + 2;
        if (!sums_copies || !region->unit_count ||
            !text_equal(region->units[region->unit_count - 1].name, name))
            PUSH(arena, region->units, region->unit_count)->name = arena_text(arena, name);
        table += strspn(table, " ");
        region->units[region->unit_count - 1].pressure += *table == '-' ? 0 : strtod(table, NULL);
        table += strcspn(table, " \n");
    }
    return region->unit_count > 0;
}

// The table of instructions has a star under [4] for one that may load, and under [5] for one that may store.
static bool only_stores(const char *report) {
    const char *heading = strstr(report, "\n[1]    [2]"), *row = heading ? strchr(heading + 1, '\n') : NULL;
    const char *loads = row ? strstr(heading, "[4]") : NULL, *stores = row ? strstr(heading, "[5]") : NULL;
    return loads && stores && loads < stores && (size_t)(stores - heading) < strcspn(row + 1, "\n") &&
           row[loads - heading + 1] != '*' && row[stores - heading + 1] == '*';
}

static bool read_report(Arena *arena, McaView view, char *report, McaRegion *region) {
    if (view == MCA_TABLES) {
        region->only_stores = only_stores(report);
        return read_units(arena, report, false, region);
    }
    double iterations = number_after(report, "Iterations:");
    if (iterations <= 0)
        return false;
    region->cycles = number_after(report, "Total Cycles:") / iterations;
    region->throughput_cycles = number_after(report, "Block RThroughput:");
    return view == MCA_THROUGHPUT || read_units(arena, report, true, region);
}

static const char *complaint(Arena *arena, const char *diagnostics) {
    const char *groups[2];
    if (strstr(diagnostics, "is not a recognized processor"))
        return MCA_UNKNOWN_CPU;
    if (!text_match(arena, diagnostics, "error: ([^\n]*)\n([^\n]*)", groups, 2))
        return "gave no analysis";
    return arena_format(arena, "says: %s: %s", groups[0], text_trim((char *)groups[1]));
}

// The iterations are enough that filling the pipeline does not show in the cycles.
static size_t iterations_for(McaRegion *const *regions, size_t count) {
    size_t longest = 1;
    for (size_t i = 0; i < count; i++) {
        size_t lines = 0;
        for (const char *at = regions[i]->source; (at = strchr(at, '\n')); at++)
            lines++;
        longest = lines > longest ? lines : longest;
    }
    size_t iterations = SIMULATED_INSTRUCTIONS / longest;
    if (iterations > MAX_ITERATIONS_SIMULATED)
        return MAX_ITERATIONS_SIMULATED;
    return iterations < MIN_ITERATIONS_SIMULATED ? MIN_ITERATIONS_SIMULATED : iterations;
}

static bool run_tool(Arena *arena, const Mca *mca, McaView view, McaRegion *const *regions, size_t count,
                     ToolResult *result, Error *error) {
    // With so wide a dispatch, only the ports limit the throughput.
    static const char *const view_flags[][2] = {[MCA_SIMULATION] = {"-summary-view", "-resource-pressure"},
                                                [MCA_TABLES] = {"-instruction-tables", "-instruction-info"},
                                                [MCA_THROUGHPUT] = {"-summary-view", "-dispatch=1000"}};
    Buffer source = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&source, "# LLVM-MCA-BEGIN\n%s# LLVM-MCA-END\n", regions[i]->source);
    const char *path = arena_format(arena, "%s/loops.s", mca->scratch);
    bool written = file_write(path, source.bytes, source.length, error);
    buffer_free(&source);
    const char *command[] = {
        mca->tool,
        arena_format(arena, "-mtriple=%s", mca->bits == 32 ? "i386" : arch.llvm_triple),
        arena_format(arena, "-mcpu=%s", mca->cpu),
        arena_format(arena, "-iterations=%zu", view == MCA_SIMULATION ? iterations_for(regions, count) : 1),
        view == MCA_TABLES ? "-resource-pressure" : "-all-views=false",
        view_flags[view][0],
        view_flags[view][1],
        path,
        NULL};
    return written && process_run(arena, command, NULL, result, error);
}

bool mca_analyse(Arena *arena, const Mca *mca, McaView view, McaRegion *const *regions, size_t count,
                 Error *error) {
    ToolResult result;
    if (!count)
        return true;
    if (!run_tool(arena, mca, view, regions, count, &result, error))
        return false;
    // llvm-mca may skip what it cannot parse and analyse the rest, which would be another loop.
    bool refused = !result.succeeded || strstr(result.diagnostics, "error:") ||
                   strstr(result.diagnostics, "not a recognized");
    if (refused && count > 1) { // find out which regions are at fault
        for (size_t i = 0; i < count; i++)
            if (!mca_analyse(arena, mca, view, &regions[i], 1, error))
                return false;
        return true;
    }
    char *report = strstr(result.output, REGION_HEADING);
    for (size_t i = 0; i < count; i++) {
        char *next = report ? strstr(report + 1, REGION_HEADING) : NULL;
        if (next)
            *next++ = '\0';
        if (refused || !report || !read_report(arena, view, report, regions[i]))
            regions[i]->refused = complaint(arena, result.diagnostics);
        report = next;
    }
    return true;
}

bool mca_is_port(const char *unit) {
    return !text_match(NULL, unit, "Divider|Invalid|Multiplier|LSU|Load|Store|FPSt", NULL, 0);
}
