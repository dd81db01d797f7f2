// Evaluates, plans and builds scripts.
#include "run/study.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "instruction/expand.h"
#include "notebook/tables.h"
#include "run/inputs.h"
#include "store/file_names.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool study_open(Study *study, int only_cpu, bool quick, const Warnings *warnings, Error *error) {
    *study = (Study){.warnings = warnings};
    study->catalog = tables_load(&study->arena);
    if (!host_observe(&study->arena, &study->catalog, only_cpu, &study->host, error))
        return false;
    properties_set(&study->arena, &study->host.info, "quick", quick ? "true" : "false");
    return true;
}

void study_close(Study *study) {
    linked_close(&study->programs);
    arena_free(&study->arena);
}

const char *study_tool_version(Study *study, const char *tool) {
    for (size_t i = 0; i < study->tool_versions.count; i++)
        if (text_equal(study->tool_versions.list[i].key, tool))
            return study->tool_versions.list[i].value;
    const char *version = process_version(&study->arena, tool);
    properties_set(&study->arena, &study->tool_versions, arena_text(&study->arena, tool),
                   version ? version : "");
    return version ? version : "";
}

// Cycles are always counted if they can be. `ns` is timed, so it needs no event.
static bool resolve_events(Study *study, MeasurementPlan *planned, Error *error) {
    const MeasurementSpec *spec = &planned->spec;
    for (size_t i = 0; i <= spec->counter_count; i++) {
        const char *name = i ? spec->counters[i - 1] : "cycles";
        if (!text_equal(name, "ns") &&
            !events_add(&study->arena, &study->catalog, &study->host, name, &planned->events, error))
            return WITHIN(error, "%s:%d: ", spec->file->path, spec->counters_line);
    }
    return true;
}

static bool plan_measurement(Study *study, Notebook *notebook, size_t index, const NotebookPlan *plan,
                             Error *error) {
    Arena *arena = &study->arena;
    MeasurementPlan *planned = &plan->measurements[index];
    Measurement *measurement = &planned->measurement;
    Kernel *kernels;
    planned->spec = notebook->measurements[index];
    planned->programs = NEW(arena, Program, planned->spec.point_count);
    if (!resolve_events(study, planned, error) ||
        !notebook_plan(notebook, index, arena, measurement, &kernels, error))
        return false;
    for (size_t i = 0; i < measurement->point_count; i++)
        kernels[i].tree = plan->tree;
    if (study->screen.allows &&
        !study->screen.allows(study->screen.context, kernels, measurement->point_count, error))
        return false;
    if (study->choice.needs_building &&
        !study->choice.needs_building(study->choice.context, plan, planned, kernels))
        return true;
    if (!expand_instructions(arena, kernels, measurement->points, measurement->point_count,
                             properties_get(&study->host.info, "flags"), error) ||
        !build_programs(arena, kernels, measurement->point_count, planned->programs, error) ||
        !linked_build(arena, &study->programs, planned->programs, measurement->point_count, error))
        return false;
    for (size_t i = 0; i < measurement->point_count; i++) {
        const Program *program = &planned->programs[i];
        Point *point = &measurement->points[i];
        point->note = program->skipped ? program->skipped : program->failed;
        if (point->note)
            point->status = program->skipped ? STATUS_SKIPPED : STATUS_FAILED;
        else
            point->status = STATUS_OK;
        if (program->warning)
            warnings_add(study->warnings, "%s", program->warning);
        if (program->images) {
            point->code_hash = hash_name(arena, program->images->code_hash);
            point->listing_hash = hash_name(arena, program->images->full_hash);
            point->listing = program->images->listing;
        }
    }
    return true;
}

static bool gather_inputs(Study *study, NotebookPlan *plan, Error *error) {
    Words paths = {0};
    const char **previous = NULL; // the points of one build share their list
    for (const MeasurementPlan *planned = plan->measurements;
         planned < plan->measurements + plan->measurement_count; planned++) {
        for (const Program *program = planned->programs;
             program < planned->programs + planned->spec.point_count; program++) {
            for (size_t i = 0; program->inputs.list != previous && i < program->inputs.count; i++)
                words_add(&study->arena, &paths, program->inputs.list[i]);
            previous = program->inputs.list;
        }
    }
    return inputs_gather(&study->arena, plan->tree, &paths, &plan->inputs, &plan->input_count, error);
}

static bool prepare(Study *study, NotebookPlan *plan, size_t *cell_count, Error *error) {
    const char *folder = arena_format(&study->arena, "%s.", path_directory(&study->arena, plan->path));
    SourceTree own = {.directory = realpath(folder, NEW(&study->arena, char, PATH_MAX))};
    if (!plan->tree && own.directory)
        plan->tree = arena_copy(&study->arena, &own, sizeof own);
    ModuleLoader loader = {.arena = &study->arena, .directory = path_directory(&study->arena, plan->path)};
    NotebookSource source = {
        .path = plan->path,
        .contents = plan->contents,
        .info = &study->host.info,
        .catalog = &study->catalog,
        .read_module = module_loader_read,
        .context = &loader,
        .references = &study->references,
        .printed = study->warnings,
    };
    Notebook notebook;
    bool prepared = notebook_open(&study->arena, &source, &notebook, error);
    *cell_count = notebook.cell_count;
    plan->measurement_count = notebook.measurement_count;
    plan->measurements = NEW(&study->arena, MeasurementPlan, notebook.measurement_count);
    for (size_t i = 0; prepared && i < notebook.measurement_count; i++)
        prepared = plan_measurement(study, &notebook, i, plan, error);
    notebook_close(&notebook);
    plan->modules = loader.modules;
    plan->module_count = loader.module_count;
    return prepared && gather_inputs(study, plan, error);
}

bool study_prepare(Study *study, NotebookPlan *plan, Error *error) {
    size_t cell_count;
    return prepare(study, plan, &cell_count, error);
}

// The name becomes that of a folder in the run folder, perhaps on a file system that ignores case.
static bool check_name(const Study *study, const NotebookPlan *plan, Error *error) {
    const char *name = plan->name;
    if (!stored_notebook_name_is_valid(name))
        return REFUSE(
            error,
            "%s: a script's name must be UTF-8, and cannot start with a dot or end like a CSV or PDF file",
            plan->path);
    for (size_t i = 0; i < study->notebook_count; i++)
        if (strcasecmp(study->notebooks[i].name, name) == 0)
            return REFUSE(error, "%s and %s would share the folder \"%s\" of the run; rename one",
                          study->notebooks[i].path, plan->path, name);
    return true;
}

// When a whole folder is added, a file with no cells is taken for a module that the other scripts require.
static bool add_script(Study *study, NotebookPlan plan, bool may_be_module, Error *error) {
    const char *path = plan.path;
    size_t cell_count;
    plan.name = path_name(&study->arena, path, ".lua");
    if (!plan.contents.bytes && !file_read(&study->arena, path, MAX_SCRIPT_BYTES, &plan.contents, error)) {
        error->bad_input |= !file_exists(path);
        return false;
    }
    if (!check_name(study, &plan, error) || !prepare(study, &plan, &cell_count, error))
        return false;
    if (!cell_count)
        return may_be_module ||
               REFUSE(error, "%s has no cells; `cyclebook new NAME` writes a notebook to start from", path);
    for (size_t i = 0; i < plan.measurement_count; i++)
        study->point_count += plan.measurements[i].measurement.point_count;
    *PUSH(&study->arena, study->notebooks, study->notebook_count) = plan;
    return true;
}

bool study_add_text(Study *study, const char *path, const char *text, Error *error) {
    return add_script(study, (NotebookPlan){.path = path, .contents = {(char *)text, strlen(text)}}, false,
                      error);
}

bool study_add(Study *study, const char *path, const SourceTree *tree, Error *error) {
    if (!file_is_directory(path))
        return add_script(study, (NotebookPlan){.path = path, .tree = tree}, false, error);
    const char **names;
    size_t count, before = study->notebook_count;
    if (!file_list(&study->arena, path, &names, &count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *script =
            arena_format(&study->arena, "%s%s%s", path, text_ends(path, "/") ? "" : "/", names[i]);
        if (!text_match(NULL, script, "\\.lua$", NULL, 0) || file_is_directory(script))
            continue;
        if (!text_ends(script, ".lua"))
            warnings_add(study->warnings, "%s is left out; to run it, end its name with .lua in lower case",
                         script);
        else if (!add_script(study, (NotebookPlan){.path = script}, true, error))
            return false;
    }
    return study->notebook_count > before ||
           REFUSE(error, "%s has no notebooks (*.lua) directly in it", path);
}
