// Opens a stored run, derives its estimates, and judges its claims.
#include "results/results.h"

#include "analysis/controls.h"
#include "base/budget.h"
#include "base/path.h"
#include "base/text.h"
#include "notebook/tables.h"
#include "store/claims_file.h"
#include "store/file_names.h"

#include <math.h>

const char *results_record_error(RunResults *results, const Error *error) {
    results->errors++;
    warnings_add(results->warnings, "%s", error->message);
    return arena_text(&results->arena, error->message);
}

static ClaimResult judge_claim(RunResults *results, NotebookResults *notebook, const Cell *cell) {
    ClaimResult result = {
        .notebook = notebook,
        .cell = cell,
        .outcome = {.status = STATUS_UNAVAILABLE, .value = NAN, .low = NAN, .high = NAN, .note = ""},
        .verdict = VERDICT_UNTESTABLE,
        .note = cell->untestable,
    };
    Error error;
    if (cell->untestable)
        return result;
    budget_doing("judging the claim at %s:%d in %s", cell->file->path, cell->line, results->run.folder.path);
    if (!notebook_claim_value(&notebook->evaluated, cell, CLAIM_RESAMPLES, &result.outcome, &error)) {
        result.note = results_record_error(results, &error);
        return result;
    }
    const char *cpu = cell->published_cpu, *reason, *note = result.outcome.note;
    bool other_cpu = cpu && (text_equal(cpu, "unknown") ||
                             !text_equal(cpu, properties_get(&results->run.folder.info, "uarch")));
    result.verdict = verdict_judge(&result.outcome, &(Bounds){cell->above, cell->below, other_cpu}, &reason);
    result.note = reason ? arena_format(&results->arena, "%s%s%s", reason, *note ? "; " : "", note) : note;
    return result;
}

// The script learns the results only when all are in, so that no claim can rest on another's bare value.
static bool judge_claims(RunResults *results, NotebookResults *notebook, Error *error) {
    size_t first = results->claim_count;
    for (size_t i = 0; i < notebook->evaluated.cell_count; i++) {
        const Cell *cell = &notebook->evaluated.cells[i];
        if (cell->kind == CELL_CLAIM) {
            ClaimResult result = judge_claim(results, notebook, cell);
            *PUSH(&results->arena, results->claims, results->claim_count) = result;
        }
    }
    for (size_t i = first; i < results->claim_count; i++) {
        const ClaimResult *result = &results->claims[i];
        if (!notebook_set_result(&notebook->evaluated, result->cell, result->verdict, &result->outcome,
                                 error))
            return false;
    }
    return true;
}

static void add_folder_note(RunResults *results, const char *note) {
    *PUSH(&results->arena, results->folder_notes, results->folder_note_count) = note;
    warnings_add(results->warnings, "%s: %s", results->run.folder.path, note);
}

static void note_edited_files(RunResults *results) {
    const Folder *folder = &results->run.folder;
    for (size_t i = 0; i < folder->entry_count; i++)
        if (folder->entries[i].edited)
            add_folder_note(results,
                            arena_format(&results->arena,
                                         "%s was edited after the run; the report follows the edited file",
                                         folder->entries[i].name));
}

// No other doubt about an earlier run matters, because the others make points noisy, and those are not
// reused.
static void note_earlier_doubts(RunResults *results) {
    for (size_t i = 0; i < results->run.earlier_count; i++) {
        const char *doubt = properties_get(&results->run.earlier[i].info, INFO_GATE_DOUBT);
        if (*doubt)
            add_folder_note(results,
                            arena_format(&results->arena,
                                         "in earlier run %zu, from which measurements are reused, %s", i + 1,
                                         doubt));
    }
}

// The controls come first, because they decide how far the other measurements can be trusted.
static void derive_estimates(Arena *arena, StoredRun *run) {
    controls_judge(arena, run->controls, &run->quality);
    for (size_t i = 0; i < run->earlier_count; i++)
        controls_judge(arena, run->earlier[i].controls, &run->earlier[i].quality);
    for (size_t i = 0; i < run->notebook_count; i++) {
        for (size_t j = 0; j < run->notebooks[i].measurement_count; j++) {
            Measurement *measurement = &run->notebooks[i].measurements[j];
            summary_derive(arena, stored_run_quality(run, measurement->points->earlier_run), measurement);
        }
    }
}

// The controls of the folder's own run count only if it has measured something, and they have not failed.
static void allow_for_drift(RunResults *results) {
    StoredRun *run = &results->run;
    const Measurement **controls = NEW(&results->arena, const Measurement *, run->earlier_count + 1);
    size_t count = 0;
    bool has_own = false;
    for (; count < run->earlier_count; count++)
        controls[count] = run->earlier[count].controls;
    for (size_t i = 0; i < run->notebook_count; i++) {
        for (size_t j = 0; j < run->notebooks[i].measurement_count; j++) {
            const Point *first = run->notebooks[i].measurements[j].points;
            has_own |= !first->earlier_run && !point_is_left_out(first);
        }
    }
    if (count + has_own < 2)
        return;
    if (has_own && !run->quality.noisy_note)
        controls[count++] = run->controls;
    results->drift = drift_between(controls, count);
    for (size_t i = 0; i < run->notebook_count; i++)
        for (size_t j = 0; j < run->notebooks[i].measurement_count; j++)
            drift_apply(results->drift, &run->notebooks[i].measurements[j]);
}

// The index of the stored notebook that `script` replaces, or SIZE_MAX if no script is given.
static bool find_replaced(RunResults *results, const char *script, size_t *replaced, Error *error) {
    const StoredRun *run = &results->run;
    *replaced = script && run->notebook_count == 1 ? 0 : SIZE_MAX;
    for (size_t i = 0; script && i < run->notebook_count; i++)
        if (text_equal(run->notebooks[i].name, path_name(&results->arena, script, ".lua")) ||
            text_ends(script, stored_script_name(&results->arena, run->notebooks[i].name)))
            *replaced = i;
    return !script || *replaced != SIZE_MAX ||
           REFUSE(error,
                  "%s has several notebooks, and none is called \"%s\"; give the script the name of the one "
                  "that it replaces",
                  run->folder.path, path_name(&results->arena, script, ".lua"));
}

bool results_open(RunResults *results, const char *path, const char *script, const Warnings *warnings,
                  Error *error) {
    *results = (RunResults){.warnings = warnings};
    Arena *arena = &results->arena;
    StoredRun *run = &results->run;
    size_t replaced;
    budget_allow(1, 0);
    if (!folder_open(arena, path, &run->folder, error))
        return false;
    if (!run_info_is_complete(&run->folder))
        return FAIL(error, "%s is unfinished; complete it with `cyclebook run SCRIPT... -o %s --resume`",
                    path, text_shell_quoted(arena, path));
    if (!stored_run_read(run, error) || !find_replaced(results, script, &replaced, error))
        return false;
    budget_doing("computing the estimates of %s", path);
    derive_estimates(arena, run);
    allow_for_drift(results);
    results->catalog = tables_load(arena);
    results->notebooks = NEW(arena, NotebookResults, run->notebook_count);
    for (size_t i = 0; i < run->notebook_count; i++) {
        results->notebook_count++; // before it can fail, so that results_close closes it
        if (!evaluate_stored_notebook(&run->folder, &results->catalog, &results->references,
                                      &run->notebooks[i], i == replaced ? script : NULL,
                                      &results->notebooks[i], error))
            return false;
    }
    note_edited_files(results);
    note_earlier_doubts(results);
    for (size_t i = 0; i < results->notebook_count; i++)
        if (!judge_claims(results, &results->notebooks[i], error))
            return false;
    return true;
}

void results_close(RunResults *results) {
    for (size_t i = 0; i < results->notebook_count; i++)
        notebook_close(&results->notebooks[i].evaluated);
    stored_run_free_samples(&results->run);
    arena_free(&results->arena);
}

void results_count_statuses(const RunResults *results, size_t counts[STATUS_COUNT]) {
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++)
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++)
            for (size_t j = 0; j < notebook->measurements[i]->point_count; j++)
                counts[notebook->measurements[i]->points[j].status]++;
}

const char *results_why_untimed(const RunResults *results) {
    size_t counts[STATUS_COUNT] = {0};
    results_count_statuses(results, counts);
    if (counts[STATUS_OK] || counts[STATUS_UNSTABLE])
        return NULL;
    if (!counts[STATUS_NOISY])
        return counts[STATUS_SKIPPED] || counts[STATUS_FAILED] ? "every point was skipped or failed" : NULL;
    if (results->run.quality.noisy_note)
        return results->run.quality.noisy_note;
    const char *problem = properties_get(&results->run.folder.info, INFO_GATE_PROBLEM);
    return *problem ? problem : "every timing is noisy, and decides no claim";
}

size_t results_doubts(const RunResults *results, const char *doubts[MAX_DOUBTS]) {
    const StoredRun *run = &results->run;
    const char *const all[MAX_DOUBTS] = {
        run->quality.noisy_note ? run->quality.noisy_note
                                : properties_get(&run->folder.info, INFO_GATE_PROBLEM),
        run->quality.vector_noisy_note,
        run->quality.noisy_note ? NULL : properties_get(&run->folder.info, INFO_GATE_DOUBT)};
    size_t count = 0;
    for (size_t i = 0; i < MAX_DOUBTS; i++)
        if (all[i] && *all[i])
            doubts[count++] = all[i];
    return count;
}

void results_count_verdicts(const RunResults *results, size_t counts[VERDICT_COUNT]) {
    for (size_t i = 0; i < results->claim_count; i++)
        counts[results->claims[i].verdict]++;
}

Contents results_claims_csv(RunResults *results) {
    StoredClaim *rows = NEW(&results->arena, StoredClaim, results->claim_count);
    for (size_t i = 0; i < results->claim_count; i++) {
        const ClaimResult *result = &results->claims[i];
        rows[i] = (StoredClaim){
            .notebook = result->notebook->name,
            .id = result->cell->id,
            .sentence = result->cell->text,
            .verdict = result->verdict,
            .value = result->outcome.value,
            .low = result->outcome.low,
            .high = result->outcome.high,
            .published = result->cell->published_value,
            .note = result->note,
        };
    }
    return claims_file_render(&results->arena, rows, results->claim_count);
}

bool results_store(RunResults *results, Error *error) {
    return stored_run_write_estimates(&results->run, error) &&
           claims_file_write(&results->run.folder, results_claims_csv(results), error);
}
