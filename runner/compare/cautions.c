// Finds code that differs although the script does not, code that was measured at one address only, and
// samples that two runs share.
#include "compare/cautions.h"

#include "base/text.h"
#include "document/wording.h"

#include <string.h>

// The run whose bytes this run's should equal: the one before it on its kind of CPU, or else the first of its
// architecture. NULL if there is none.
static const ComparedRun *counterpart(const Comparison *comparison, const ComparedRun *run) {
    const ComparedRun *found = comparison_previous(comparison, run);
    for (const ComparedRun *other = comparison->runs; !found && other < run; other++)
        if (text_equal(properties_get(other->info, "arch"), properties_get(run->info, "arch")))
            found = other;
    return found;
}

// How many points have the same fields in both measurements, and yet other bytes.
static size_t count_rebuilt(const Measurement *before, const Measurement *after) {
    Arena scratch = {0};
    Map index = comparison_index(&scratch, before);
    size_t count = 0;
    for (const Point *point = after->points; point < after->points + after->point_count; point++) {
        const Point *old_point = map_get(&index, hash_text(HASH_START, point->label));
        count += old_point && old_point->status < STATUS_SKIPPED && point->status < STATUS_SKIPPED &&
                 text_equal(old_point->plan_hash, point->plan_hash) &&
                 !text_equal(old_point->code_hash, point->code_hash);
    }
    arena_free(&scratch);
    return count;
}

static const char *tools_text(Arena *arena, const ComparedRun *earlier, const ComparedRun *later) {
    Buffer tools = {0};
    for (const Property *tool = later->info->list; tool < later->info->list + later->info->count; tool++) {
        const char *version = properties_get(earlier->info, tool->key);
        if (!text_starts(tool->key, "tool:") || !*version || text_equal(version, tool->value))
            continue;
        buffer_text(&tools, tools.length ? "; " : "The tools differ: ");
        buffer_format(&tools, "%s is \"%s\", not \"%s\"", tool->key + strlen("tool:"), tool->value, version);
    }
    if (!tools.length)
        buffer_text(&tools, "No recorded tool has another version, so look at the files that the code "
                            "includes or links, and at flags that depend on the host");
    return buffer_finish(&tools, arena);
}

static void add_other_bytes(const Comparison *comparison, size_t run, RunNotes *notes) {
    const ComparedRun *later = &comparison->runs[run], *earlier = counterpart(comparison, later);
    size_t count = 0;
    for (size_t i = 0; earlier && i < comparison->notebook_count; i++) {
        NotebookResults *const *by_run = comparison->notebooks[i].by_run;
        for (size_t j = 0; by_run[run] && j < by_run[run]->evaluated.measurement_count; j++) {
            const Measurement *after = by_run[run]->measurements[j],
                              *before = comparison_measurement(by_run[earlier->number - 1], after->name);
            count += before ? count_rebuilt(before, after) : 0;
        }
    }
    if (count)
        run_notes_add(notes, NULL,
                      arena_format(notes->arena,
                                   "at %s the script is the same as in run %zu, but the bytes differ. %s",
                                   wording_count(notes->arena, count, "point"), earlier->number,
                                   tools_text(notes->arena, earlier, later)),
                      run);
}

static bool has_unmoved_point(const Measurement *measurement) {
    for (size_t i = 0; i < measurement->point_count; i++)
        if (point_is_unmoved(&measurement->points[i]))
            return true;
    return false;
}

static void add_unmoved(const NotebookResults *notebook, size_t run, RunNotes *notes) {
    for (size_t i = 0; notebook && i < notebook->evaluated.measurement_count; i++)
        if (has_unmoved_point(notebook->measurements[i]))
            run_notes_add(notes, NULL,
                          arena_format(notes->arena,
                                       "%s/%s has points at which " UNMOVED_CONSEQUENCE
                                       ", so a difference there may come from that address",
                                       notebook->name, notebook->measurements[i]->name),
                          run);
}

// A run is known by its date and by how long it measured.
static bool is_same_run(const Properties *a, const Properties *b) {
    return text_equal(properties_get(a, "date"), properties_get(b, "date")) &&
           text_equal(properties_get(a, "measuring_seconds"), properties_get(b, "measuring_seconds"));
}

static bool is_same_measurement(const ComparedRun *a, const Measurement *of_a, const ComparedRun *b,
                                const Measurement *of_b) {
    size_t run_a = of_a->points->earlier_run, run_b = of_b->points->earlier_run;
    return (run_a || run_b) && !point_is_left_out(of_a->points) && !point_is_left_out(of_b->points) &&
           is_same_run(stored_run_info(&a->results->run, run_a), stored_run_info(&b->results->run, run_b));
}

static void add_shared_samples(const Comparison *comparison, size_t run, size_t other, RunNotes *notes) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->notebook_count; i++) {
        NotebookResults *const *by_run = comparison->notebooks[i].by_run;
        for (size_t j = 0; by_run[run] && j < by_run[run]->evaluated.measurement_count; j++) {
            const Measurement *own = by_run[run]->measurements[j],
                              *same = comparison_measurement(by_run[other], own->name);
            count += same && is_same_measurement(&comparison->runs[run], own, &comparison->runs[other], same);
        }
    }
    if (count)
        run_notes_add(notes, NULL,
                      arena_format(notes->arena,
                                   "through --reuse it has the same samples as run %zu in %s, so agreement "
                                   "there confirms nothing",
                                   other + 1, wording_count(notes->arena, count, "measurement")),
                      run);
}

void cautions_add(const Comparison *comparison, RunNotes *notes) {
    for (size_t run = 0; run < comparison->count; run++) {
        add_other_bytes(comparison, run, notes);
        for (size_t other = 0; other < run; other++)
            if (comparison->runs[run].results->run.earlier_count ||
                comparison->runs[other].results->run.earlier_count)
                add_shared_samples(comparison, run, other, notes);
        for (size_t i = 0; i < comparison->notebook_count; i++)
            add_unmoved(comparison->notebooks[i].by_run[run], run, notes);
    }
}

const char *cautions_sentence(const RunNotes *notes, const RunNote *note) {
    return arena_format(notes->arena, "Run %s: %s",
                        run_notes_format_runs(notes->arena, note->runs, notes->run_count), note->text);
}
