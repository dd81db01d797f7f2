// Applies --only and --reuse to a study.
#include "run/selection.h"

#include "base/text.h"
#include "run/conditions.h"
#include "store/file_names.h"
#include "store/measurement_files.h"

#include <string.h>

// The keys of run.csv: the names that --only gave, and the date of the run that --reuse named.
#define INFO_ONLY "only"
#define INFO_REUSE "reuse"

static bool names_it(const char *name, const char *notebook, const char *measurement) {
    if (text_equal(name, notebook) || text_equal(name, measurement))
        return true;
    size_t length = strlen(notebook);
    return text_starts(name, notebook) && name[length] == '/' && text_equal(name + length + 1, measurement);
}

static bool is_named(const Selection *selection, const Provenance *record) {
    for (size_t i = 0; i < selection->only.count; i++)
        if (names_it(selection->only.list[i], record->notebook, record->measurement))
            return true;
    return false;
}

static Fate choose_fate(Selection *selection, const NotebookPlan *plan, const Kernel *kernels,
                        Selected *selected) {
    Provenance *record = selected->record;
    const Provenance *original = provenance_find(&selection->original, record->notebook, record->measurement);
    if (original && original->left_out)
        return FATE_LEFT_OUT;
    if (selection->is_settled)
        return original && original->earlier_run ? FATE_REUSED : FATE_MEASURED;
    if (is_named(selection, record))
        return FATE_MEASURED;
    if (selection->reuse) {
        conditions_add_versions(selection->study, &record->conditions);
        selected->obstacle =
            reuse_obstacle(selection->reuse, plan, selected->planned, kernels, &record->conditions);
        if (!selected->obstacle)
            return FATE_REUSED;
    }
    return selection->only.count ? FATE_LEFT_OUT : FATE_MEASURED;
}

static bool needs_building(void *context, const NotebookPlan *plan, MeasurementPlan *planned,
                           const Kernel *kernels) {
    Selection *selection = context;
    Arena *arena = &selection->study->arena;
    Selected *selected = PUSH(arena, selection->list, selection->count);
    selected->planned = planned;
    selected->record = provenance_add(arena, &selection->records, plan->name, planned->spec.name);
    selected->record->conditions = conditions_of(arena, planned, kernels, selection->options);
    selected->fate = choose_fate(selection, plan, kernels, selected);
    if (selected->fate == FATE_REUSED) { // the new folder keeps its inputs too
        const ProvenanceList *stored =
            selection->is_settled ? &selection->original : &selection->reuse->provenance;
        planned->programs->inputs =
            conditions_inputs(arena, &provenance_find(stored, plan->name, planned->spec.name)->conditions);
    }
    return selected->fate == FATE_MEASURED;
}

static bool parse_only(Selection *selection, Error *error) {
    Arena *arena = &selection->study->arena;
    char *rest = arena_text(arena, selection->options->only);
    for (char *name; (name = strsep(&rest, ","));)
        if (*text_trim(name))
            words_add(arena, &selection->only, text_trim(name));
    return selection->only.count ||
           REFUSE(error, "--only needs the names of measurements or notebooks, separated by commas");
}

// A run that was stopped before it stored its selection makes it again.
static bool recall_selection(Selection *selection, Error *error) {
    const RunOptions *options = selection->options;
    Folder folder;
    if (!folder_open(&selection->study->arena, options->folder, &folder, error))
        return false;
    selection->is_settled = folder_entry(&folder, PROVENANCE_FILE) ||
                            measurement_is_stored(&folder, stored_control_stems[CONTROLS_START]);
    if (!selection->is_settled)
        return true;
    const char *changed = NULL;
    if (options->only && !text_equal(options->only, properties_get(&folder.info, INFO_ONLY)))
        changed = "only";
    else if (options->reuse && !*properties_get(&folder.info, INFO_REUSE))
        changed = "reuse";
    return changed ? REFUSE(error, "cannot resume %s: --%s is not as the run began; leave it out",
                            options->folder, changed)
                   : provenance_read(&folder, &selection->original, error);
}

static bool open_reuse(Selection *selection, RunOptions *options, bool keep_seed, Error *error) {
    Arena *arena = &selection->study->arena;
    Reuse *reuse = selection->reuse = NEW(arena, Reuse, 1);
    int64_t seed;
    if (!reuse_open(arena, options->reuse, reuse, error))
        return false;
    if (!keep_seed && text_to_integer(properties_get(&reuse->folder.info, "seed"), &seed) && seed >= 0 &&
        seed <= MAX_SEED)
        options->seed = (uint64_t)seed;
    reuse_check_run(reuse, selection->study, options->seed);
    return true;
}

bool selection_open(Selection *selection, Study *study, RunOptions *options, bool seed_given, Error *error) {
    *selection = (Selection){.study = study, .options = options};
    study->choice = (BuildChoice){needs_building, selection};
    bool resumed = options->resume && folder_holds_run(&study->arena, options->folder);
    if ((resumed && !recall_selection(selection, error)) ||
        (options->repeated && !provenance_read(options->repeated, &selection->original, error)))
        return false;
    return selection->is_settled ||
           ((!options->only || parse_only(selection, error)) &&
            (!options->reuse || open_reuse(selection, options, seed_given || resumed, error)));
}

static bool check_name(const Selection *selection, const char *name, Error *error) {
    Arena *arena = &selection->study->arena;
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < selection->count; i++) {
        const Provenance *record = selection->list[i].record;
        if (names_it(name, record->notebook, record->measurement))
            return true;
        if (strchr(name, '/')) {
            suggestion_consider(&suggestion,
                                arena_format(arena, "%s/%s", record->notebook, record->measurement));
        } else {
            suggestion_consider(&suggestion, record->measurement);
            suggestion_consider(&suggestion, record->notebook);
        }
    }
    return REFUSE(
        error, "--only: \"%s\" names no measurement%s", name,
        suggestion_text(arena, &suggestion, "", "",
                        "; give MEASUREMENT, NOTEBOOK/MEASUREMENT or NOTEBOOK, as `cyclebook check` "
                        "lists them"));
}

bool selection_finish(Selection *selection, Error *error) {
    selection->study->choice = (BuildChoice){0}; // the controls, which are built later, are always measured
    for (size_t i = 0; i < selection->only.count; i++)
        if (!check_name(selection, selection->only.list[i], error))
            return false;
    return true;
}

// It keeps its counters' names, so that a claim that reads one is untestable and not in error.
static bool store_left_out(Folder *folder, const Selected *selected, Error *error) {
    Arena *arena = folder->arena;
    const Events *events = &selected->planned->events;
    Measurement skipped = selected->planned->measurement;
    skipped.points = arena_copy(arena, skipped.points, skipped.point_count * sizeof(Point));
    for (Point *point = skipped.points; point < skipped.points + skipped.point_count; point++) {
        point->status = STATUS_SKIPPED;
        point->note = LEFT_OUT_NOTE;
    }
    for (size_t i = 1; i < events->count; i++) // the first is cycles, which every point has
        *PUSH(arena, skipped.counters, skipped.counter_count) =
            (Counter){events->list[i].name, events->list[i].encoded, .unavailable = LEFT_OUT_NOTE};
    selected->record->left_out = true;
    selected->record->conditions = (Properties){0};
    return measurement_write(folder, stored_stem(arena, selected->record->notebook, skipped.name), &skipped,
                             error);
}

static const NotebookPlan *notebook_of(const Study *study, const Provenance *record) {
    const NotebookPlan *plan = study->notebooks;
    while (!text_equal(plan->name, record->notebook))
        plan++;
    return plan;
}

bool selection_store(Selection *selection, Folder *folder, Error *error) {
    Study *study = selection->study;
    Arena *arena = folder->arena;
    Provenance **reused = NULL;
    size_t reused_count = 0;
    if (selection->is_settled)
        return true;
    for (const Selected *selected = selection->list; selected < selection->list + selection->count;
         selected++) {
        Provenance *record = selected->record;
        if (selected->fate == FATE_LEFT_OUT && !store_left_out(folder, selected, error))
            return false;
        if (selected->fate == FATE_REUSED)
            *PUSH(arena, reused, reused_count) = record;
        conditions_add_versions(study, &record->conditions);
        conditions_add_inputs(arena, notebook_of(study, record), selected->planned, &record->conditions);
    }
    if (selection->options->only)
        properties_set(arena, &folder->info, INFO_ONLY, selection->options->only);
    if (selection->reuse)
        properties_set(arena, &folder->info, INFO_REUSE,
                       properties_get(&selection->reuse->folder.info, "date"));
    if (folder->format > 1)
        folder_set_format(folder, reused_count ? FORMAT_WITH_EARLIER_RUNS : USUAL_FORMAT);
    return (!reused_count || reuse_copy(selection->reuse, reused, reused_count, folder, error)) &&
           provenance_write(folder, &selection->records, error) && folder_commit(folder, error);
}
