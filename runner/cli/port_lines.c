// Words the probe's results for the terminal.
#include "cli/port_lines.h"

#include "base/text.h"
#include "cli/terminal.h"
#include "document/wording.h"
#include "records/port_map.h"

#include <math.h>

enum { MAX_LISTED_REASONS = 3 };

#define SNIPPET_ROW "%-16s %-18s %s"

typedef struct {
    const char *reason;
    size_t points;
} Tally;

typedef struct {
    size_t probed, with_gaps, empty;   // numbers of points
    Tally tallies[MAX_LISTED_REASONS]; // why points are empty
    size_t tally_count;
    bool has_other_reasons;
    bool *uses_map; // for each run, and within that for each kind of map
} RunGaps;

static bool is_probed(const Point *point) {
    return point->probed_count && !port_map_is_predated_by(point);
}

static void print_missing_kinds(RunResults *results, size_t earlier_run, MapKind which) {
    PortMap map;
    port_map_read(&results->arena, stored_run_info(&results->run, earlier_run), which, &map);
    const char *missing = port_map_missing(&results->arena, &map);
    if (missing)
        terminal_print("%s%sthe probe has no figure for %s",
                       earlier_run ? arena_format(&results->arena, "in earlier run %zu, ", earlier_run) : "",
                       which == MAP_WIDE ? "in 512-bit code, " : "", missing);
}

bool port_lines_replace(const Estimate *estimate) {
    return text_starts(estimate->name, SET_PREFIX) ||
           (estimate->origin == ORIGIN_PROBED && !(estimate->low > 0));
}

void port_lines_print_snippet(RunResults *results, const Point *point) {
    Arena *arena = &results->arena;
    const Properties *info = &results->run.folder.info;
    if (!is_probed(point))
        return;
    const char *gaps, *usage = port_map_usage(arena, info, point, &gaps),
                      *modelled = port_map_modelled_usage(arena, info, point);
    if (usage)
        terminal_print(SNIPPET_ROW "%s", "usage", usage, gaps ? "probed; no value for " : "probed",
                       gaps ? gaps : "");
    else
        terminal_print(SNIPPET_ROW "%s", "usage", status_names[STATUS_UNAVAILABLE], "probed: ", gaps);
    if (modelled)
        terminal_print(SNIPPET_ROW, "usage", modelled, "modelled");
    if (point->bound)
        terminal_print(SNIPPET_ROW, "bound", point->bound, "probed");
    if (usage)
        print_missing_kinds(results, point->earlier_run, port_map_kind_of(point));
}

void port_lines_print_point(RunResults *results, const Point *point) {
    if (!is_probed(point))
        return;
    const char *gaps,
        *usage =
            port_map_usage(&results->arena, stored_run_info(&results->run, point->earlier_run), point, &gaps);
    if (usage)
        terminal_print("  ports: %s, probed%s%s%s%s", usage, point->bound ? "; bound by " : "",
                       point->bound ? point->bound : "", gaps ? "; no value for " : "", gaps ? gaps : "");
    else
        terminal_print("  ports: not probed: %s", gaps);
}

static void tally_reason(Arena *arena, const char *reason, RunGaps *all) {
    size_t i = 0;
    while (i < all->tally_count && !text_equal(all->tallies[i].reason, reason))
        i++;
    if (i == MAX_LISTED_REASONS) {
        all->has_other_reasons = true;
        return;
    }
    if (i == all->tally_count)
        all->tallies[all->tally_count++].reason = arena_text(arena, reason);
    all->tallies[i].points++;
}

static void tally_point(RunResults *results, const Point *point, RunGaps *all) {
    Arena scratch = {0};
    const char *gaps,
        *usage = port_map_usage(&scratch, stored_run_info(&results->run, point->earlier_run), point, &gaps);
    all->probed++;
    if (usage) {
        all->with_gaps += gaps != NULL;
        all->uses_map[point->earlier_run * MAP_COUNT + port_map_kind_of(point)] = true;
    } else {
        all->empty++;
        tally_reason(&results->arena, gaps, all);
    }
    arena_free(&scratch);
}

static void print_empty_points(Arena *arena, const RunGaps *all) {
    Buffer reasons = {0};
    for (size_t i = 0; i < all->tally_count; i++) {
        buffer_separate(&reasons, "; ");
        buffer_text(&reasons, all->tallies[i].reason);
        if (all->tally_count > 1)
            buffer_format(&reasons, " (%zu)", all->tallies[i].points);
    }
    terminal_print("no probed ports for %zu of %s: %s%s", all->empty,
                   wording_count(arena, all->probed, "point"), buffer_finish(&reasons, arena),
                   all->has_other_reasons ? "; and others" : "");
}

void port_lines_print_gaps(RunResults *results) {
    size_t map_count = (results->run.earlier_count + 1) * MAP_COUNT;
    RunGaps all = {.uses_map = NEW(&results->arena, bool, map_count)};
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++)
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++)
            for (size_t j = 0; j < notebook->measurements[i]->point_count; j++)
                if (is_probed(&notebook->measurements[i]->points[j]))
                    tally_point(results, &notebook->measurements[i]->points[j], &all);
    if (all.empty)
        print_empty_points(&results->arena, &all);
    if (all.with_gaps)
        terminal_print("some sets of ports have no value in %zu of %s", all.with_gaps,
                       wording_count(&results->arena, all.probed, "probed point"));
    for (size_t i = 0; i < map_count; i++)
        if (all.uses_map[i])
            print_missing_kinds(results, i / MAP_COUNT, (MapKind)(i % MAP_COUNT));
}
