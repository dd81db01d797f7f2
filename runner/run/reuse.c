// Decides which measurements of an old run are unchanged, and copies them.
#include "run/reuse.h"

#include "analysis/controls.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "base/version.h"
#include "counters/pmu.h"
#include "run/conditions.h"
#include "store/file_names.h"
#include "store/stored_run.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Why the file is not as its run wrote it, or NULL.
static const char *file_problem(Folder *folder, const ManifestEntry *entry) {
    Error error;
    if (!folder_verify_csv(folder, entry, &error))
        return arena_text(folder->arena, error.message);
    return entry->edited ? arena_format(folder->arena, "%s was edited", entry->name) : NULL;
}

static void read_run(Folder *folder, size_t number, ReusedRun *reused) {
    Error error;
    if (!earlier_run_read(folder, number, &reused->run, &error)) {
        reused->problem = arena_text(folder->arena, error.message);
        return;
    }
    controls_judge(folder->arena, reused->run.controls, &reused->run.quality);
    for (size_t i = 0; !reused->problem && i < folder->entry_count; i++)
        if (earlier_run_has_file(number, folder->entries[i].name))
            reused->problem = file_problem(folder, &folder->entries[i]);
}

// The old folder's own info says on which machine all its samples were taken, so all depend on it.
static const char *read_runs(Reuse *reuse) {
    Folder *folder = &reuse->folder;
    const ManifestEntry *records = folder_entry(folder, PROVENANCE_FILE);
    Error error;
    if (!provenance_read(folder, &reuse->provenance, &error))
        return arena_text(folder->arena, error.message);
    if (!records || folder->format == 1)
        return "it has no " PROVENANCE_FILE ", which says what its measurements were built from";
    if (records->edited)
        return PROVENANCE_FILE " was edited";
    if (folder_entry(folder, INFO_FILE)->edited)
        return INFO_FILE " was edited";
    reuse->run_count = provenance_count_earlier_runs(&reuse->provenance) + 1;
    reuse->runs = NEW(folder->arena, ReusedRun, reuse->run_count);
    for (size_t number = 0; number < reuse->run_count; number++)
        read_run(folder, number, &reuse->runs[number]);
    return NULL;
}

bool reuse_open(Arena *arena, const char *path, Reuse *reuse, Error *error) {
    *reuse = (Reuse){0};
    const char *real = realpath(path, NEW(arena, char, PATH_MAX));
    if (!real)
        return REFUSE(error, "--reuse: there is no run in %s", path);
    if (!folder_open(arena, real, &reuse->folder, error))
        return WITHIN(error, "--reuse: ");
    if (!run_info_is_complete(&reuse->folder))
        return REFUSE(error, "--reuse: %s is unfinished; complete it with --resume, or name another run",
                      path);
    reuse->problem = read_runs(reuse);
    return true;
}

// A check of the PMU that fails quotes its readings, and those differ every time.
static const char *without_digits(Arena *arena, const char *text) {
    char *kept = arena_text(arena, text), *end = kept;
    for (; *text; text++)
        if (!isdigit((unsigned char)*text))
            *end++ = *text;
    *end = '\0';
    return kept;
}

static const char *difference(const Folder *folder, const char *key, const char *value) {
    enum { MAX_QUOTED_BYTES = 60 };
    const char *stored = properties_get(&folder->info, key);
    if (text_equal(stored, value) || (text_equal(key, "quick") && strcasecmp(stored, value) == 0))
        return NULL;
    return strlen(stored) > MAX_QUOTED_BYTES || strlen(value) > MAX_QUOTED_BYTES
               ? arena_format(folder->arena, "its `%s` differs from this run's", key)
               : arena_format(folder->arena, "its `%s` is \"%s\", and this run's is \"%s\"", key, stored,
                              value);
}

// The host's info has `quick` too.
void reuse_check_run(Reuse *reuse, Study *study, uint64_t seed) {
    const Folder *folder = &reuse->folder;
    Arena *arena = folder->arena;
    const Properties *host = &study->host.info;
    if (!reuse->problem)
        reuse->problem = difference(folder, "version", CYCLEBOOK_VERSION);
    for (size_t i = 0; !reuse->problem && i < host->count; i++)
        reuse->problem = difference(folder, host->list[i].key, host->list[i].value);
    if (!reuse->problem)
        reuse->problem = difference(folder, "seed", arena_format(arena, "%" PRIu64, seed));
    if (reuse->problem)
        return;
    PmuCheck pmu;
    pmu_check(arena, &study->catalog, &study->host, reuse->runs->run.quality.calibration.multiply_cycles,
              &pmu);
    if (!text_equal(without_digits(arena, pmu.summary),
                    without_digits(arena, properties_get(&folder->info, "pmu"))))
        reuse->problem = difference(folder, "pmu", pmu.summary);
}

// The assembler does not say which files it has read, so they have no hashes.
static bool includes_files(const Kernel *kernels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (Part part = 0; part < PART_COUNT; part++) {
            const char *text = kernels[i].parts[part];
            if (text && !(i && text == kernels[i - 1].parts[part]) &&
                (strcasestr(text, "incbin") || strcasestr(text, ".include") || strcasestr(text, "%include")))
                return true;
        }
    }
    return false;
}

static const char *points_problem(const Measurement *stored, const Measurement *planned) {
    if (stored->point_count != planned->point_count)
        return "the points have changed";
    bool noisy = false;
    for (size_t i = 0; i < stored->point_count; i++) {
        const Point *point = &stored->points[i];
        if (!text_equal(point->label, planned->points[i].label) ||
            !text_equal(point->plan_hash, planned->points[i].plan_hash))
            return "the points have changed";
        if (point->status == STATUS_FAILED)
            return "a point failed";
        for (size_t j = 0; j < point->estimate_count; j++)
            noisy |= point->estimates[j].status == STATUS_NOISY;
    }
    return noisy ? "a point was noisy" : NULL;
}

// Reads the measurement in an arena of its own, since the new run's report will read the copy.
static const char *stored_problem(Reuse *reuse, const ReusedRun *run, const char *stem,
                                  const Measurement *planned) {
    Arena scratch = {0};
    Folder folder = reuse->folder;
    folder.arena = &scratch;
    folder.files_read = (Map){0};
    Measurement stored = {0};
    Error error;
    const char *problem = stored_run_read_measurement(&folder, stem, &stored, &error) ? NULL : error.message;
    for (size_t i = 0; !problem && i < folder.entry_count; i++)
        if (stored_is_csv_of(folder.entries[i].name, stem))
            problem = file_problem(&folder, &folder.entries[i]);
    if (!problem) {
        summary_derive(&scratch, &run->run.quality, &stored);
        problem = points_problem(&stored, planned);
    }
    problem = problem ? arena_text(reuse->folder.arena, problem) : NULL;
    arena_free(&scratch);
    return problem;
}

const char *reuse_obstacle(Reuse *reuse, const NotebookPlan *plan, const MeasurementPlan *planned,
                           const Kernel *kernels, const Properties *conditions) {
    Arena *arena = reuse->folder.arena;
    if (reuse->problem)
        return reuse->problem;
    const Provenance *record = provenance_find(&reuse->provenance, plan->name, planned->spec.name);
    if (!record)
        return "not in that run";
    if (record->left_out)
        return "left out of that run";
    const ReusedRun *run = &reuse->runs[record->earlier_run];
    const char *problem = conditions_changed(arena, &record->conditions, conditions, plan->tree);
    if (problem || run->problem)
        return problem ? problem : run->problem;
    if (includes_files(kernels, planned->spec.point_count))
        return "a kernel has the assembler read a file, which may have changed";
    return stored_problem(reuse, run, stored_stem(arena, plan->name, planned->spec.name),
                          &planned->measurement);
}

static ReusedRun *run_of(const Reuse *reuse, const Provenance *record) {
    return &reuse->runs[provenance_find(&reuse->provenance, record->notebook, record->measurement)
                            ->earlier_run];
}

// The new folder numbers them from the oldest. The old folder's own run is the newest.
static bool copy_runs(Reuse *reuse, Provenance *const *records, size_t count, Folder *folder, Error *error) {
    for (size_t i = 0; i < count; i++)
        run_of(reuse, records[i])->new_number = SIZE_MAX;
    for (size_t age = 1, copied = 0; count && age <= reuse->run_count; age++) {
        size_t number = age % reuse->run_count;
        ReusedRun *run = &reuse->runs[number];
        if (!run->new_number)
            continue;
        run->new_number = ++copied;
        if (!earlier_run_copy(&reuse->folder, number, folder, run->new_number, error))
            return false;
    }
    return true;
}

// run.csv lists the tools that a run's kernels were built with, whichever run built them.
static void copy_tools(const Properties *from, const Provenance *record, Folder *folder) {
    for (const Property *tool = from->list; tool < from->list + from->count; tool++)
        for (size_t i = 0; text_starts(tool->key, "tool:") && i < record->conditions.count; i++)
            if (text_equal(record->conditions.list[i].value, tool->value) &&
                !*properties_get(&folder->info, tool->key))
                properties_set(folder->arena, &folder->info, tool->key, tool->value);
}

bool reuse_copy(Reuse *reuse, Provenance *const *records, size_t count, Folder *folder, Error *error) {
    Folder *old = &reuse->folder;
    if (!copy_runs(reuse, records, count, folder, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const ReusedRun *run = run_of(reuse, records[i]);
        const char *stem = stored_stem(folder->arena, records[i]->notebook, records[i]->measurement);
        records[i]->earlier_run = run->new_number;
        copy_tools(&run->run.info, records[i], folder);
        for (const ManifestEntry *entry = old->entries; entry < old->entries + old->entry_count; entry++)
            if (stored_is_csv_of(entry->name, stem) && !folder_copy(old, entry, folder, entry->name, error))
                return false;
    }
    return true;
}
