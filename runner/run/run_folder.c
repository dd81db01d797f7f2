// Chooses a run's folder, and records what is known before measuring begins.
#include "run/run_folder.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "code/translate.h"
#include "run/inputs.h"
#include "stats/estimate.h"
#include "store/file_names.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Local time for a folder's name, and UTC for the record.
static const char *current_time(Arena *arena, bool for_name) {
    char text[32];
    struct tm parts;
    time_t seconds = time(NULL);
    if (for_name)
        strftime(text, sizeof text, "%Y%m%d-%H%M%S", localtime_r(&seconds, &parts));
    else
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts));
    return arena_text(arena, text);
}

// Creates results/DATE-TIME-CPU, with a number after it if that exists, and points results/latest at it.
static bool create_dated(Arena *arena, const Study *study, Folder *folder, Error *error) {
    const char *stem = arena_format(arena, "%s-%s", current_time(arena, true),
                                    properties_get(&study->host.info, "uarch")),
               *name = stem;
    bool occupied = false;
    for (int attempt = 2;
         !folder_create(arena, arena_format(arena, "results/%s", name), folder, &occupied, error);
         attempt++) {
        if (!occupied)
            return false;
        name = arena_format(arena, "%s-%d", stem, attempt);
    }
    const char *link = arena_format(arena, LATEST_RUN ".%d", (int)getpid());
    if (symlink(name, link) != 0 || rename(link, LATEST_RUN) != 0) {
        warnings_add(study->warnings, "cannot link " LATEST_RUN " to the run: %s", strerror(errno));
        unlink(link);
    }
    return true;
}

static const char *hash_sources(Arena *arena, const NotebookPlan *plan) {
    uint64_t hash = hash_text(HASH_START, plan->contents.bytes);
    for (size_t i = 0; i < plan->module_count; i++)
        hash = hash_text(hash, plan->modules[i].contents.bytes);
    return hash_name(arena, hash);
}

static const char *notebook_key(Arena *arena, const NotebookPlan *plan) {
    return arena_format(arena, "script:%s", plan->name);
}

static void record_tool_version(Study *study, Folder *folder, const char *tool) {
    Arena *arena = folder->arena;
    const char *key = arena_format(arena, "tool:%s", path_name(arena, tool, ""));
    const char *version = *properties_get(&folder->info, key) ? "" : study_tool_version(study, tool);
    if (*version)
        properties_set(arena, &folder->info, key, arena_text(arena, version));
}

static void record_tool_versions(Study *study, Folder *folder, const NotebookPlan *plan) {
    const Kernel *previous = NULL;
    for (const MeasurementPlan *planned = plan->measurements;
         planned < plan->measurements + plan->measurement_count; planned++) {
        for (size_t i = 0; i < planned->measurement.point_count; i++) {
            const Kernel *kernel = planned->programs[i].kernel;
            if (planned->programs[i].executable)
                record_tool_version(study, folder, "ld");
            if (!planned->programs[i].images ||
                (previous && previous->cc == kernel->cc && previous->syntax == kernel->syntax))
                continue;
            record_tool_version(study, folder, translate_tool(folder->arena, kernel));
            if (kernel->form == FORM_C)
                record_tool_version(study, folder, "as");
            previous = kernel;
        }
    }
}

static void describe_run(Folder *folder, Study *study, const RunOptions *options) {
    Arena *arena = folder->arena;
    const Property of_run[] = {
        {"version", CYCLEBOOK_VERSION},
        {"state", "measuring"},
        {"date", current_time(arena, false)},
        {"command", options->command},
        {"seed", arena_format(arena, "%" PRIu64, options->seed)},
        {"repetitions", options->repetitions ? arena_format(arena, "%zu", options->repetitions) : ""},
        {"paper", options->paper},
        {"estimator", ESTIMATOR}};
    for (size_t i = 0; i < COUNT_OF(of_run); i++)
        properties_set(arena, &folder->info, of_run[i].key, of_run[i].value);
    for (size_t i = 0; i < study->host.info.count; i++)
        properties_set(arena, &folder->info, study->host.info.list[i].key,
                       arena_text(arena, study->host.info.list[i].value));
    for (const NotebookPlan *plan = study->notebooks; plan < study->notebooks + study->notebook_count;
         plan++) {
        properties_set(arena, &folder->info, notebook_key(arena, plan), hash_sources(arena, plan));
        record_tool_versions(study, folder, plan);
    }
}

static bool check_unchanged(Folder *folder, const Study *study, Error *error) {
    static const char *const cpu_keys[] = {"cpu", "uarch", "cpu_id", "microcode"};
    for (size_t i = 0; i < COUNT_OF(cpu_keys); i++)
        if (!text_equal(properties_get(&folder->info, cpu_keys[i]),
                        properties_get(&study->host.info, cpu_keys[i])))
            return REFUSE(error,
                          "cannot resume %s on another CPU: its %s is \"%s\", and this one's is \"%s\"",
                          folder->path, cpu_keys[i], properties_get(&folder->info, cpu_keys[i]),
                          properties_get(&study->host.info, cpu_keys[i]));
    size_t stored = 0;
    for (size_t i = 0; i < folder->info.count; i++)
        stored += text_starts(folder->info.list[i].key, "script:");
    for (const NotebookPlan *plan = study->notebooks; plan < study->notebooks + study->notebook_count;
         plan++) {
        const char *hash = properties_get(&folder->info, notebook_key(folder->arena, plan));
        if (!text_equal(hash, hash_sources(folder->arena, plan)))
            return REFUSE(error, "cannot resume %s: %s %s", folder->path, plan->path,
                          *hash ? "or one of its modules has changed since the run began"
                                : "was not part of it");
        if (!inputs_check_unchanged(folder, plan->name, plan->inputs, plan->input_count, error))
            return false;
    }
    return stored == study->notebook_count ||
           REFUSE(error, "cannot resume %s: it has %zu scripts, not %zu; name the same ones", folder->path,
                  stored, study->notebook_count);
}

static bool store_scripts(Folder *folder, const Study *study, Error *error) {
    for (const NotebookPlan *plan = study->notebooks; plan < study->notebooks + study->notebook_count;
         plan++) {
        if (!folder_write_text(folder, stored_script_name(folder->arena, plan->name), plan->contents,
                               error) ||
            !inputs_file_write(folder, plan->name, plan->inputs, plan->input_count, error))
            return false;
        for (const Module *module = plan->modules; module < plan->modules + plan->module_count; module++)
            if (!folder_write_text(folder, stored_module_name(folder->arena, plan->name, module->file),
                                   module->contents, error))
                return false;
    }
    return folder_commit(folder, error);
}

bool run_folder_open(Arena *arena, Study *study, const RunOptions *options, Folder *folder, Error *error) {
    bool occupied = false;
    if (options->resume && folder_holds_run(arena, options->folder)) {
        if (!folder_open(arena, options->folder, folder, error) || !folder_lock(folder, error) ||
            !check_unchanged(folder, study, error))
            return false;
        output_remove_partial(options->folder);
        return store_scripts(folder, study, error);
    }
    if (options->resume) // the run was killed before its first manifest, so it starts afresh
        folder_clear_unstarted(arena, options->folder);
    if (!(options->folder ? folder_create(arena, options->folder, folder, &occupied, error)
                          : create_dated(arena, study, folder, error)))
        return false;
    describe_run(folder, study, options);
    return folder_commit(folder, error) && store_scripts(folder, study, error);
}
